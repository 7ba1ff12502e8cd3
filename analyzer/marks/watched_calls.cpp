#include "marks/watched_calls.hpp"

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {

std::optional<Address> return_site(const OpenPasses& passes) {
    std::size_t frame = passes.frames().size();
    while (frame > 1 && passes.frames()[frame].has(Frame::Tail)) {
        --frame;
    }
    return frame > 1 ? std::optional{passes.frames()[frame].link} : std::nullopt;
}

void WatchedCalls::tabulate(WatchId id, Address entry, CostByValue heading) {
    watches_[id] = {.entry = entry, .heading = std::move(heading)};
    by_entry_.emplace(entry, id);
}

void WatchedCalls::remove(WatchId id) {
    watches_.erase(id);
    std::erase_if(by_entry_, [&](const auto& entry) { return entry.second == id; });
    const auto is_removed = [&](const auto& call) { return call.watch == id; };
    for (auto& [context, calls] : calls_) {
        std::erase_if(calls.open, is_removed);
        std::erase_if(calls.returned, is_removed);
    }
}

std::vector<Address> WatchedCalls::entries() const {
    std::vector<Address> entries;
    entries.reserve(watches_.size());
    for (const auto& [id, watch] : watches_) {
        entries.push_back(watch.entry);
    }
    return entries;
}

void WatchedCalls::pass_mark(Address address, OpenPasses& running) {
    Calls& calls = calls_[&running];
    std::erase_if(calls.returned, [&](const ReturnedCall& call) {
        if (call.site != address) {
            watches_.at(call.watch).table.add(NAN, call.inclusive);
        }
        return call.site != address;
    });
    const std::size_t frame = running.frames().size();
    const auto [first, last] = by_entry_.equal_range(address);
    for (auto entry = first; entry != last; ++entry) {
        const auto outer = std::ranges::find(calls.open.rbegin(), calls.open.rend(), entry->second, &OpenCall::watch);
        // A loop to the function's first instruction is no call.
        if (outer == calls.open.rend() || outer->frame != frame) {
            calls.open.push_back({entry->second, frame});
            running.top().watch();
        }
    }
}

void WatchedCalls::note_value(WatchId id, double value, const OpenPasses& running) {
    Calls& calls = calls_[&running];
    Watch& watch = watches_.at(id);
    if (const auto call = std::ranges::find(calls.returned, id, &ReturnedCall::watch); call != calls.returned.end()) {
        watch.table.add(value, call->inclusive);
        calls.returned.erase(call);
        return;
    }
    // The first value after an entry counts, and the last before a handler's return.
    const auto call = std::ranges::find(calls.open.rbegin(), calls.open.rend(), id, &OpenCall::watch);
    if (call != calls.open.rend() && (!call->value || watch.heading.at_return)) {
        call->value = value;
    }
}

void WatchedCalls::end_frame(const OpenPasses& passes, Cycles cycle, bool counts) {
    Calls& calls = calls_[&passes];
    for (; !calls.open.empty() && calls.open.back().frame >= passes.frames().size(); calls.open.pop_back()) {
        finish(calls.open.back(), calls, passes, cycle, counts);
    }
}

void WatchedCalls::finish(const OpenCall& call, Calls& calls, const OpenPasses& passes, Cycles cycle, bool counts) {
    Watch& watch = watches_.at(call.watch);
    const Frame& frame = passes.top();
    if (counts && frame.whole) {
        const Cycles inclusive = frame.lengths(passes.moment(cycle)).inclusive;
        if (const std::optional<Address> site = watch.heading.at_return ? return_site(passes) : std::nullopt) {
            calls.returned.push_back({call.watch, *site, inclusive});
        } else {
            watch.table.add(call.value.value_or(NAN), inclusive);
        }
    }
}

void WatchedCalls::abandon(const OpenPasses& passes) { calls_.erase(&passes); }

void WatchedCalls::clear_figures() {
    for (auto& [id, watch] : watches_) {
        watch.table = {};
    }
    for (auto& [context, calls] : calls_) {
        calls.returned.clear();
    }
}

std::vector<CostByValue> WatchedCalls::tables() const {
    std::vector<CostByValue> tables;
    for (const auto& [id, watch] : watches_) {
        watch.table.fill(tables.emplace_back(watch.heading));
    }
    return tables;
}

} // namespace everycycle::analyzer
