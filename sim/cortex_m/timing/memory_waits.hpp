#pragma once

#include "cortex_m/timing/flash_array.hpp"
#include "cortex_m/timing/timing.hpp"

#include <optional>
#include <vector>

namespace everycycle::sim::cortex_m {

/// Flash without a cache: the array, and a buffer with the line last fetched.
class FlashPort {
public:
    /// Restores what `saved(near)` gave.
    FlashPort(const FlashSpec& flash, std::uint32_t saved, Address near);
    /// The line is kept relative to the next instruction's, and forgotten if it is far from it.
    [[nodiscard]] std::uint32_t saved(Address near) const;

    /// Both return the wait.
    unsigned fetch(Address address);
    unsigned read(unsigned bytes);
    void elapse(Cycles cycles) { array_.elapse(cycles); }

private:
    [[nodiscard]] std::uint32_t line_of(Address address) const;

    const FlashSpec& flash_;
    FlashArray array_;
    std::optional<std::uint32_t> line_;
};

/// The memories as the timing models see them.
class MemoryWaits {
public:
    MemoryWaits(const FlashSpec& flash, std::span<const Memory> memories);

    /// Has no wait states where `FlashCache` charges them.
    [[nodiscard]] const FlashSpec& flash() const { return flash_; }
    /// Where nothing is mapped, a memory without waits.
    [[nodiscard]] const Memory& memory_at(Address address) const;

    /// Charges the waits of a transfer to `cycles`, and returns them.
    static unsigned add_data_waits(ByCause<std::uint16_t>& cycles, FlashPort& port, const Instruction& instruction,
                                   const Facts& facts);

    /// For cores whose fetch queue is not modelled: adds all waits to a step that was worked out without any.
    void add_waits(Step& step, TimingState before, const Instruction& instruction, const Facts& facts,
                   const Instruction& next) const;

private:
    FlashSpec flash_;

    bool has_waits_;
    std::vector<Memory> memories_;
};

/// The words that a transfer moves; 1 for less than a word.
constexpr unsigned words_of(const Instruction& transfer) { return (transfer.size + 3U) / 4U; }

/// The further bus transfers that an unaligned address takes.
constexpr unsigned split_transfers(const Instruction& transfer, const Facts& facts) {
    if (facts.misalignment == 0) {
        return 0;
    }
    return transfer.size == 4 && facts.misalignment != 2 ? 2 : 1;
}

constexpr void charge(ByCause<std::uint16_t>& cycles, Cause cause, unsigned count) {
    cycles[cause] = static_cast<std::uint16_t>(cycles[cause] + count);
}

} // namespace everycycle::sim::cortex_m
