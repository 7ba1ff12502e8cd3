#pragma once

#include "cortex_m/native/runtime.hpp"

namespace everycycle::sim::cortex_m::native {

/// Emits the code that puts an event into the trace. It uses rcx, rdx and xmm0 as scratch.
class EventWriter {
public:
    EventWriter(Runtime& runtime, x86::Assembler& assembler, const RegisterMap& registers)
        : runtime_(runtime), a_(assembler), registers_(registers) {}

    /// The event lies `ahead` places beyond the cursor, which stays. Its cycle is in rax, and `places` holds its `to`
    /// and `link`. For a mark, ymm0 is what its sample has beyond `Context::sample`.
    void write(TraceKind kind, const asmjit::Operand& places, std::size_t ahead);
    /// A subroutine that does the same with rdx for `places`, and moves the cursor on.
    void write_routine(TraceKind kind);

private:
    Runtime& runtime_;
    x86::Assembler& a_;
    const RegisterMap& registers_;
};

} // namespace everycycle::sim::cortex_m::native
