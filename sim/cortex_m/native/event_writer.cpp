#include "cortex_m/native/event_writer.hpp"

#include <cstddef>

namespace everycycle::sim::cortex_m::native {

void EventWriter::write(TraceKind kind, const asmjit::Operand& places, std::size_t ahead) {
    constexpr std::size_t line = 64;
    const asmjit::Operand home = runtime_.home(registers_, event_cursor);
    if (home.isMem()) {
        a_.mov(x86::ecx, home.as<x86::Mem>());
    }
    const x86::Gpq cursor = home.isReg() ? home.as<x86::Gpd>().r64() : x86::rcx;
    const auto at = [&, trace = runtime_.displacement(runtime_.cpu().machine().trace().start())](std::size_t offset) {
        return x86::qword_ptr(host_base, cursor, 0, trace + static_cast<std::int32_t>(offset));
    };
    const std::size_t start = ahead * sizeof(TraceEvent);
    const std::size_t end = start + places_of(kind) * sizeof(TraceEvent);
    for (std::size_t claimed = asmjit::Support::alignUp(start, line); claimed < end; claimed += line) {
        a_.prefetchw(at(claimed + Trace::claim_lead));
    }

    // Neighbouring fields are written together.
    static_assert(offsetof(TraceEvent, link) == offsetof(TraceEvent, to) + 4 &&
                  offsetof(TraceEvent, kind) == offsetof(TraceEvent, sp) + 4);
    a_.mov(at(start + offsetof(TraceEvent, cycle)), x86::rax);
    const bool is_wide = places.isImm() && !places.as<asmjit::Imm>().isInt32();
    if (is_wide) {
        a_.emit(x86::Inst::kIdMov, x86::rax, places);
    }
    a_.emit(x86::Inst::kIdMov, at(start + offsetof(TraceEvent, to)), is_wide ? x86::rax : places);

    const asmjit::Operand stack = runtime_.home(registers_, sp_reg);
    if (stack.isMem()) {
        a_.mov(x86::eax, stack.as<x86::Mem>());
    }
    x86::Gpq rest = stack.isReg() ? stack.as<x86::Gpd>().r64() : x86::rax;
    if (kind != TraceKind{}) {
        a_.mov(x86::rdx, std::uint64_t{static_cast<std::uint16_t>(kind)} << 32U);
        if (!has_sample(kind)) {
            a_.or_(x86::rdx, rest);
        }
        rest = x86::rdx;
    }
    a_.mov(at(start + offsetof(TraceEvent, sp)), rest);

    if (has_sample(kind)) {
        const Sample& sample = runtime_.context().sample;
        const auto part = [&](std::size_t offset) {
            x86::Mem place = at(start + sizeof(TraceEvent) + offset);
            place.setSize(0);
            return place;
        };
        a_.vpaddd(x86::ymm0, x86::ymm0, runtime_.at(sample.usual));
        a_.vmovdqu(part(offsetof(Sample, usual)), x86::ymm0);
        a_.vmovdqu(x86::xmm0, runtime_.at(sample.rare));
        a_.vmovdqu(part(offsetof(Sample, rare)), x86::xmm0);
    }
}

void EventWriter::write_routine(TraceKind kind) {
    write(kind, x86::rdx, 0);
    a_.emit(x86::Inst::kIdAdd, runtime_.home(registers_, event_cursor),
            asmjit::imm(places_of(kind) * sizeof(TraceEvent)));
    a_.ret();
}

} // namespace everycycle::sim::cortex_m::native
