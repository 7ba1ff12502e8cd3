#include "cortex_m/native/event_writer.hpp"

#include <cstddef>

namespace everycycle::sim::cortex_m::native {

namespace {

x86::Mem field(x86::Mem event, std::size_t offset, std::uint32_t size) {
    event.setSize(size);
    return event.cloneAdjusted(static_cast<std::int64_t>(offset));
}

} // namespace

x86::Mem EventWriter::claim(std::size_t ahead, std::size_t places) {
    constexpr std::size_t line = 64;
    const asmjit::Operand home = runtime_.home(registers_, event_cursor);
    if (home.isMem()) {
        a_.mov(x86::ecx, home.as<x86::Mem>());
    }
    const x86::Mem cursor = x86::ptr(host_base, home.isReg() ? home.as<x86::Gpd>().r64() : x86::rcx, 0,
                                     runtime_.displacement(runtime_.cpu().machine().trace().start()));
    const std::size_t start = ahead * sizeof(TraceEvent);
    const std::size_t end = start + places * sizeof(TraceEvent);
    for (std::size_t claimed = asmjit::Support::alignUp(start, line); claimed < end; claimed += line) {
        a_.prefetchw(field(cursor, claimed + Trace::claim_lead, 1));
    }
    return field(cursor, start, 0);
}

void EventWriter::write_fields(const x86::Mem& event, TraceKind kind, const asmjit::Operand& places) {
    // Neighbouring fields are written together.
    static_assert(offsetof(TraceEvent, link) == offsetof(TraceEvent, to) + 4 &&
                  offsetof(TraceEvent, kind) == offsetof(TraceEvent, sp) + 4);
    a_.mov(field(event, offsetof(TraceEvent, cycle), 8), x86::rax);
    const bool is_wide = places.isImm() && !places.as<asmjit::Imm>().isInt32();
    if (is_wide) {
        a_.emit(x86::Inst::kIdMov, x86::rax, places);
    }
    a_.emit(x86::Inst::kIdMov, field(event, offsetof(TraceEvent, to), 8), is_wide ? x86::rax : places);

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
    a_.mov(field(event, offsetof(TraceEvent, sp), 8), rest);
}

void EventWriter::write(TraceKind kind, const asmjit::Operand& places, std::size_t ahead) {
    write_fields(claim(ahead, 1), kind, places);
}

void EventWriter::end_routine(TraceKind kind) {
    a_.emit(x86::Inst::kIdAdd, runtime_.home(registers_, event_cursor),
            asmjit::imm(places_of(kind) * sizeof(TraceEvent)));
    a_.ret();
}

void EventWriter::write_routine(TraceKind kind) {
    write(kind, x86::rdx, 0);
    end_routine(kind);
}

void EventWriter::write_mark_routine() {
    const Context& context = runtime_.context();
    const asmjit::Label in_full = a_.newLabel();
    a_.vpaddd(x86::ymm0, x86::ymm0, runtime_.at(context.sample.usual));
    a_.vmovdqu(x86::xmm1, runtime_.at(context.sample.rare));
    a_.vpxor(x86::xmm2, x86::xmm1, runtime_.at(context.rare_at_mark));
    a_.vptest(x86::xmm2, x86::xmm2);
    a_.short_().jnz(in_full);
    a_.cmp(x86::rax, runtime_.at(context.brief_until));
    a_.short_().jae(in_full);

    const x86::Mem brief = claim(0, 1);
    constexpr Runtime::Vector lower_halves{0x0504'0100, 0x0D0C'0908, 0, 0, 0x0504'0100, 0x0D0C'0908, 0, 0};
    constexpr unsigned first_and_third = 0b1000;
    a_.vpshufb(x86::ymm0, x86::ymm0, runtime_.vector_constant(lower_halves));
    a_.vpermq(x86::ymm0, x86::ymm0, first_and_third);
    a_.vmovdqu(field(brief, offsetof(BriefMark, usual), 16), x86::xmm0);
    a_.mov(field(brief, offsetof(BriefMark, address), 4), x86::edx);
    static_assert(offsetof(BriefMark, cycle) == offsetof(BriefMark, kind) + 2);
    a_.shl(x86::eax, 16);
    a_.or_(x86::eax, static_cast<std::uint16_t>(TraceKind::BriefMark));
    a_.mov(field(brief, offsetof(BriefMark, kind), 4), x86::eax);
    end_routine(TraceKind::BriefMark);

    a_.bind(in_full);
    a_.lea(x86::rcx, x86::ptr(x86::rax, static_cast<std::int32_t>(BriefMark::reach)));
    a_.mov(runtime_.at(context.brief_until), x86::rcx);
    a_.vmovdqu(runtime_.at(context.rare_at_mark), x86::xmm1);
    const x86::Mem full = claim(0, places_of(TraceKind::Mark));
    write_fields(full, TraceKind::Mark, x86::rdx);
    a_.vmovdqu(field(full, sizeof(TraceEvent) + offsetof(Sample, usual), 32), x86::ymm0);
    a_.vmovdqu(field(full, sizeof(TraceEvent) + offsetof(Sample, rare), 16), x86::xmm1);
    end_routine(TraceKind::Mark);
}

} // namespace everycycle::sim::cortex_m::native
