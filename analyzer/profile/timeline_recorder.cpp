#include "profile/timeline_recorder.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

auto order_of(const FunctionShare& share) { return share.function; }
auto order_of(const ContextShare& share) { return std::pair{share.context.kind, share.context.index}; }

void add_share(FunctionShare& whole, const FunctionShare& part) { whole.self += part.self; }
void add_share(ContextShare& whole, const ContextShare& part) {
    whole.cycles += part.cycles;
    whole.entries += part.entries;
    whole.stack = std::max(whole.stack, part.stack);
}

/// Adds `more` to the shares, and leaves one for each function or context, in order.
template <typename Share> void gather(std::vector<Share>& shares, const std::vector<Share>& more = {}) {
    shares.insert(shares.end(), more.begin(), more.end());
    std::ranges::sort(shares, {}, [](const Share& share) { return order_of(share); });
    std::size_t kept = 0;
    for (const Share& share : shares) {
        if (kept > 0 && order_of(shares[kept - 1]) == order_of(share)) {
            add_share(shares[kept - 1], share);
        } else {
            shares[kept++] = share;
        }
    }
    shares.resize(kept);
    shares.shrink_to_fit();
}

std::vector<FunctionShare> busiest_of(const std::vector<FunctionShare>& shares) {
    std::vector<FunctionShare> busiest(std::min(shares.size(), TimeSlice::busiest_count));
    std::ranges::partial_sort_copy(shares, busiest, [](const FunctionShare& a, const FunctionShare& b) {
        return a.self != b.self ? a.self > b.self : a.function < b.function;
    });
    return busiest;
}

template <typename Count> Count earlier(const std::vector<Count>& counts, std::size_t index) {
    return index < counts.size() ? counts[index] : 0;
}

} // namespace

TimelineRecorder::TimelineRecorder(Tracker& tracker, const TimelineOptions& options, MachineReading start)
    : tracker_(tracker), timeline_{.period = options.period, .watches = options.watches}, last_(read(std::move(start))),
      origin_(last_.machine.cycle), due_(origin_ + options.period) {
    tracker_.renew_recent_depths();
}

TimelineRecorder::Reading TimelineRecorder::read(MachineReading machine) const {
    Reading reading{std::move(machine)};
    reading.path_self = tracker_.path_self(reading.machine.cycle);
    for (const auto& task : tracker_.tasks()) {
        reading.entries[0].push_back(task->stack.passes().runs_begun());
    }
    for (const auto& handler : tracker_.handlers()) {
        reading.entries[1].push_back(handler->stack.passes().runs_begun());
    }
    return reading;
}

std::pair<TimeSlice, TimelineRecorder::Shares> TimelineRecorder::slice_until(const Reading& end) const {
    TimeSlice slice{.cycles = {last_.machine.cycle, end.machine.cycle},
                    .start_time = last_.machine.time,
                    .end_time = end.machine.time,
                    .instructions = end.machine.instructions - last_.machine.instructions,
                    .values = end.machine.values};
    std::ranges::transform(end.machine.causes.parts, last_.machine.causes.parts, slice.causes.parts.begin(),
                           std::minus{});

    std::array<std::vector<ContextShare>, 2> contexts;
    for (std::size_t kind = 0; kind < contexts.size(); ++kind) {
        for (std::uint32_t index = 0; index < end.entries[kind].size(); ++index) {
            contexts[kind].push_back({.context = {static_cast<Context::Kind>(kind), index},
                                      .entries = end.entries[kind][index] - earlier(last_.entries[kind], index)});
        }
    }
    Shares shares;
    for (const Path& path : tracker_.tree().paths()) {
        if (const Cycles self = end.path_self[path.index] - earlier(last_.path_self, path.index); self > 0) {
            shares.push_back({path.function, self});
            const StackDepth depth = path.borrows_stack ? 0 : std::max(path.recent.entry, path.recent.interrupted);
            add_share(contexts[static_cast<std::size_t>(path.context.kind)][path.context.index],
                      {.cycles = self, .stack = static_cast<std::uint32_t>(depth)});
        }
    }
    for (const auto& of_kind : contexts) {
        std::ranges::copy_if(of_kind, std::back_inserter(slice.contexts),
                             [](const ContextShare& share) { return share.cycles > 0 || share.entries > 0; });
    }
    gather(shares);
    slice.busiest = busiest_of(shares);
    return {std::move(slice), std::move(shares)};
}

void TimelineRecorder::end_slice(MachineReading machine) {
    Reading reading = read(std::move(machine));
    auto [slice, shares] = slice_until(reading);
    timeline_.slices.push_back(std::move(slice));
    shares_.push_back(std::move(shares));
    last_ = std::move(reading);
    tracker_.renew_recent_depths();
    if (must_coarsen()) {
        coarsen();
    }
    due_ = last_.machine.cycle + timeline_.period - (last_.machine.cycle - origin_) % timeline_.period;
}

/// While readings take a noticeable share of the run's time, a large program gets fewer slices.
bool TimelineRecorder::must_coarsen() const {
    constexpr std::size_t fewest_slices = 64;
    constexpr std::size_t affordable_readings = 1'000'000;
    constexpr Cycles cycles_to_hide_an_instruction = 500;
    const std::size_t slices = timeline_.slices.size();
    const std::size_t code_size = last_.machine.code_size;
    return slices == Timeline::slice_limit ||
           (slices % 2 == 0 && slices >= fewest_slices && slices * code_size > affordable_readings &&
            timeline_.period < code_size * cycles_to_hide_an_instruction);
}

void TimelineRecorder::coarsen() {
    std::vector<TimeSlice>& slices = timeline_.slices;
    for (std::size_t index = 0; index < slices.size(); index += 2) {
        TimeSlice joined = std::move(slices[index + 1]);
        const TimeSlice& first = slices[index];
        joined.cycles.start = first.cycles.start;
        joined.start_time = first.start_time;
        joined.instructions += first.instructions;
        joined.causes.add(first.causes);
        gather(joined.contexts, first.contexts);
        gather(shares_[index + 1], shares_[index]);
        joined.busiest = busiest_of(shares_[index + 1]);
        slices[index / 2] = std::move(joined);
        shares_[index / 2] = std::move(shares_[index + 1]);
    }
    slices.resize(slices.size() / 2);
    shares_.resize(slices.size());
    timeline_.period *= 2;
    timeline_.coarsened = true;
}

void TimelineRecorder::set_watches(std::vector<Watch> watches) {
    for (TimeSlice& slice : timeline_.slices) {
        std::vector<std::optional<double>> values;
        for (const Watch& watch : watches) {
            const auto before = std::ranges::find(timeline_.watches, watch);
            values.push_back(before == timeline_.watches.end() ? std::nullopt
                                                               : slice.values[before - timeline_.watches.begin()]);
        }
        slice.values = std::move(values);
    }
    timeline_.watches = std::move(watches);
}

Timeline TimelineRecorder::timeline(MachineReading machine) const {
    Timeline whole = timeline_;
    if (machine.cycle > last_.machine.cycle) {
        whole.slices.push_back(slice_until(read(std::move(machine))).first);
    }
    return whole;
}

} // namespace everycycle::analyzer
