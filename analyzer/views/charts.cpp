#include "views/charts.hpp"

#include "report/units.hpp"
#include "views/call_graph.hpp"
#include "views/measure.hpp"

#include <cmath>
#include <fmt/format.h>

namespace everycycle::analyzer {
namespace {

template <typename Part, typename Whole> std::optional<double> quotient(Part part, Whole whole) {
    return whole > 0 ? std::optional(static_cast<double>(part) / static_cast<double>(whole)) : std::nullopt;
}

template <typename Figure>
Chart make_chart(const Timeline& timeline, std::string name, Chart::Scale scale, Figure figure) {
    Chart chart{std::move(name), scale};
    std::ranges::transform(timeline.slices, std::back_inserter(chart.values), figure);
    return chart;
}

/// What the contexts of a slice add up to.
struct SliceSums {
    Cycles busy = 0;
    std::uint64_t interrupts = 0;
    std::uint32_t stack = 0;

    SliceSums(const TimeSlice& slice, const Profile& profile) {
        for (const ContextShare& share : slice.contexts) {
            const bool task = share.context.kind == Context::Kind::Task;
            busy += task && profile.tasks[share.context.index].idle ? 0 : share.cycles;
            interrupts += task ? 0 : share.entries;
            stack = std::max(stack, share.stack);
        }
    }
};

Seconds cycle_time_in(const TimeSlice& slice) {
    return cycle_time(slice.cycles.length(), slice.end_time - slice.start_time);
}

} // namespace

std::vector<Chart> charts_of(const Timeline& timeline, const Profile& profile) {
    using enum Chart::Scale;
    std::vector<Chart> charts{
        make_chart(
            timeline, "CPU load", Share,
            [&](const TimeSlice& slice) { return quotient(SliceSums(slice, profile).busy, slice.cycles.length()); }),
        make_chart(timeline, "Instructions/cycle", Number,
                   [](const TimeSlice& slice) { return quotient(slice.instructions, slice.causes.total()); }),
        make_chart(timeline, "Stalls", Share,
                   [](const TimeSlice& slice) {
                       return quotient(slice.causes.total() - slice.causes[Cause::Execution], slice.causes.total());
                   }),
        make_chart(timeline, "Interrupt rate", PerSecond,
                   [&](const TimeSlice& slice) {
                       return quotient(SliceSums(slice, profile).interrupts,
                                       (slice.end_time - slice.start_time).count());
                   }),
        make_chart(timeline, "Stack depth", Bytes, [&](const TimeSlice& slice) {
            return slice.contexts.empty() ? std::nullopt : std::optional<double>(SliceSums(slice, profile).stack);
        })};
    for (std::size_t watch = 0; watch < timeline.watches.size(); ++watch) {
        charts.push_back(make_chart(timeline, timeline.watches[watch].name, Number, [watch](const TimeSlice& slice) {
            const auto value = watch < slice.values.size() ? slice.values[watch] : std::nullopt;
            return value && std::isfinite(*value) ? value : std::nullopt;
        }));
    }
    return charts;
}

Chart lane_of(const Timeline& timeline, const Profile& profile, Context context) {
    return make_chart(timeline, context_name(profile, context), Chart::Scale::Share, [context](const TimeSlice& slice) {
        const auto share = std::ranges::find(slice.contexts, context, &ContextShare::context);
        return quotient(share != slice.contexts.end() ? share->cycles : 0, slice.cycles.length());
    });
}

std::string format_value(Chart::Scale scale, double value) {
    switch (scale) {
    case Chart::Scale::Share: return fmt::format("{:.1f}%", 100 * value);
    case Chart::Scale::PerSecond: return format_short(value) + "/s";
    case Chart::Scale::Bytes: return format_bytes(static_cast<std::uint64_t>(value));
    case Chart::Scale::Number: break;
    }
    return fmt::format("{:.{}g}", value, value == std::floor(value) ? 10 : 3);
}

std::size_t slice_at(std::span<const TimeSlice> slices, Cycles cycle) {
    const auto after =
        std::ranges::upper_bound(slices, cycle, {}, [](const TimeSlice& slice) { return slice.cycles.end; });
    return std::min<std::size_t>(after - slices.begin(), slices.size() - 1);
}

Seconds time_at(std::span<const TimeSlice> slices, double cycle) {
    const TimeSlice& slice = slices[slice_at(slices, static_cast<Cycles>(cycle))];
    return slice.start_time + cycle_time_in(slice) * (cycle - static_cast<double>(slice.cycles.start));
}

double cycle_at(std::span<const TimeSlice> slices, Seconds time) {
    const TimeSlice& slice =
        *std::ranges::upper_bound(slices.begin(), slices.end() - 1, time, {}, &TimeSlice::end_time);
    return static_cast<double>(slice.cycles.start) +
           quotient((time - slice.start_time).count(), cycle_time_in(slice).count()).value_or(0);
}

} // namespace everycycle::analyzer
