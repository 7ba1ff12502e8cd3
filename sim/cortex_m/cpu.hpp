#pragma once

#include "cortex_m/errand.hpp"
#include "cortex_m/ledger.hpp"
#include "cortex_m/registers.hpp"
#include "machine/machine.hpp"

namespace everycycle::sim::cortex_m {

/// Checks that firmware can switch on. A change invalidates the engine.
struct Traps {
    bool unaligned = false;
    bool divide_by_zero = false;
};

/// What both engines share: the part of a Cortex-M that is more than arithmetic on registers and plain memory.
class Cpu {
public:
    virtual ~Cpu() = default;

    virtual Machine& machine() = 0;
    /// Lives in the machine's arena.
    virtual Registers& registers() = 0;
    virtual Ledger& ledger() = 0;
    [[nodiscard]] virtual Traps traps() const = 0;

    /// Executes and retires the instruction at the PC, or raises its fault. Its condition has passed. It takes any
    /// transfer, to any address; any operation from `Op::Barrier` to `Op::TestTarget`; the three that are no
    /// instruction; and a divide by zero that traps. Memory is written through the bus.
    virtual void interpret(const Instruction& instruction) = 0;

    /// Does an errand that ends at the cycle `end`, before which no event is due, and moves time there. `value` is what
    /// the instruction writes, and becomes what it reads. False, with nothing done, if it must be interpreted instead.
    virtual bool run_errand(Errand& errand, Address address, std::uint32_t& value, Cycles end) = 0;
    /// Whether a transfer to that address can be an errand.
    [[nodiscard]] virtual bool can_reach(Errand& errand, Address address) const = 0;
    /// Whether a CPS or MSR of that value would raise the execution priority.
    [[nodiscard]] virtual bool raises_priority(const Instruction& instruction, std::uint32_t value) = 0;

    /// Called once before each execution of an instruction that is one of the machine's marks.
    virtual void pass_mark() = 0;

    /// Retires an interworking branch that the engine has executed but for writing the PC. `target` is the value
    /// branched to, with its bit 0: it may be even, or EXC_RETURN.
    virtual void branch_exchange(const Instruction& instruction, const Outcome& outcome, std::uint32_t target) = 0;
    /// After an instruction that `returns_from_exception`, and which the engine has booked.
    virtual void leave_exception(Address instruction, std::uint32_t exc_return) = 0;

    /// Called before an FP instruction whose condition has passed, while `Registers::fpu_ready` is clear.
    /// Sets it and returns true, or raises a fault.
    virtual bool prepare_fpu(const Instruction& instruction) = 0;

    /// Raises the fault of an instruction that would have moved SP below `Registers::stack_limit`, and has not.
    virtual void stack_overflow(const Instruction& instruction) = 0;
};

} // namespace everycycle::sim::cortex_m
