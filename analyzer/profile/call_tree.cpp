#include "profile/call_tree.hpp"

#include <algorithm>

namespace everycycle::analyzer {

void CallTree::set_ranges(std::vector<CodeMap::Span> ranges) {
    map_.set_ranges(std::move(ranges));
    forget_transfers(transfers_.size());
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
    });
    callees_.emplace(key, &path);
    first_callees_.emplace(pair, &path);
    return path;
}

Tally& CallTree::tally(Context context, Level level, std::uint32_t id) {
    return tallies_[{level, id, context.kind, context.index}];
}

Transfer& CallTree::add_transfer(const Path& from, Address to, Address link) {
    constexpr std::size_t most_slots = std::size_t{1} << 20;
    if (transfer_count_ * 4 >= transfers_.size()) {
        forget_transfers(std::min(transfers_.size() * 4, most_slots));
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

void CallTree::forget_transfers(std::size_t slots) {
    transfers_.assign(slots, {});
    slot_mask_ = slots - 1;
    transfer_count_ = 0;
}

} // namespace everycycle::analyzer
