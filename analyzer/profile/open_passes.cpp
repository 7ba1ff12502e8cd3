#include "profile/open_passes.hpp"

namespace everycycle::analyzer {

OpenPasses::OpenPasses(CallTree& tree, Context context) : tree_(tree) {
    frames_.top().path = &tree.add_context(context);
    ranges_.top().tally = &tree.tally(context, CallTree::Level::Range, no_range);
}

void OpenPasses::resume(Cycles cycle) {
    away_ = moment(cycle).away;
    paused_at_ = never;
}

void OpenPasses::begin_run(Cycles cycle, Weight weight) {
    run_.open(runs_, moment(cycle));
    runs_begun_ += weight.times;
}

void OpenPasses::pop_any(Cycles cycle, Weight weight, bool unwound) {
    const Frame& frame = top();
    log_top(cycle);
    tell_watcher(cycle, unwound);
    close_range(cycle, weight);
    if (frame.has(Frame::OpensModule)) {
        modules_.close(running_moment(cycle), weight);
    }
    if (frame.has(Frame::Inner)) {
        frames_.dissolve(weight);
    } else {
        frame.path->self += frames_.close(running_moment(cycle), weight) * weight.times;
    }
}

void OpenPasses::close_range(Cycles cycle, Weight weight) {
    if (top().has(Frame::OpensRange)) {
        ranges_.close(running_moment(cycle), weight);
        top().flags &= ~Frame::OpensRange;
    }
}

void OpenPasses::leave_range(Cycles cycle, Weight weight) {
    Frame* holder = &top();
    for (; holder->has(Frame::SharesRange); --holder) {
        holder->flags &= ~Frame::SharesRange;
    }
    if (holder->has(Frame::OpensRange)) {
        ranges_.close(running_moment(cycle), weight);
        holder->flags &= ~Frame::OpensRange;
    }
}

void OpenPasses::unwind(std::size_t frame, Cycles cycle, Weight weight) {
    for (bool unwound = false; frames_.size() > frame;) {
        const bool was_called = !top().has(Frame::Tail) && !top().has(Frame::Inner);
        pop_any(cycle, weight, unwound);
        unwound = unwound || was_called;
    }
}

void OpenPasses::fold_within_range(std::size_t frame, Cycles cycle, Weight weight) {
    // If the chain has left the range and come back, the outermost pass is the one to go on.
    std::size_t holder = frame;
    std::size_t pass = ranges_.size();
    for (std::size_t index = frames_.size(); index >= frame; --index) {
        if (frames_[index].has(Frame::OpensRange) && ranges_[pass--].tally == range()) {
            holder = index;
        }
    }
    if (!frames_[frame].has(Frame::OpensRange) && ranges_[pass].tally == range()) {
        holder = frame;
    }
    unwind(holder, cycle, weight);
    if (holder > frame) {
        const Pass kept = ranges_.lift(running_moment(cycle), weight);
        top().flags &= ~Frame::OpensRange;
        unwind(frame, cycle, weight);
        leave_range(cycle, weight);
        ranges_.put_back(kept, running_moment(cycle), weight);
        top().flags |= Frame::OpensRange | Frame::Uneven;
    }
}

void OpenPasses::push_inner(Address link, StackDepth depth, Cycles cycle) {
    Path* const path = top().path;
    Frame& frame = frames_.open(*path->function_tally, running_moment(cycle));
    frame.whole = false;
    frame.flags = Frame::Inner | Frame::ReturnsElsewhere | Frame::Uneven;
    frame.link = link;
    frame.path = path;
    frame.depth = depth;
    path->recent.interrupted = std::max(path->recent.interrupted, depth);
}

void OpenPasses::renew(bool from_other_module, Cycles cycle, Weight weight) {
    Path& path = *top().path;
    log_top(cycle);
    tell_watcher(cycle, false);
    if (top().has(Frame::OpensRange) || (!from_other_module && top().has(Frame::OpensModule))) {
        top().flags |= Frame::Uneven;
    }
    if (from_other_module) {
        if (top().has(Frame::OpensModule)) {
            modules_.close(running_moment(cycle), weight);
        }
        modules_.open(*path.module_tally, running_moment(cycle));
        top().flags |= Frame::OpensModule;
    }
    path.self += frames_.close(running_moment(cycle), weight) * weight.times;
    // The entry keeps its link, its path and its depth.
    frames_.open(*path.function_tally, running_moment(cycle));
    path.calls += weight.times;
}

void OpenPasses::move_to(Tally& range, Cycles cycle, Weight weight) {
    if (ranges_.top().tally == &range) {
        return;
    }
    leave_range(cycle, weight);
    if (ranges_.top().tally != &range) {
        ranges_.open(range, running_moment(cycle));
        top().flags |= Frame::OpensRange | Frame::Uneven;
    }
}

void OpenPasses::forget_depths() {
    for (Frame& frame : frames_.passes()) {
        frame.depth = 0;
    }
}

void OpenPasses::abandon(Cycles cycle) {
    if (tree_.watcher != nullptr) {
        tree_.watcher->abandon(*this, cycle);
    }
    const Moment now = moment(cycle);
    while (frames_.size() > 0) {
        Path& path = *top().path;
        log_top(cycle);
        path.self += frames_.abandon(now);
    }
    for (PassStack<Pass>* stack : {&modules_, &ranges_, &run_}) {
        while (stack->size() > 0) {
            stack->abandon(now);
        }
    }
}

void OpenPasses::note_open(Cycles cycle) const {
    const Moment now = moment(cycle);
    frames_.note_open(now);
    for (const PassStack<Pass>* stack : {&modules_, &ranges_, &run_}) {
        stack->note_open(now);
    }
}

void OpenPasses::add_open_self(Cycles cycle, std::span<Cycles> path_self) const {
    frames_.measure(moment(cycle),
                    [&](const Frame& frame, const Lengths& pass) { path_self[frame.path->index] += pass.self; });
}

CallBox OpenPasses::box_of(std::size_t frame, Cycles cycle) const {
    const Path& path = *frames_[frame].path;
    const Cycles start = frames_[frame].start.cycle;
    // A call to a label within the function is no pass, and the log leaves out what is empty.
    const Cycles end = frames_[frame].has(Frame::Inner) ? start : cycle;
    return {path.context, static_cast<std::uint32_t>(frame), {start, end}, path.function};
}

void OpenPasses::log_top(Cycles cycle) const {
    if (tree_.log != nullptr) {
        tree_.log->add(box_of(frames_.size(), cycle));
    }
}

void OpenPasses::tell_watcher(Cycles cycle, bool unwound) {
    if (top().has(Frame::Watched)) {
        ++tree_.watched_ends;
        tree_.watcher->end_frame(*this, cycle, unwound);
    }
}

void OpenPasses::disown(Cycles cycle, bool keep_new) {
    const Moment now = moment(cycle);
    frames_.restart(now, keep_new);
    modules_.restart(now, keep_new);
    ranges_.restart(now, keep_new);
    for (Frame& frame : frames_.passes()) {
        frame.flags |= Frame::Uneven;
        tree_.enter(*frame.path, frame.depth, frame.whole ? 1 : 0);
    }
}

void OpenPasses::restart(Cycles cycle, bool keep_new) {
    runs_.clear();
    run_.restart(moment(cycle), keep_new);
    disown(cycle, keep_new);
}

void OpenPasses::redraw_ranges(Cycles cycle, std::optional<Address> pc, std::span<const Tally* const> retired) {
    const Moment now = moment(cycle);
    // Takes the passes off, outermost last, with `nested` set as if nothing were open inside them.
    std::vector<Pass> old;
    while (ranges_.size() > 0) {
        old.push_back(ranges_.top());
        ranges_.top().nested = ranges_.top().lengths(now).inclusive;
        ranges_.dissolve({});
    }
    const std::span<Frame> frames = frames_.passes();
    for (std::size_t index = 0; index < frames.size(); ++index) {
        Frame& frame = frames[index];
        Pass pass{ranges_.top().tally, now};
        if (const Frame* next = index + 1 < frames.size() ? &frames[index + 1] : nullptr;
            next == nullptr ? pc.has_value() : !next->has(Frame::Tail)) {
            const Address address = next == nullptr ? *pc : next->link - 1;
            const RangeId range = tree_.map().range_at(address);
            pass.tally = &tree_.tally(frame.path->context, CallTree::Level::Range, range);
            // Nothing of the range has run yet if the next instruction is its first.
            pass.whole = next == nullptr && tree_.map().range_at(address - 1) != range;
        }
        bool opens = pass.tally != ranges_.top().tally;
        if (frame.has(Frame::OpensRange)) {
            if (old.back().tally != ranges_[0].tally && !std::ranges::binary_search(retired, old.back().tally)) {
                pass = old.back();
                opens = true;
            }
            old.pop_back();
        }
        frame.flags = (frame.flags & ~Frame::OpensRange) | Frame::ReturnsElsewhere | Frame::Uneven |
                      (opens ? Frame::OpensRange : 0);
        if (opens) {
            frame.flags &= ~Frame::SharesRange;
            ranges_.top().nested -= pass.lengths(now).inclusive;
            ranges_.open(*pass.tally, now) = pass;
        }
    }
}

void OpenPasses::skip(Cycles since, Moment by) {
    frames_.postpone(since, by);
    for (PassStack<Pass>* stack : {&modules_, &ranges_, &run_}) {
        stack->postpone(since, by);
    }
    away_ += by.away;
    if (paused_at_ != never) {
        paused_at_ += by.cycle;
    }
}

} // namespace everycycle::analyzer
