#include "profile/call_stack.hpp"

#include <utility>

namespace everycycle::analyzer {

using sim::TraceKind;

CallStack::CallStack(CallTree& tree, Context context, StackLayout layout, const Weight& weight)
    : passes_(tree, context), tree_(tree), flip_(layout.grows_up ? 0 : ~Address{0}), call_bytes_(layout.call_bytes),
      weight_(weight) {}

const sim::TraceEvent* CallStack::follow(const sim::TraceEvent* event, const sim::TraceEvent* end) {
    for (; event != end; ++event) {
        const Moment now = passes_.running_moment(event->cycle);
        const StackDepth depth = depth_of(event->sp);
        const Frame& top = passes_.top();
        if (event->kind == TraceKind::Return) {
            if (event->to != top.link || depth + call_bytes_ != top.depth || top.has(Frame::ReturnsElsewhere)) {
                break;
            }
            while (passes_.pop(now, {})) {
            }
        } else if (event->kind == TraceKind::Call) {
            const Transfer& known = tree_.known_transfer(top.path, event->to, event->link);
            if (known.callee == nullptr || passes_.frames().size() >= depth_limit ||
                (depth <= top.depth && known.callee->function_tally->is_open())) [[unlikely]] {
                break;
            }
            passes_.push(known, event->link, depth, known.flags, now, {});
        } else if (event->kind == TraceKind::Jump || event->kind == TraceKind::FallThrough) {
            go_to(event->cycle, event->to, depth, false);
        } else {
            break;
        }
    }
    return event;
}

void CallStack::begin(Cycles cycle, Position start) {
    set_depth(start.sp, 0);
    interpose(cycle, start.pc, no_link, 0);
}

void CallStack::end(Cycles cycle) {
    unwind(0, passes_.moment(cycle));
    passes_.end_run(cycle, weight_);
}

void CallStack::interpose(Cycles cycle, Address to, Address link, StackDepth depth) {
    const Moment now = passes_.moment(cycle);
    drop_earlier_call(link, depth, now);
    Transfer& transfer = as_call(tree_.transfer(*passes_.top().path, to, no_link));
    passes_.push(transfer, link, depth, flags_for(transfer) | Frame::ReturnsElsewhere, now, weight_);
}

Transfer& CallStack::as_call(Transfer& transfer) const {
    if (transfer.callee == nullptr) {
        transfer.callee = &tree_.callee(*transfer.from, transfer.function);
    }
    return transfer;
}

void CallStack::call(Cycles cycle, Address to, Address link, StackDepth depth) {
    const Moment now = passes_.moment(cycle);
    if (passes_.frames().size() >= depth_limit) {
        reached_depth_limit_ = true;
        arrive(to, passes_.top().depth, now);
        return;
    }
    const Path& caller = *passes_.top().path;
    Transfer& transfer = tree_.transfer(caller, to, link);
    const CodeMap& map = tree_.map();
    if (transfer.function == caller.function && !transfer.to_entry && caller.function != map.unspecified()) {
        // Where a call leaves nothing on the stack, compilers use it as a far jump.
        Tally& range = *transfer.range_tally;
        if (call_bytes_ != 0) {
            drop_earlier_call(link, depth, now);
            passes_.push_inner(link, depth, now);
        }
        passes_.move_to(range, now, weight_);
        return;
    }
    if (transfer.callee == nullptr) {
        as_call(transfer);
        const bool returns_here =
            map.function_at(link) == caller.function &&
            &tree_.tally(caller.context, CallTree::Level::Range, map.range_at(link)) == passes_.range();
        transfer.flags = flags_for(transfer) | (returns_here ? 0 : Frame::ReturnsElsewhere);
    }
    if (depth > passes_.top().depth || !transfer.callee->function_tally->is_open()) {
        passes_.push(transfer, link, depth, transfer.flags, now, weight_);
        return;
    }
    // The callee is open, and the stack has not grown: an earlier pass of it may have been given up.
    drop_dead_frames(depth, now);
    interpose(cycle, to, link, depth);
}

void CallStack::go_to(Cycles cycle, Address to, StackDepth depth, bool may_return) {
    const Moment now = passes_.moment(cycle);
    const Transfer& transfer = transfer_to(to);
    if (may_return || transfer.function != passes_.top().path->function) {
        const Match found = match(transfer, depth, may_return);
        if (found.fit == Fit::Exact || found.fit == Fit::Function) {
            unwind(found.frame, now);
        } else if (transfer.function != passes_.top().path->function) {
            drop_dead_frames(depth, now);
        }
    }
    arrive(to, depth, now);
}

void CallStack::return_to(Cycles cycle, Position position, Match match) {
    if (match.fit == Fit::Moved) {
        set_depth(position.sp, passes_.frames()[match.frame + 1].depth - call_bytes_);
    }
    const Moment now = passes_.moment(cycle);
    unwind(match.frame, now);
    arrive(position.pc, depth_of(position.sp), now);
}

const Transfer& CallStack::transfer_to(Address to) const { return tree_.transfer(*passes_.top().path, to, no_link); }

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
            if (frame.link == transfer.to && depth + call_bytes_ == frame.depth) {
                return {Fit::Exact, index - 1};
            }
            if (std::exchange(innermost, false) && may_return && frame.link == transfer.to) {
                best = {Fit::Moved, index - 1};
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

void CallStack::unwind(std::size_t frame, Moment now) {
    while (passes_.frames().size() > frame) {
        passes_.pop(now, weight_);
    }
}

void CallStack::drop_dead_frames(StackDepth depth, Moment now) {
    std::size_t alive = passes_.frames().size();
    while (alive > 1 && passes_.frames()[alive].depth > depth) {
        --alive;
    }
    unwind(alive, now);
}

void CallStack::drop_earlier_call(Address link, StackDepth depth, Moment now) {
    const PassStack<Frame>& frames = passes_.frames();
    for (std::size_t index = frames.size(); index > 1 && frames[index].depth >= depth; --index) {
        if (frames[index].link == link && !frames[index].has(Frame::Tail)) {
            unwind(index - 1, now);
            return;
        }
    }
}

void CallStack::arrive(Address to, StackDepth depth, Moment now) {
    Transfer& transfer = tree_.transfer(*passes_.top().path, to, no_link);
    if (transfer.function == passes_.top().path->function) {
        passes_.move_to(*transfer.range_tally, now, weight_);
    } else if (!reenter(transfer, now)) {
        tail_call(as_call(transfer), depth, now);
    }
}

void CallStack::tail_call(const Transfer& transfer, StackDepth depth, Moment now) {
    const Frame& top = passes_.top();
    // With more on the stack, it may well return to somewhere else first.
    const Address link = depth == top.depth ? top.link : no_link;
    passes_.push(transfer, link, depth, flags_for(transfer) | Frame::Tail | (top.flags & Frame::ReturnsElsewhere), now,
                 weight_);
}

/// Folds a chain of tail calls that comes round to a function which is in it already.
bool CallStack::reenter(const Transfer& transfer, Moment now) {
    if (transfer.function == tree_.map().unspecified() ||
        (transfer.callee != nullptr && !transfer.callee->function_tally->is_open())) {
        return false;
    }
    const PassStack<Frame>& frames = passes_.frames();
    for (std::size_t index = frames.size(); frames[index].has(Frame::Tail); --index) {
        const Frame& beneath = frames[index - 1];
        if (beneath.path->function == transfer.function) {
            const bool from_other_module = passes_.top().path->module_tally != beneath.path->module_tally;
            unwind(index - 1, now);
            if (transfer.to_entry && !beneath.has(Frame::Inner)) {
                passes_.renew(from_other_module, now, weight_);
            }
            passes_.move_to(*transfer.range_tally, now, weight_);
            return true;
        }
    }
    return false;
}

std::uint8_t CallStack::flags_for(const Transfer& transfer) const {
    const Path& caller = *passes_.top().path;
    const bool recurses_in_range =
        transfer.function == caller.function && transfer.to_entry && tree_.map().range_at(transfer.to) != no_range;
    return (transfer.callee->module_tally != caller.module_tally ? Frame::OpensModule : 0) |
           (transfer.range_tally != passes_.range() || recurses_in_range ? Frame::OpensRange : 0);
}

} // namespace everycycle::analyzer
