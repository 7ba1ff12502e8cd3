#include "mcs51/wait_loop.hpp"

#include "mcs51/encoding.hpp"

#include <algorithm>

namespace everycycle::sim::mcs51 {

namespace {

/// External RAM is too large to compare, and the trace cannot repeat the loading of a stack pointer.
bool defeats_comparison(const Slot& slot) {
    const Form& form = forms[slot.row];
    return (form.operation == Operation::Movx && form.operands[0] != Operand::A) || slot.intercepted ||
           direct_cell(slot.sfr_written) == sp_cell;
}

} // namespace

void WaitLoop::advance_phase(const Cpu& cpu, Cycles now, std::uint64_t effects) {
    if (phase_ == Phase::Running) {
        phase_ = Phase::Recording;
        cells_ = cpu.cells;
        effects_ = effects;
        began_ = now;
        steps_.clear();
        events_.clear();
    } else if (phase_ == Phase::Waiting) {
        if (effects != effects_) {
            give_up(now + pause_);
        }
    } else if (effects != effects_ || steps_.size() > longest_pass ||
               (!steps_.empty() && defeats_comparison(*steps_.back().slot))) {
        give_up(now + pause_);
        pause_ = std::min(pause_ * 2, longest_pause);
    } else if (!steps_.empty() && cpu.slot == steps_.front().slot && cpu.cells == cells_) {
        phase_ = Phase::Waiting;
        period_ = now - began_;
        pause_ = shortest_pause;
    }
}

void WaitLoop::give_up(Cycles look_at) {
    phase_ = Phase::Running;
    look_at_ = look_at;
}

Cycles WaitLoop::next_boundary(Cycles now) const {
    return phase_ == Phase::Waiting ? now + period_ - (now - began_) % period_ : look_at_;
}

void WaitLoop::note(Step step, const std::optional<TraceEvent>& event) {
    steps_.push_back(step);
    if (event) {
        events_.push_back(*event);
    }
}

bool WaitLoop::can_skip(Cycles now) const {
    return phase_ == Phase::Waiting && (now - began_) % period_ == 0 &&
           std::ranges::none_of(steps_, [](const Step& step) { return step.slot->breakpoint; });
}

Cycles WaitLoop::skip(Cycles now, Cycles until, Trace& trace) {
    // A read at the very end of a pass would see an event of that cycle.
    constexpr Cycles most_passes = 0xFFFF'FFFF;
    const Cycles passes = std::min((until - now - 1) / period_, most_passes);
    if (passes < 2) {
        return 0;
    }
    for (const Step& step : steps_) {
        step.slot->executions += passes;
        step.slot->taken += step.taken ? passes : 0;
    }
    if (!events_.empty()) {
        if (trace.room().size() <= events_.size()) {
            trace.flush();
        }
        for (TraceEvent event : events_) {
            event.cycle += now - began_;
            trace.record(event);
        }
        trace.record({.cycle = now + passes * period_,
                      .to = static_cast<Address>(period_),
                      .link = static_cast<Address>(passes - 1),
                      .kind = TraceKind::Repeat,
                      .number = static_cast<std::uint16_t>(events_.size())});
    }
    return passes * period_;
}

std::span<const WaitLoop::Step> WaitLoop::pass() const {
    return phase_ == Phase::Waiting ? std::span{steps_} : std::span<const Step>{};
}

} // namespace everycycle::sim::mcs51
