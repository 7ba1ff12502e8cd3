#pragma once

#include "machine/counters.hpp"
#include "machine/trace.hpp"

#include <bit>
#include <cstring>

namespace everycycle::sim {

/// `Counters` as the trace carries them: the lower half of each. Execution is left out, being the rest of the time.
struct Sample {
    /// Nearly every instruction adds to some of these, and together they fill one vector register of the host.
    struct Usual {
        std::uint32_t instructions = 0;
        std::uint32_t loads = 0;
        std::uint32_t stores = 0;
        std::uint32_t branches = 0;
        std::uint32_t branch_refill = 0;
        std::uint32_t load_store = 0;
        std::uint32_t interlock = 0;
        std::uint32_t flash_wait = 0;
    };
    struct Rare {
        std::uint32_t divide = 0;
        std::uint32_t fpu_stall = 0;
        std::uint32_t exception = 0;
        /// The cycles that have no cause.
        std::uint32_t uncounted = 0;
    };
    Usual usual;
    Rare rare;

    /// The places that it takes in a batch, after its event.
    static constexpr std::size_t slots = 2;
    /// Two samples are never further apart, so that no count can wrap unseen.
    static constexpr Cycles longest_gap = Cycles{1} << 30;

    static Sample of(const Counters& counters, Cycles now);
};
static_assert(sizeof(Sample) == Sample::slots * sizeof(TraceEvent));

/// A mark in a third of the room, since the trace must travel from one of the host's cores to another. An earlier
/// sample, less than `reach` cycles back, has the same rare counts and supplies the upper halves.
struct BriefMark {
    std::array<std::uint16_t, sizeof(Sample::Usual) / sizeof(std::uint32_t)> usual{};
    Address address = 0;
    TraceKind kind = TraceKind::BriefMark;
    std::uint16_t cycle = 0;

    /// No count grows by four in a cycle.
    static constexpr Cycles reach = Cycles{1} << 14;
};
static_assert(sizeof(BriefMark) == sizeof(TraceEvent) && offsetof(BriefMark, kind) == offsetof(TraceEvent, kind));

/// Of an event that `is_mark`.
inline Address marked_address(const TraceEvent& event) {
    return event.kind == TraceKind::Mark ? event.to : std::bit_cast<BriefMark>(event).address;
}

/// How many places of a batch an event takes.
constexpr std::size_t places_of(TraceKind kind) { return has_sample(kind) ? 1 + Sample::slots : 1; }

/// What was counted from one sample to another, or in several such stretches. Unlike `Counters`, it adds up lane by
/// lane.
template <typename Count> struct Lanes {
    static constexpr std::size_t width = sizeof(Sample) / sizeof(std::uint32_t);

    /// In the order of a sample's. They come first, so that a copy moves them in the same pieces as a sum does.
    std::array<Count, width> counts{};
    Cycles elapsed = 0;

    template <typename Other> void add(const Lanes<Other>& other) {
        elapsed += other.elapsed;
        for (std::size_t lane = 0; lane < width; ++lane) {
            counts[lane] += other.counts[lane];
        }
    }
    friend Lanes operator-(const Lanes& later, const Lanes& earlier) {
        Lanes difference{.elapsed = later.elapsed - earlier.elapsed};
        for (std::size_t lane = 0; lane < width; ++lane) {
            difference.counts[lane] = later.counts[lane] - earlier.counts[lane];
        }
        return difference;
    }
    [[nodiscard]] Counters counters() const {
        const auto [instructions, loads, stores, branches, refill, load_store, interlock, flash_wait, divide, fpu_stall,
                    exception, uncounted] = counts;
        Counters counted{instructions,
                         loads,
                         stores,
                         branches,
                         {{0, refill, load_store, interlock, flash_wait, divide, fpu_stall, exception}}};
        counted.cycles[Cause::Execution] = elapsed - uncounted - counted.cycles.total();
        return counted;
    }
};
/// Between neighbouring samples, so that no count has wrapped.
using Growth = Lanes<std::uint32_t>;
using GrowthSum = Lanes<std::uint64_t>;

/// Since cycle 0, but for what has wrapped.
inline Growth growth_until(const Sample& sample, Cycles cycle) {
    return {std::bit_cast<decltype(Growth::counts)>(sample), cycle};
}

/// In line, so that the counts stay in registers.
inline Sample Sample::of(const Counters& counters, Cycles now) {
    const auto low = [](std::uint64_t count) { return static_cast<std::uint32_t>(count); };
    const ByCause<Cycles>& cycles = counters.cycles;
    return {{low(counters.instructions), low(counters.loads), low(counters.stores), low(counters.branches),
             low(cycles[Cause::BranchRefill]), low(cycles[Cause::LoadStore]), low(cycles[Cause::Interlock]),
             low(cycles[Cause::FlashWait])},
            {low(cycles[Cause::Divide]), low(cycles[Cause::FpuStall]), low(cycles[Cause::Exception]),
             low(now - cycles.total())}};
}

/// Writes an event that `has_sample`, and the sample, into one batch.
void record_sampled(Trace& trace, const TraceEvent& event, const Counters& counters);

/// Follows the samples of a trace.
class SampleReader {
public:
    /// `event` is a brief mark or has a sample, and lies in its batch. Returns what was counted since the last one.
    [[gnu::always_inline]] Growth read(const TraceEvent* event) {
        const Growth growth = event->kind == TraceKind::BriefMark ? until_brief(*event) : until_sampled(event);
        total_.add(growth);
        return growth;
    }
    /// Up to the last one, but for what has wrapped.
    [[nodiscard]] const Growth& total() const { return total_; }
    [[nodiscard]] Cycles cycle() const { return total_.elapsed; }

private:
    [[nodiscard]] Growth until_brief(const TraceEvent& event) const {
        const auto mark = std::bit_cast<BriefMark>(event);
        Growth growth{.elapsed = static_cast<std::uint16_t>(mark.cycle - total_.elapsed)};
        for (std::size_t lane = 0; lane < mark.usual.size(); ++lane) {
            growth.counts[lane] = (mark.usual[lane] - total_.counts[lane]) & 0xFFFFU;
        }
        return growth;
    }
    [[nodiscard]] Growth until_sampled(const TraceEvent* event) const {
        Growth total{.elapsed = event->cycle};
        std::memcpy(total.counts.data(), event + 1, sizeof total.counts);
        return total - total_;
    }

    Growth total_;
};

} // namespace everycycle::sim
