#pragma once

#include "profile/call_tree.hpp"
#include "profile/pass_stack.hpp"

#include <algorithm>

namespace everycycle::analyzer {

/// A pass of a function.
struct Frame : Pass {
    enum Flag : std::uint8_t {
        /// Entered without a call instruction, so its return ends the frame beneath too.
        Tail = 1,
        /// A call to a label inside the calling function. It is no pass of its own.
        Inner = 2,
        OpensModule = 4,
        OpensRange = 8,
        /// Its return address may lie in another function or range than its call.
        ReturnsElsewhere = 16,
        /// The passes that it holds are not all whole, or did not all begin with it.
        Uneven = 32,
        /// A tail call that has not left the range in which it was made. Leaving ends the pass of the frame beneath.
        SharesRange = 64,
        /// The tree's watcher is told of its end.
        Watched = 128,
    };

    std::uint8_t flags = 0;
    Address link = no_link;
    Path* path = nullptr;
    /// At its first instruction.
    StackDepth depth = 0;

    [[nodiscard]] bool has(Flag flag) const { return (flags & flag) != 0; }
    void watch() { flags |= Watched; }
    void unwatch() { flags &= ~Watched; }
};

/// The passes that are open in one context, and the clock that they run by. It keeps the books, and leaves it to
/// `CallStack` to say what is a call and what a return.
class OpenPasses {
public:
    OpenPasses(CallTree& tree, Context context);

    [[nodiscard]] const PassStack<Frame>& frames() const { return frames_; }
    [[nodiscard]] Frame& top() const { return frames_.top(); }
    /// The frame beneath the top. Entry 0, if there is no other.
    [[nodiscard]] Frame& caller() const { return *(&frames_.top() - 1); }
    [[nodiscard]] const Tally* range() const { return ranges_.top().tally; }

    /// The context stops and goes on running.
    void pause(Cycles cycle) { paused_at_ = cycle; }
    void resume(Cycles cycle);
    [[nodiscard]] Moment moment(Cycles cycle) const { return {cycle, away_ + (cycle - std::min(paused_at_, cycle))}; }

    /// A run lasts from being switched to, or entered, until being left. Interrupts do not end it.
    void begin_run(Cycles cycle, Weight weight);
    void end_run(Cycles cycle, Weight weight) { run_.close(moment(cycle), weight); }
    [[nodiscard]] std::uint64_t runs_begun() const { return runs_begun_; }
    [[nodiscard]] Tally& runs() { return runs_; }

    // Passes begin and end only while the context runs.
    [[gnu::always_inline]] void push(const Transfer& call, Address link, StackDepth depth, std::uint8_t flags,
                                     Cycles cycle, Weight weight) {
        Path& path = *call.callee;
        Frame& frame = frames_.open(*call.function_tally, running_moment(cycle));
        frame.flags = flags;
        frame.link = link;
        frame.path = &path;
        frame.depth = depth;
        tree_.enter(path, depth, weight.times);
        if ((flags & Frame::OpensModule) != 0) {
            modules_.open(*path.module_tally, running_moment(cycle));
        }
        if ((flags & Frame::OpensRange) != 0) {
            ranges_.open(*call.range_tally, running_moment(cycle));
        }
    }

    /// Returns whether the frame was a tail call.
    [[gnu::always_inline]] bool pop(Cycles cycle) {
        const Frame& frame = top();
        const std::uint8_t flags = frame.flags;
        if (frame.start.away != away_ || (flags & (Frame::Uneven | Frame::Watched)) != 0) [[unlikely]] {
            pop_any(cycle, {});
            return (flags & Frame::Tail) != 0;
        }
        const Cycles start = frame.start.cycle;
        const Cycles inclusive = cycle - start;
        frame.path->self += frames_.close_undisturbed(start, inclusive);
        if (flags == 0) [[likely]] {
            return false;
        }
        if ((flags & Frame::OpensModule) != 0) {
            modules_.close_undisturbed(start, inclusive);
        }
        if ((flags & Frame::OpensRange) != 0) {
            ranges_.close_undisturbed(start, inclusive);
        }
        return (flags & Frame::Tail) != 0;
    }

    /// As `push` and `pop` with nothing in between.
    [[gnu::always_inline]] void count_leaf(const Transfer& call, StackDepth depth, Cycles start, Cycles length) {
        Path& path = *call.callee;
        tree_.enter(path, depth, 1);
        path.self += length;
        frames_.count_leaf(*call.function_tally, start, length);
        if ((call.flags & Frame::OpensModule) != 0) {
            modules_.count_leaf(*path.module_tally, start, length);
        }
        if ((call.flags & Frame::OpensRange) != 0) {
            ranges_.count_leaf(*call.range_tally, start, length);
        }
    }

    /// As `pop`, for any frame. It keeps the log too.
    void pop_any(Cycles cycle, Weight weight, bool unwound = false);
    /// Pops the frames above `frame`.
    void unwind(std::size_t frame, Cycles cycle, Weight weight);
    void push_inner(Address link, StackDepth depth, Cycles cycle);
    /// Ends the tail calls above `frame` while control stays in its range, whose pass goes on in that frame.
    void fold_within_range(std::size_t frame, Cycles cycle, Weight weight);
    /// Ends the pass of a range that the top frame holds, if any.
    void close_range(Cycles cycle, Weight weight);
    /// The top frame's function is entered anew, in place. Its range is left as it is.
    void renew(bool from_other_module, Cycles cycle, Weight weight);
    /// Control has moved within the top frame.
    void move_to(Tally& range, Cycles cycle, Weight weight);
    /// The frames are on no stack any more.
    void forget_depths();
    /// Ends every pass and the run, as they never will end by themselves.
    void abandon(Cycles cycle);

    /// Tells the tallies.
    void note_open(Cycles cycle) const;
    /// By the index of each path.
    void add_open_self(Cycles cycle, std::span<Cycles> path_self) const;
    [[nodiscard]] CallBox box_of(std::size_t frame, Cycles cycle) const;
    /// The passes began before, or elsewhere: they add to the totals only, from now on.
    void disown(Cycles cycle, bool keep_new = false);
    /// After the paths and tallies were cleared. With `keep_new`, the passes that begin at this very cycle stay whole.
    void restart(Cycles cycle, bool keep_new);
    /// After the ranges have changed. `retired` are the tallies of those that were killed, in order.
    void redraw_ranges(Cycles cycle, std::optional<Address> pc, std::span<const Tally* const> retired);
    /// Moves on by whole passes of a loop, which have been booked by weight. `since` is that of the `Weight`.
    void skip(Cycles since, Moment by);

private:
    [[nodiscard]] Moment running_moment(Cycles cycle) const { return {cycle, away_}; }
    void log_top(Cycles cycle) const;
    void tell_watcher(Cycles cycle, bool unwound);
    void leave_range(Cycles cycle, Weight weight);

    PassStack<Frame> frames_;
    Cycles away_ = 0;
    Cycles paused_at_ = never;
    PassStack<Pass> modules_;
    /// The top is the range of the present instruction. Code outside all ranges has a tally too, which is not shown.
    PassStack<Pass> ranges_;
    PassStack<Pass> run_;
    Tally runs_;
    std::uint64_t runs_begun_ = 0;
    CallTree& tree_;
};

} // namespace everycycle::analyzer
