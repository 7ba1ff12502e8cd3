#pragma once

#include "cortex_m/native/runtime.hpp"

namespace everycycle::sim::cortex_m::native {

/// Emits the code that puts an event into the trace. It uses rcx, rdx and xmm0 to xmm2 as scratch.
class EventWriter {
public:
    EventWriter(Runtime& runtime, x86::Assembler& assembler, const RegisterMap& registers)
        : runtime_(runtime), a_(assembler), registers_(registers) {}

    /// The event lies `ahead` places beyond the cursor, which stays. Its cycle is in rax, and `places` holds its `to`
    /// and `link`.
    void write(TraceKind kind, const asmjit::Operand& places, std::size_t ahead);
    /// A subroutine that does the same with rdx for `places`, and moves the cursor on.
    void write_routine(TraceKind kind);
    /// The same for a mark, with what its sample has beyond `Context::sample` in ymm0.
    void write_mark_routine();

private:
    /// Gives the first of so many places, whose cache lines it claims ahead.
    x86::Mem claim(std::size_t ahead, std::size_t places);
    void write_fields(const x86::Mem& event, TraceKind kind, const asmjit::Operand& places);
    void end_routine(TraceKind kind);

    Runtime& runtime_;
    x86::Assembler& a_;
    const RegisterMap& registers_;
};

} // namespace everycycle::sim::cortex_m::native
