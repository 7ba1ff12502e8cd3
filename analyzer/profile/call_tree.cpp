#include "profile/call_tree.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::analyzer {

void CallTree::set_ranges(std::vector<CodeMap::Span> ranges) {
    map_.set_ranges(std::move(ranges));
    forget_transfers();
}

void CallTree::watch_function(FunctionId function) {
    watched_functions_.insert(function);
    for (Path& path : paths_) {
        path.is_watched = path.is_watched || path.function == function;
    }
    forget_transfers();
}

Path& CallTree::add_context(Context context) {
    return paths_.emplace_back(
        Path{.function = ~FunctionId{0}, .context = context, .index = static_cast<std::uint32_t>(paths_.size())});
}

Path& CallTree::callee(const Path& caller, FunctionId function) {
    const std::uint64_t key = std::uint64_t{caller.index} << 32 | function;
    if (const auto known = callees_.find(key); known != callees_.end()) {
        return *known->second;
    }
    const std::pair pair{caller.function_tally, function};
    if (const auto first = first_callees_.find(pair); first != first_callees_.end() && caller.caller != nullptr) {
        for (const Path* above = &caller; above->caller != nullptr; above = above->caller) {
            if (above->function == function && above->caller->function == caller.function) {
                return paths_[above->index];
            }
        }
        if (is_full()) {
            return *first->second;
        }
    }
    Path& path = paths_.emplace_back(Path{
        .function_tally = &tally(caller.context, Level::Function, function),
        .module_tally = &tally(caller.context, Level::Module, map_.module_of(function)),
        .caller = &caller,
        .function = function,
        .context = caller.context,
        .index = static_cast<std::uint32_t>(paths_.size()),
        .borrows_stack = caller.borrows_stack || map_.borrows_stack(function),
        .moves_stacks = map_.moves_stacks(function),
        .is_watched = watched_functions_.contains(function),
    });
    callees_.emplace(key, &path);
    first_callees_.emplace(pair, &path);
    return path;
}

void CallTree::deepen(Path& path, StackDepth depth) {
    if (std::exchange(path.recent.entry, depth) == Path::not_entered) {
        recent_paths_.push_back(&path);
    }
}

void CallTree::forget_recent_paths() {
    for (Path* path : recent_paths_) {
        path->earlier = path->earlier.with(std::exchange(path->recent, {.entry = Path::not_entered}));
    }
    recent_paths_.clear();
}

Tally& CallTree::tally(Context context, Level level, std::uint32_t id) {
    return tallies_[{level, id, context.kind, context.index}];
}

Transfer& CallTree::add_transfer(const Path& from, Address to, Address link) {
    // A small table is kept very sparse, as a second probe costs more than a cache miss that is unlikely.
    constexpr std::size_t small_table = 8192;
    constexpr std::size_t most_slots = std::size_t{1} << 19;
    if (transfer_count_ * (transfers_.size() < small_table ? 16 : 3) >= transfers_.size()) {
        if (transfers_.size() == most_slots) {
            forget_transfers();
        } else {
            grow_transfers();
        }
    }
    ++transfer_count_;
    const FunctionId function = map_.function_at(to);
    return known_transfer(&from, to, link) = {
               .from = &from,
               .key = Transfer::key_of(to, link),
               .range_tally = &tally(from.context, Level::Range, map_.range_at(to)),
               .function = function,
               .to_entry = map_.is_entry(function, to),
           };
}

void CallTree::grow_transfers() {
    const std::vector<Transfer> old = std::exchange(transfers_, std::vector<Transfer>(transfers_.size() * 2));
    slot_mask_ = transfers_.size() - 1;
    for (const Transfer& known : old) {
        if (known.from != nullptr) {
            known_transfer(known.from, known.to(), known.link()) = known;
        }
    }
}

void CallTree::forget_transfers() {
    std::ranges::fill(transfers_, Transfer{});
    transfer_count_ = 0;
}

} // namespace everycycle::analyzer
