#include "profile/call_stack.hpp"

#include <utility>

namespace everycycle::analyzer {

using sim::TraceKind;

CallStack::CallStack(CallTree& tree, Context context, StackLayout layout, const Weight& weight)
    : passes_(tree, context), tree_(tree), flip_(layout.grows_up ? 0 : ~Address{0}), call_bytes_(layout.call_bytes),
      weight_(weight) {}

const sim::TraceEvent* CallStack::follow(const sim::TraceEvent* event, const sim::TraceEvent* end) {
    for (; event != end; ++event) {
        read_ahead(event);
        const StackDepth depth = depth_of(event->sp);
        const Frame& top = passes_.top();
        if (event->kind == TraceKind::Call) {
            event = follow_call(event, end, depth);
        } else if (event->kind == TraceKind::Return && event->to == top.link && depth + call_bytes_ == top.depth &&
                   !top.has(Frame::ReturnsElsewhere)) [[likely]] {
            while (passes_.pop(event->cycle)) {
            }
        } else if (sim::is_mark(event->kind) && tree_.watcher != nullptr) {
            event = tree_.watcher->observe(event, end, passes_);
        } else if (!follow_jump(*event, depth)) {
            break;
        }
    }
    return event;
}

/// Returns the last event that it took: most calls are to leaves, and need no frame.
[[gnu::always_inline]] inline const sim::TraceEvent*
CallStack::follow_call(const sim::TraceEvent* event, const sim::TraceEvent* end, StackDepth depth) {
    const Frame& top = passes_.top();
    const Transfer& known = tree_.known_transfer(top.path, event->to, event->link);
    if (known.callee == nullptr || passes_.frames().size() >= depth_limit ||
        (depth <= top.depth && known.function_tally->is_open())) [[unlikely]] {
        call(event->cycle, event->to, event->link, depth);
        return event;
    }
    const auto counts_as_leaf = [&](const sim::TraceEvent* next) __attribute__((always_inline)) {
        const bool returns = next != end && next->kind == TraceKind::Return && next->to == event->link &&
                             depth_of(next->sp) + call_bytes_ == depth &&
                             (known.flags & (Frame::ReturnsElsewhere | Frame::Watched)) == 0;
        if (returns) {
            passes_.count_leaf(known, depth, event->cycle, next->cycle - event->cycle);
        }
        return returns;
    };
    const sim::TraceEvent* next = event + 1;
    if (counts_as_leaf(next)) {
        return next;
    }
    if (next != end && sim::is_mark(next->kind) && tree_.watcher != nullptr) [[unlikely]] {
        next = tree_.watcher->take_plain_pass(next, end, passes_);
        if (counts_as_leaf(next)) {
            return next;
        }
    }
    passes_.push(known, event->link, depth, known.flags, event->cycle, {});
    return next - 1;
}

/// Leaves alone whatever is no transfer, or may be one to another stack.
[[gnu::always_inline]] inline bool CallStack::follow_jump(const sim::TraceEvent& event, StackDepth depth) {
    const bool may_return = event.kind == TraceKind::Return;
    const Frame& top = passes_.top();
    if ((!may_return && event.kind != TraceKind::Jump && event.kind != TraceKind::FallThrough) ||
        top.path->moves_stacks) {
        return false;
    }
    const Transfer& known = tree_.transfer(*top.path, event.to, no_link);
    if (stays_in_frame(known, depth, may_return)) {
        if (known.range_tally != passes_.range()) {
            passes_.move_to(*known.range_tally, event.cycle, {});
        }
    } else if (known.callee != nullptr && is_plain_tail_call(known, depth)) {
        if (!known.function_tally->is_open() || !reenter(known, event.cycle)) {
            tail_call(known, depth, event.cycle, {});
        }
    } else if (may_return) {
        return !is_far(depth) && follow_odd_return(event, depth);
    } else {
        go_to(event.cycle, event.to, depth, false);
    }
    return true;
}

/// Interpreters and switch statements branch within their function by forms that could return.
bool CallStack::stays_in_frame(const Transfer& transfer, StackDepth depth, bool may_return) const {
    const Frame& top = passes_.top();
    return transfer.function == top.path->function &&
           (!may_return || (depth >= top.depth && !transfer.to_entry && transfer.to() != top.link));
}

bool CallStack::follow_odd_return(const sim::TraceEvent& event, StackDepth depth) {
    const Match found = match(event.to, depth);
    if (found.fit != Fit::Exact && found.fit != Fit::Function) {
        return false;
    }
    return_to(event.cycle, {event.to, event.sp}, found);
    return true;
}

bool CallStack::is_astray(Address to, StackDepth depth) const {
    const Transfer& transfer = transfer_to(to);
    return !transfer.to_entry && transfer.function != passes_.top().path->function &&
           match(transfer, depth, true).fit == Fit::None;
}

bool CallStack::is_plain_tail_call(const Transfer& transfer, StackDepth depth) const {
    const Frame& top = passes_.top();
    return transfer.to_entry && transfer.function != top.path->function && depth == top.depth &&
           transfer.to() != top.link;
}

void CallStack::begin(Cycles cycle, Position start) {
    set_depth(start.sp, 0);
    interpose(cycle, start.pc, no_link, 0);
}

void CallStack::end(Cycles cycle) {
    unwind(0, cycle);
    passes_.end_run(cycle, weight_);
}

void CallStack::interpose(Cycles cycle, Address to, Address link, StackDepth depth) {
    drop_earlier_call(link, depth, cycle);
    Transfer& transfer = as_call(transfer_to(to));
    passes_.push(transfer, link, depth, flags_for(transfer) | Frame::ReturnsElsewhere, cycle, weight_);
}

Transfer& CallStack::as_call(Transfer& transfer) const {
    if (transfer.callee == nullptr) {
        transfer.callee = &tree_.callee(*transfer.from, transfer.function);
        transfer.function_tally = transfer.callee->function_tally;
    }
    return transfer;
}

void CallStack::call(Cycles cycle, Address to, Address link, StackDepth depth) {
    if (passes_.frames().size() >= depth_limit) {
        reached_depth_limit_ = true;
        arrive(transfer_to(to), passes_.top().depth, cycle);
        return;
    }
    const Path& caller = *passes_.top().path;
    Transfer& transfer = tree_.transfer(caller, to, link);
    const CodeMap& map = tree_.map();
    if (transfer.function == caller.function && !transfer.to_entry && caller.function != map.unspecified()) {
        // Where a call leaves nothing on the stack, compilers use it as a far jump.
        Tally& range = *transfer.range_tally;
        if (call_bytes_ != 0) {
            drop_earlier_call(link, depth, cycle);
            passes_.push_inner(link, depth, cycle);
        }
        passes_.move_to(range, cycle, weight_);
        return;
    }
    if (transfer.callee == nullptr) {
        as_call(transfer);
        const bool returns_here =
            map.function_at(link) == caller.function &&
            &tree_.tally(caller.context, CallTree::Level::Range, map.range_at(link)) == passes_.range();
        transfer.flags = flags_for(transfer) | (returns_here ? 0 : Frame::ReturnsElsewhere);
    }
    if (depth > passes_.top().depth || !transfer.function_tally->is_open()) {
        passes_.push(transfer, link, depth, transfer.flags, cycle, weight_);
        return;
    }
    // The callee is open, and the stack has not grown: an earlier pass of it may have been given up.
    drop_dead_frames(depth, cycle);
    interpose(cycle, to, link, depth);
}

void CallStack::go_to(Cycles cycle, Address to, StackDepth depth, bool may_return) {
    Transfer& transfer = transfer_to(to);
    if (is_plain_tail_call(transfer, depth) || stays_in_frame(transfer, depth, may_return)) {
        arrive(transfer, depth, cycle);
        return;
    }
    if (const Match found = match(transfer, depth, may_return); found.fit == Fit::Exact || found.fit == Fit::Function) {
        unwind_towards(*transfer.range_tally, found.frame, cycle);
    } else if (transfer.function != passes_.top().path->function) {
        drop_dead_frames(depth, cycle);
    }
    arrive(transfer_to(to), depth, cycle);
}

void CallStack::return_to(Cycles cycle, Position position, Match match) {
    if (match.fit == Fit::Moved) {
        set_depth(position.sp, match.depth);
    }
    unwind_towards(*transfer_to(position.pc).range_tally, match.frame, cycle);
    arrive(transfer_to(position.pc), depth_of(position.sp), cycle);
}

Transfer& CallStack::transfer_to(Address to) const { return tree_.transfer(*passes_.top().path, to, no_link); }

CallStack::Match CallStack::match(Address to, StackDepth depth) const { return match(transfer_to(to), depth, true); }

CallStack::Match CallStack::match(const Transfer& transfer, StackDepth depth, bool may_return) const {
    const PassStack<Frame>& frames = passes_.frames();
    // Code without a name is no single function, so a jump into it says nothing.
    const bool by_function = !transfer.to_entry && (may_return || transfer.function != tree_.map().unspecified());
    Match best;
    bool innermost = true;
    for (std::size_t index = frames.size(); index > 1; --index) {
        const Frame& frame = frames[index];
        if (!frame.has(Frame::Tail)) {
            if (frame.link == transfer.to() && depth + call_bytes_ == frame.depth) {
                return {Fit::Exact, index - 1};
            }
            if (std::exchange(innermost, false) && may_return && frame.link == transfer.to()) {
                best = {Fit::Moved, index - 1, frame.depth - call_bytes_};
            }
            if (depth + call_bytes_ > frame.depth) {
                break;
            }
        }
        const Frame& beneath = frames[index - 1];
        if (by_function && beneath.path->function == transfer.function && depth >= beneath.depth &&
            (best.fit != Fit::Moved || best.frame != index - 1)) {
            best = {Fit::Function, index - 1};
        }
    }
    return best;
}

void CallStack::unwind(std::size_t frame, Cycles cycle) { passes_.unwind(frame, cycle, weight_); }

/// Returns whether this only folds tail calls within one range, as a loop does that crosses a function's symbol.
bool CallStack::unwind_towards(const Tally& range, std::size_t frame, Cycles cycle) {
    const auto is_tail = [](const Frame& each) { return each.has(Frame::Tail); };
    if (&range == passes_.range() && std::ranges::all_of(passes_.frames().passes().subspan(frame), is_tail)) {
        passes_.fold_within_range(frame, cycle, weight_);
        return true;
    }
    unwind(frame, cycle);
    return false;
}

void CallStack::drop_dead_frames(StackDepth depth, Cycles cycle) {
    std::size_t alive = passes_.frames().size();
    while (alive > 1 && passes_.frames()[alive].depth > depth) {
        --alive;
    }
    unwind(alive, cycle);
}

void CallStack::drop_earlier_call(Address link, StackDepth depth, Cycles cycle) {
    const PassStack<Frame>& frames = passes_.frames();
    for (std::size_t index = frames.size(); index > 1 && frames[index].depth >= depth; --index) {
        if (frames[index].link == link && !frames[index].has(Frame::Tail)) {
            unwind(index - 1, cycle);
            return;
        }
    }
}

void CallStack::arrive(Transfer& transfer, StackDepth depth, Cycles cycle) {
    if (transfer.function == passes_.top().path->function) {
        passes_.move_to(*transfer.range_tally, cycle, weight_);
    } else if (!reenter(transfer, cycle)) {
        tail_call(as_call(transfer), depth, cycle, weight_);
    }
}

[[gnu::always_inline]] inline void CallStack::tail_call(const Transfer& transfer, StackDepth depth, Cycles cycle,
                                                        Weight weight) {
    const Frame& top = passes_.top();
    // With more on the stack, it may well return to somewhere else first.
    const Address link = depth == top.depth ? top.link : no_link;
    const std::uint8_t flags = flags_for(transfer) | Frame::Tail | (top.flags & Frame::ReturnsElsewhere);
    passes_.push(transfer, link, depth, flags | ((flags & Frame::OpensRange) == 0 ? Frame::SharesRange : 0), cycle,
                 weight);
}

/// Folds a chain of tail calls that comes round to a function which is in it already.
bool CallStack::reenter(const Transfer& transfer, Cycles cycle) {
    if (transfer.function == tree_.map().unspecified() ||
        (transfer.callee != nullptr && !transfer.function_tally->is_open())) {
        return false;
    }
    const PassStack<Frame>& frames = passes_.frames();
    for (std::size_t index = frames.size(); frames[index].has(Frame::Tail); --index) {
        const Frame& beneath = frames[index - 1];
        if (beneath.path->function == transfer.function) {
            const bool from_other_module = passes_.top().path->module_tally != beneath.path->module_tally;
            const bool stays_in_range = unwind_towards(*transfer.range_tally, index - 1, cycle);
            if (transfer.to_entry && !beneath.has(Frame::Inner)) {
                if (!stays_in_range) {
                    passes_.close_range(cycle, weight_);
                }
                passes_.renew(from_other_module, cycle, weight_);
            }
            passes_.move_to(*transfer.range_tally, cycle, weight_);
            return true;
        }
    }
    return false;
}

[[gnu::always_inline]] inline std::uint8_t CallStack::flags_for(const Transfer& transfer) const {
    const Path& caller = *passes_.top().path;
    const bool recurses_in_range =
        transfer.function == caller.function && transfer.to_entry && tree_.map().range_at(transfer.to()) != no_range;
    return (transfer.callee->module_tally != caller.module_tally ? Frame::OpensModule : 0) |
           (transfer.callee->is_watched ? Frame::Watched : 0) |
           (transfer.range_tally != passes_.range() || recurses_in_range ? Frame::OpensRange : 0);
}

} // namespace everycycle::analyzer
