#pragma once

#include "cortex_m/native/flags.hpp"
#include "cortex_m/native/fp_cache.hpp"
#include "cortex_m/native/habits.hpp"

namespace everycycle::sim::cortex_m::native {

inline asmjit::Imm imm32(std::uint32_t value) { return asmjit::imm(static_cast<std::int32_t>(value)); }

inline CodeBuffer::Zone zone_of(const Block& block) {
    return block.hot ? CodeBuffer::Zone::Hot : CodeBuffer::Zone::Cold;
}

/// Writes one piece of host code for a block. The `emit_*` functions below build on it.
class Emitter {
public:
    Emitter(Runtime& runtime, Block& block, Habits& habits, const Debt& debt);
    /// Writes the code that was put off, and installs the piece.
    void finish();

    void begin_step(const PlannedStep& step);
    [[nodiscard]] const PlannedStep& step() const { return *step_; }

    /// What the present instruction costs when it ends that way.
    [[nodiscard]] Booking booking(const Retirement& retirement) const;

    // Guest registers

    /// A host register, a place in memory, or for the PC a constant.
    [[nodiscard]] asmjit::Operand value(Reg reg) const;
    /// A host register that holds it, and must not be changed: its own, or else `scratch`.
    x86::Gpd read(Reg reg, const x86::Gpd& scratch);
    /// A 32-bit move that leaves the host's flags alone, and is left out if there is nothing to do.
    void move(const asmjit::Operand& to, const asmjit::Operand& from);
    /// Where to work out the new value of `reg`: its own host register or eax. `still_read` are the guest
    /// registers that the work reads after its first write.
    x86::Gpd result(Reg reg, RegSet still_read = 0);
    /// A value for the PC is left in eax.
    void write(Reg reg, const asmjit::Operand& from);

    // Leaving the path

    /// Code that is written after the block's main path, and sees the debt as it is now.
    asmjit::Label later(std::function<void()> code);
    /// Leaves the block before the present instruction: always, or if the host's condition holds.
    void leave_before(Exit::Kind kind, std::optional<x86::CondCode> when = std::nullopt);
    /// Counts the pass, and brings time, trace and flags up to date.
    void pay(Exit& exit);
    void pay_events();
    /// Leaves the block. `after` is how the last instruction ended, if it is the reason for leaving.
    Exit& leave(Exit::Kind kind, const BlockKey& target, const Retirement* after = nullptr);
    /// Keeps the FP cache, but no scratch register.
    void call_out(Callout callout);

    Runtime& runtime;
    x86::Assembler& a;
    Block& block;
    Debt debt;
    /// The most that the code so far can add to the time beyond its debt.
    Cycles variable_cycles = 0;
    Flags flags;
    FpCache fp;

private:
    struct Deferred {
        asmjit::Label label;
        Debt debt;
        FpCache fp;
        const PlannedStep* step;
        std::function<void()> code;
    };
    void guard_stack_pointer(const asmjit::Operand& from);
    [[nodiscard]] BlockKey key_before(Exit::Kind kind) const;
    [[nodiscard]] bool pays_on_leaving(Exit::Kind kind) const;
    Exit& add_exit(Exit::Kind kind, const BlockKey& target, const Debt& owed, const Retirement* after);
    void jump_out(Exit& exit, std::optional<x86::CondCode> when);

    Habits& habits_;
    const PlannedStep* step_ = nullptr;
    Debt debt_at_start_;
    std::deque<Deferred> deferred_;
};

/// Each takes the step that the emitter is at. A branch's target is left in eax.
void emit_data_processing(Emitter& e);
void emit_bit_operation(Emitter& e);
void emit_saturating(Emitter& e);
void emit_packed(Emitter& e);
void emit_multiply(Emitter& e);
void emit_divide(Emitter& e);
void emit_transfer(Emitter& e);
void emit_errand(Emitter& e);
/// `flush_to_zero`: FPSCR.FZ may be set.
void emit_floating_point(Emitter& e, bool flush_to_zero);

/// Puts the transfer's address minus `origin` into `out`, modulo 2^32.
void emit_address(Emitter& e, const x86::Gpd& out, Address origin);
/// Rm as the instruction shifts it: where it lives, or else ecx.
asmjit::Operand emit_shifted(Emitter& e);
/// What the operands' values add to the instruction's time. Comes before it executes.
void emit_operand_cycles(Emitter& e);
/// Time and trace of an instruction that has executed or been skipped.
void emit_retirement(Emitter& e, const Retirement& retirement);
/// An event at the present time.
void emit_event(Emitter& e, TraceKind kind, Address to, Address link);

/// Adds a pass that leaves by `exit` to the running totals.
void emit_counts(Emitter& e, const Exit& exit);
/// Records that the present instruction is about to run.
void emit_mark(Emitter& e);
/// Null for a cause that a sample leaves out.
std::uint32_t* count_of(Sample& sample, Cause cause);

} // namespace everycycle::sim::cortex_m::native
