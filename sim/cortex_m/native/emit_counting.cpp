#include "cortex_m/native/emitter.hpp"

// The running totals that marks and the timeline need. They are the sum of `Context::sample` and `host_counts`.

namespace everycycle::sim::cortex_m::native {

namespace {

/// What the steps completed, and then `last`, add.
Sample counts_of(const Emitter& e, const std::optional<Booking>& last) {
    const Counters counted = e.block.counted(e.debt.steps, last);
    return Sample::of(counted, counted.cycles.total());
}

/// `out` becomes `host_counts` and these.
void add_usual(Emitter& e, const x86::Ymm& out, const Sample::Usual& counts) {
    if (const auto vector = std::bit_cast<Runtime::Vector>(counts); vector != Runtime::Vector{} || out != host_counts) {
        e.a.vpaddd(out, host_counts, e.runtime.vector_constant(vector));
    }
}

void change_rare(Emitter& e, asmjit::InstId operation, const Sample::Rare& counts) {
    const Sample::Rare& rare = e.runtime.context().sample.rare;
    for (const auto member : {&Sample::Rare::divide, &Sample::Rare::fpu_stall, &Sample::Rare::exception}) {
        if (counts.*member != 0) {
            e.a.emit(operation, e.runtime.at(rare.*member), asmjit::imm(counts.*member));
        }
    }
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
    add_usual(e, host_counts, counts.usual);
    change_rare(e, x86::Inst::kIdAdd, counts.rare);
}

void emit_mark(Emitter& e) {
    const Sample counts = counts_of(e, std::nullopt);
    add_usual(e, x86::ymm0, counts.usual);
    change_rare(e, x86::Inst::kIdAdd, counts.rare);
    emit_event(e, TraceKind::Mark, e.step().instruction.address, 0);
    change_rare(e, x86::Inst::kIdSub, counts.rare);
}

} // namespace everycycle::sim::cortex_m::native
