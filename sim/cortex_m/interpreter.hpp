#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/data_port.hpp"
#include "cortex_m/exceptions.hpp"
#include "cortex_m/rehearsal/wait_watch.hpp"
#include "semihosting/semihosting.hpp"

#include <map>

namespace everycycle::sim::cortex_m {

/// Executes what the engines leave to the `Cpu`.
class Interpreter final : public Cpu {
public:
    Interpreter(Machine& machine, State& state, Nvic& nvic, Ledger& ledger, DataPort& port, Exceptions& exceptions,
                HaltWatch& halts, WaitWatch& waits);
    void reset();

    Machine& machine() override { return machine_; }
    Registers& registers() override { return regs_; }
    Ledger& ledger() override { return ledger_; }
    [[nodiscard]] Traps traps() const override;

    void interpret(const Instruction& instruction) override;
    bool run_errand(Errand& errand, Address address, std::uint32_t& value, Cycles end) override;
    [[nodiscard]] bool can_reach(Errand& errand, Address address) const override;
    [[nodiscard]] bool raises_priority(const Instruction& instruction, std::uint32_t value) override;
    void pass_mark() override;
    void branch_exchange(const Instruction& instruction, const Outcome& outcome, std::uint32_t target) override;
    void leave_exception(Address instruction, std::uint32_t exc_return) override {
        exceptions_.leave(instruction, exc_return);
    }
    bool prepare_fpu(const Instruction& instruction) override { return exceptions_.prepare_fpu(instruction); }
    void stack_overflow(const Instruction& instruction) override;

    /// Raises the fault of going on while EPSR.T is clear.
    void leave_thumb_state();
    /// The PC is at a stub that has spent part of its cost.
    [[nodiscard]] bool is_inside_stub() const { return stub_progress_.contains(regs_.r[sp_reg]); }
    /// Set once the firmware has exited.
    [[nodiscard]] const std::optional<Stop>& exit() const { return semihosting_.exit(); }

private:
    void retire(const Instruction& instruction) { ledger_.retire(instruction, {}, instruction.end()); }
    void fault(FaultKind kind, const Instruction& instruction, std::uint32_t operand = 0);

    void transfer(const Instruction& instruction);
    void note_access(const Instruction& instruction, Address address);
    [[nodiscard]] bool may_access_private_bus(Address address) const;

    void write_masks(const Instruction& instruction, std::uint32_t value);
    void write_special(const Instruction& instruction);
    void wait(const Instruction& instruction);
    void breakpoint(const Instruction& instruction);
    void spin(const Instruction& instruction);
    void run_stub(const Instruction& instruction);

    Machine& machine_;
    State& state_;
    Registers& regs_;
    Nvic& nvic_;
    Ledger& ledger_;
    DataPort& port_;
    Exceptions& exceptions_;
    HaltWatch& halts_;
    WaitWatch& waits_;
    Semihosting semihosting_;
    /// The branch that cleared EPSR.T.
    std::optional<Address> even_branch_;
    /// What the calls of stubs that are under way have spent, by their SP.
    std::map<Address, Cycles> stub_progress_;
};

} // namespace everycycle::sim::cortex_m
