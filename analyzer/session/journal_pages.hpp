#pragma once

#include "session/recipe.hpp"

#include <future>
#include <span>

namespace everycycle::analyzer {

/// Something that was done to the target from outside, or a sign of how it stood.
struct JournalEntry {
    /// Saved runs hold these numbers.
    enum class Kind : std::uint8_t {
        /// `bytes` were typed while it rested.
        Typed = 0,
        /// `bytes` answered its asking for input, in the midst of an instruction.
        Answered = 1,
        /// `value` went into the register whose name is in `bytes`.
        Register = 2,
        /// `bytes` went into memory at `value`.
        Memory = 3,
        Reset = 4,
        /// `value` went into the virtual register whose name is in `bytes`. Volts are a `float`'s bits.
        Virtual = 5,
        /// The exception `value` was made pending.
        Interrupt = 6,
        /// Memory was mapped from `value` to the address in `bytes`.
        Map = 7,

        // The rest are no input.

        /// `value` is a digest of the registers, by which a replay knows that it is going the same way.
        Check = 8,
        /// From here on input is expected if `value` is 1, and `bytes` hold the watchpoints. Both bear on whether a
        /// wait counts as endless.
        Outlook = 9,
        /// The entries up to `EndRead` came just before an instruction read the address `value`.
        BeginRead = 10,
        EndRead = 11,
    };

    Cycles cycle = 0;
    Kind kind = Kind::Typed;
    std::uint32_t value = 0;
    std::vector<std::uint8_t> bytes;

    [[nodiscard]] bool is_input() const { return kind < Kind::Check; }
    bool operator==(const JournalEntry&) const = default;
};

/// Packs entries, so that hours of regular input take next to no room.
class JournalWriter {
public:
    /// In the order of time.
    void append(const JournalEntry& entry);
    [[nodiscard]] std::vector<JournalPage> pages() const;

private:
    std::vector<JournalPage> deflated_;
    /// Deflating takes as long as a signal function does to make the entries, so it has a thread of its own.
    std::shared_future<JournalPage> deflating_;
    std::vector<std::uint8_t> open_page_;
    Cycles last_cycle_ = 0;
};

class JournalReader {
public:
    /// The pages must outlive it.
    explicit JournalReader(std::span<const JournalPage> pages) : pages_(pages) {}

    /// Empty at the end. Throws InputError if a page is damaged.
    std::optional<JournalEntry> next();

private:
    void turn_page();
    std::uint64_t number();

    std::span<const JournalPage> pages_;
    std::vector<std::uint8_t> page_;
    std::size_t position_ = 0;
    Cycles last_cycle_ = 0;
};

/// Equal for runs that were given the same input. Cycles and addresses are left out, as they move from build to build.
std::uint64_t digest_of_input(std::span<const JournalPage> journal);

} // namespace everycycle::analyzer
