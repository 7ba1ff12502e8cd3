#pragma once

#include "cortex_m/fault_watch.hpp"
#include "cortex_m/ledger.hpp"
#include "cortex_m/system/nvic.hpp"

namespace everycycle::sim::cortex_m {

/// Enters and leaves handlers: stack frames, their cycles and their trace events.
class Exceptions {
public:
    Exceptions(Machine& machine, State& state, Nvic& nvic, Ledger& ledger, FaultWatch& faults);

    /// Starts the core from its vector table.
    void take_reset();
    /// Enters the handler of `Nvic::preempting`, or of a more urgent exception that arrives meanwhile.
    void take_pending();
    /// The instruction at the PC does not complete.
    void take_fault(const Fault& fault);
    /// After the SVC at `instruction` has retired.
    void take_svc(Address instruction);
    /// After `instruction` has loaded `exc_return` into the PC.
    void leave(Address instruction, std::uint32_t exc_return);

    /// See `Cpu::prepare_fpu`.
    bool prepare_fpu(const Instruction& instruction);
    /// After any change to the mask registers; writes the trace event if `State::masks_interrupts` has changed.
    void masks_changed(Address instruction);
    /// The core goes back to thread code after all, so the next entry pushes a frame as usual.
    void drop_kept_frame() { frame_kept_ = false; }

private:
    /// Code that an exception has interrupted.
    struct Context {
        Address pc = 0;
        /// Before the frame was pushed.
        Address sp = 0;
        Address frame = 0;
    };
    /// Looks a cost up only when the address is another than last time.
    struct KnownCost {
        InstructionCost* cost = nullptr;

        InstructionCost& at(Ledger& ledger, Address address) {
            return *(cost != nullptr && cost->address == address ? cost : cost = &ledger.cost_at(address));
        }
    };
    /// R0 to R3, R12, LR, the return address and xPSR.
    using BasicFrame = std::array<std::uint32_t, 8>;
    /// S0 to S15 and FPSCR.
    using FpFrame = std::array<std::uint32_t, 17>;

    bool raise(const Fault& fault);
    bool push_frame(Address frame, bool padded);
    bool save_fp_context(Address address);
    void start_handler(const Context& interrupted, Cycles cycles);
    void jump_to(Address address);

    [[nodiscard]] bool is_valid_return(std::uint32_t exc_return) const;
    Cycles wait_for_preemption(Cycles cycles);
    void pop_frame(const BasicFrame& frame, const Context& resumed, std::uint32_t exc_return);
    void record_exit(const Context& resumed, bool to_thread);

    Machine& machine_;
    Scheduler& scheduler_;
    State& state_;
    Registers& regs_;
    Nvic& nvic_;
    Ledger& ledger_;
    FaultWatch& faults_;
    KnownCost entry_cost_;
    KnownCost exit_cost_;
    /// The SP of the thread code that was last interrupted.
    Address thread_sp_ = 0;
    bool masked_ = false;
    /// The core sleeps on exit, where the real one leaves the frame on the stack.
    bool frame_kept_ = false;
};

} // namespace everycycle::sim::cortex_m
