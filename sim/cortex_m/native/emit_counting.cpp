#include "cortex_m/native/emitter.hpp"

#include <cstddef>

// The running totals that marks and the timeline need. They are the sum of `Context::sample` and `host_counts`.

namespace everycycle::sim::cortex_m::native {

namespace {

/// What the steps completed, and then `last`, add.
Sample counts_of(const Emitter& e, const std::optional<Booking>& last) {
    Counters counted;
    for (const Booking& booking : std::span{e.block.bookings}.first(e.debt.steps)) {
        counted.add(booking.counters());
    }
    if (last) {
        counted.add(last->counters());
    }
    return Sample::of(counted, counted.cycles.total());
}

template <typename Part> bool is_zero(const Part& part) {
    return std::bit_cast<std::array<std::uint8_t, sizeof part>>(part) == std::array<std::uint8_t, sizeof part>{};
}

template <typename Part> x86::Mem literal(Emitter& e, const Part& part) {
    Runtime::Vector vector{};
    std::memcpy(vector.data(), &part, sizeof part);
    return e.runtime.vector_constant(vector);
}

} // namespace

std::uint32_t* count_of(Sample& sample, Cause cause) {
    switch (cause) {
    case Cause::BranchRefill: return &sample.usual.branch_refill;
    case Cause::LoadStore: return &sample.usual.load_store;
    case Cause::Interlock: return &sample.usual.interlock;
    case Cause::FlashWait: return &sample.usual.flash_wait;
    case Cause::Divide: return &sample.rare.divide;
    case Cause::FpuStall: return &sample.rare.fpu_stall;
    case Cause::Exception: return &sample.rare.exception;
    case Cause::Execution: break;
    }
    return nullptr;
}

void emit_counts(Emitter& e, const Exit& exit) {
    const Sample counts = counts_of(e, exit.last);
    if (!is_zero(counts.usual)) {
        e.a.vpaddd(host_counts, host_counts, literal(e, counts.usual));
    }
    Sample::Rare& rare = e.runtime.context().sample.rare;
    for (const auto member : {&Sample::Rare::divide, &Sample::Rare::fpu_stall, &Sample::Rare::exception}) {
        if (counts.rare.*member != 0) {
            e.a.add(e.runtime.at(rare.*member), counts.rare.*member);
        }
    }
}

void emit_mark(Emitter& e) {
    const Sample& sample = e.runtime.context().sample;
    const Sample counts = counts_of(e, std::nullopt);
    const x86::Mem place = emit_event(e, TraceKind::Mark, e.step().instruction.address, 0);
    e.a.vpaddd(x86::ymm0, host_counts, e.runtime.at(sample.usual));
    if (!is_zero(counts.usual)) {
        e.a.vpaddd(x86::ymm0, x86::ymm0, literal(e, counts.usual));
    }
    e.a.vmovdqu(place.cloneAdjusted(sizeof(TraceEvent)), x86::ymm0);
    e.a.vmovdqu(x86::xmm0, e.runtime.at(sample.rare));
    if (!is_zero(counts.rare)) {
        e.a.vpaddd(x86::xmm0, x86::xmm0, literal(e, counts.rare));
    }
    e.a.vmovdqu(place.cloneAdjusted(sizeof(TraceEvent) + offsetof(Sample, rare)), x86::xmm0);
}

} // namespace everycycle::sim::cortex_m::native
