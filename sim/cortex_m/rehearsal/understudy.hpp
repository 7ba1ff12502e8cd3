#pragma once

#include "cortex_m/data_port.hpp"
#include "cortex_m/ledger.hpp"
#include "cortex_m/state.hpp"
#include "unmodelled/rehearsal.hpp"
#include "unmodelled/unmodelled_bus.hpp"
#include "unmodelled/wait.hpp"

#include <unordered_map>

namespace everycycle::sim::cortex_m {

/// Runs ahead of the core on a copy of its registers. What it stores it keeps to itself, it only peeks at devices,
/// and no time passes for it, so no interrupt comes.
class Understudy {
public:
    struct Stage {
        const State& state;
        Ledger& ledger;
        const DataPort& port;
        const UnmodelledBus& unmodelled;
        std::span<const Stub> stubs;
    };
    /// Starts at the core's next instruction. `polled` is the register that its loop waits on, if any.
    explicit Understudy(const Stage& stage, std::optional<Wait> polled = std::nullopt);

    void set_polled_value(std::uint32_t value) { store(polled_->address, polled_->width, value); }
    /// Runs until it is back where it started.
    Rehearsal run(std::size_t most_steps);

    /// True if all that it did was rehearsed exactly, touched no device but to read unmodelled registers, and has
    /// left registers and memory as the core has them.
    [[nodiscard]] bool is_steady() const;
    /// The last read of a register that is not modelled.
    [[nodiscard]] const std::optional<Wait>& unmodelled_read() const { return unmodelled_read_; }
    [[nodiscard]] bool read_ram() const { return read_ram_; }

    /// The port for `perform_transfer`.
    std::optional<std::uint32_t> read(Address address, Width width);
    bool write(Address address, Width width, std::uint32_t value);

private:
    /// Empty where the firmware cannot go on.
    std::optional<Rehearsal::Step> execute(const Instruction& instruction);
    std::optional<Address> perform(const Instruction& instruction, Rehearsal::Step& step);
    bool passes(const Instruction& instruction);
    void follow_call_or_return(const Instruction& instruction);
    void limit_detour();
    [[nodiscard]] Rehearsal::End end_at(const Instruction& last) const;
    [[nodiscard]] bool is_back() const;

    [[nodiscard]] std::optional<std::uint32_t> word_at(Address aligned) const;
    [[nodiscard]] std::optional<std::uint32_t> load(Address address, Width width) const;
    void store(Address address, Width width, std::uint32_t value);

    const Stage& stage_;
    std::optional<Wait> polled_;
    Registers regs_;
    State state_{regs_, stage_.state};
    struct Word {
        Address address = 0;
        std::uint32_t value = 0;
    };
    /// What it has stored: seldom more than some dozens of words.
    std::vector<Word> words_;

    /// The return addresses of its calls that are open, and of those open at the start that it has returned from.
    std::vector<Address> entered_;
    std::vector<Address> left_;
    /// The outermost open call that does not lead back to the start, and what to go on with if it takes too long.
    struct Detour {
        Registers after;
        std::size_t depth = 0;
        unsigned steps = 0;
    };
    std::optional<Detour> detour_;
    /// How often each conditional branch has run in this pass.
    std::unordered_map<Address, unsigned> branch_counts_;
    bool shortened_ = false;

    Rehearsal::Kind access_ = Rehearsal::Kind::Plain;
    std::optional<Wait> unmodelled_read_;
    bool read_ram_ = false;
    bool exact_ = true;
};

} // namespace everycycle::sim::cortex_m
