#include "cortex_m/native/idle_probe.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

namespace {
/// Running this many cycles costs about as much as looking.
constexpr Cycles least_gain = 1000;
constexpr unsigned most_looks = 128;
} // namespace

void IdleProbe::start() {
    const Scheduler& scheduler = cpu_.machine().scheduler();
    if (scheduler.deadline() < scheduler.now() + least_gain) {
        return give_up();
    }
    watching_ = true;
    looks_ = 0;
    drop_anchor();
}

void IdleProbe::give_up() {
    watching_ = false;
    interval_ = std::min(interval_ * 2, longest_interval);
    due_ = cpu_.machine().now() + interval_;
}

void IdleProbe::look() {
    if (back_at_anchor()) {
        skip_passes();
    } else if (++looks_ == most_looks) {
        give_up();
    } else if (std::has_single_bit(looks_)) {
        // Brent's method: moving the anchor ever more rarely finds a loop of any length, after any lead-in.
        drop_anchor();
    }
}

void IdleProbe::note_write(std::span<const std::uint8_t> old_bytes) {
    for (const std::uint8_t& byte : old_bytes) {
        if (std::ranges::none_of(overwritten_, [&byte](const auto& earlier) { return earlier.first == &byte; })) {
            overwritten_.emplace_back(&byte, byte);
        }
    }
}

void IdleProbe::drop_anchor() {
    Machine& machine = cpu_.machine();
    anchor_ = {cpu_.registers(),       cpu_.ledger().state(), machine.now(),
               machine.trace().size(), disturbances(),        cpu_.ledger().counters()};
    spoiled_ = false;
    costs_.clear();
    overwritten_.clear();
}

std::uint64_t IdleProbe::disturbances() const {
    Ledger& ledger = cpu_.ledger();
    return cpu_.machine().bus().unsteady_accesses() + cpu_.machine().trace().batches() + ledger.flash_cache().misses() +
           ledger.predictor().changes() + context_.disturbances;
}

bool IdleProbe::back_at_anchor() const {
    return !spoiled_ && cpu_.registers().r[pc_reg] == anchor_.registers.r[pc_reg] &&
           cpu_.machine().now() != anchor_.cycle && cpu_.registers() == anchor_.registers &&
           cpu_.ledger().state() == anchor_.timing && disturbances() == anchor_.disturbances &&
           std::ranges::all_of(overwritten_, [](const auto& byte) { return *byte.first == byte.second; });
}

void IdleProbe::skip_passes() {
    Machine& machine = cpu_.machine();
    Scheduler& scheduler = machine.scheduler();
    const auto events = static_cast<std::uint16_t>(machine.trace().size() - anchor_.trace_size);
    const Cycles period = scheduler.now() - anchor_.cycle;
    if (scheduler.deadline() <= scheduler.now()) {
        return give_up();
    }
    const auto passes = static_cast<std::uint32_t>(std::min<Cycles>(
        (scheduler.deadline() - scheduler.now() - 1) / period, std::numeric_limits<std::uint32_t>::max()));
    for (const auto& [cost, addition] : costs_) {
        cost->add(addition, passes);
    }
    Counters& counters = cpu_.ledger().counters();
    counters.add(counters - anchor_.counters, passes);
    scheduler.advance(passes * period);
    if (events != 0 && passes != 0) {
        machine.trace().record({.cycle = scheduler.now(),
                                .to = static_cast<Address>(period),
                                .link = passes,
                                .kind = TraceKind::Repeat,
                                .number = events});
    }
    watching_ = false;
    interval_ = shortest_interval;
    due_ = scheduler.now() + period + interval_;
}

} // namespace everycycle::sim::cortex_m::native
