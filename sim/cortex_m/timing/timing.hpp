#pragma once

#include "cortex_m/instruction.hpp"
#include "machine/bus.hpp"
#include "machine/costs.hpp"

#include <memory>

namespace everycycle::sim::cortex_m {

/// All that a timing model remembers between instructions. Translated code is keyed on it, so equal futures should
/// have equal states. The default is the state after a reset or an exception: nothing fetched, nothing in flight.
struct TimingState {
    std::uint64_t pipeline = 0;
    std::uint32_t flash = 0;

    bool operator==(const TimingState&) const = default;
};

/// What only the run can tell about one execution of an instruction.
struct Facts {
    /// Its condition held. For a branch of any kind, CBZ too: it was taken.
    bool executed = true;
    /// The memory that a transfer reached; null for a device.
    const Memory* memory = nullptr;
    /// The device is on the private peripheral bus.
    bool private_bus = false;
    /// The address modulo min(size, 4).
    std::uint8_t misalignment = 0;
    /// A CPS or MSR raised the execution priority.
    bool raises_priority = false;

    bool operator==(const Facts&) const = default;
};

struct Step {
    /// From the end of the previous instruction to the end of this one, a branch's refill included. May be 0.
    ByCause<std::uint16_t> cycles;
    TimingState state;
    /// What it adds if the branch predictor guessed wrong. 0 where no predictor is asked.
    std::uint8_t misprediction = 0;

    bool operator==(const Step&) const = default;
};

struct ExceptionTiming {
    Cycles entry = 0;
    /// Beyond the cost of the returning instruction.
    Cycles exit = 0;
    /// In place of an exit and an entry, beyond the cost of the returning instruction.
    Cycles tail_chain = 0;
    /// To save, or to restore, the FP context.
    Cycles fp_context = 0;
};

/// A core's timing as a finite automaton. It is pure: one engine steps it while running, the other while translating.
class Timing {
public:
    virtual ~Timing() = default;

    /// `next` is the instruction that follows in time: the target, if a branch was taken. After an exception
    /// return, or where nothing can be fetched, it is an `Op::FetchFault`.
    [[nodiscard]] virtual Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                                    const Instruction& next) const = 0;

    /// True if `operand_cycles` can be other than 0 for it.
    [[nodiscard]] virtual bool depends_on_operands(const Instruction& instruction) const = 0;
    /// What the values of Rn and Rm add to `step`, which charges the least. The state does not depend on it.
    /// For a multiply it may depend only on each operand's sign and on which of its halves are zero; for a divide
    /// whose divisor is not negative, only on the bit lengths of the operands' magnitudes.
    [[nodiscard]] virtual std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const = 0;

    [[nodiscard]] virtual ExceptionTiming exceptions() const = 0;
};

/// With an instruction cache on, flash waits are left to `FlashCache`; otherwise the automaton charges them.
std::unique_ptr<Timing> make_timing(const MachineSpec& spec, const FlashSpec& flash, std::span<const Memory> memories);

} // namespace everycycle::sim::cortex_m
