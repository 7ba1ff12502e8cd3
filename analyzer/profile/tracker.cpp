#include "profile/tracker.hpp"

#include "machine/sample.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::analyzer {

using sim::TraceEvent;
using sim::TraceKind;

namespace {

void add_pass(Figures& figures, Cycles cycles, Seconds time) {
    merge(figures, {cycles, time, 1, cycles, cycles, cycles});
}

} // namespace

Tracker::Tracker(const Program& program, StackLayout layout, Cycles cycle, Position start, Hertz rate)
    : tree_(program), layout_(layout), rate_(rate), origin_(cycle) {
    tasks_.push_back(std::make_unique<Activity>(tree_, Context{}, layout_, weight_));
    restart(cycle, start);
}

void Tracker::consume(std::span<const TraceEvent> events) {
    const TraceEvent* const end = events.data() + events.size();
    for (const TraceEvent* event = events.data(); event != end; ++event) {
        if (!running().stack_load && tree_.log == nullptr) {
            event = running().stack.follow(event, end);
            if (event == end) {
                return;
            }
        }
        if (event->kind == TraceKind::Repeat) {
            repeat(*event, events.first(event - events.data()).last(event->number));
        } else if (event->kind >= TraceKind::Value) {
            event = tree_.watcher != nullptr ? tree_.watcher->observe(event, end, running().stack.passes())
                                             : event + sim::places_of(event->kind) - 1;
        } else {
            handle(*event);
            note_in_log(event->cycle);
        }
    }
}

void Tracker::handle(const TraceEvent& event) {
    switch (event.kind) {
    case TraceKind::Call:
    case TraceKind::Return:
    case TraceKind::Jump:
    case TraceKind::FallThrough:
    case TraceKind::Relocate: transfer(event); break;
    case TraceKind::StackLoad:
        last_loaded_sp_ = event.sp;
        if (!running().stack_load || event.number >= running().stack_load->number) {
            running().stack_load = event;
        }
        break;
    case TraceKind::ExceptionEntry: enter_exception(event); break;
    case TraceKind::ExceptionLatency: note_latency(event); break;
    case TraceKind::ExceptionExit: leave_exception(event); break;
    case TraceKind::Sleep:
        running().stack.passes().pause(event.cycle);
        sleep_.open(sleep_tally_, {event.cycle});
        break;
    case TraceKind::Wake: wake(event.cycle); break;
    case TraceKind::Mask: masked_ = masked_.value_or(MaskedStretch{event.cycle, event.link}); break;
    case TraceKind::Unmask:
        longest_masked_ = longest_masked(event.cycle);
        masked_.reset();
        break;
    case TraceKind::ClockChange: change_clock(event); break;
    case TraceKind::Reset: restart(event.cycle, {event.to, event.sp}); break;
    case TraceKind::Repeat:
    case TraceKind::Value:
    case TraceKind::BriefMark:
    case TraceKind::Mark:
    case TraceKind::Counted: break;
    }
}

void Tracker::transfer(const TraceEvent& event) {
    Activity& activity = running();
    std::optional<TraceEvent> load = std::exchange(activity.stack_load, std::nullopt);
    if (!load && activity.stack.passes().top().path->moves_stacks) {
        load.emplace();
    }
    if (event.kind == TraceKind::Return) {
        if (nest_.size() == 1) {
            return_in_thread(event, load);
        } else {
            return_in_handler(event, load.has_value());
        }
        return;
    }
    if (load && load->number != 0) {
        take_up_stack(*load, event.cycle);
    } else if (load && event.kind != TraceKind::Call) {
        // In the midst of a task switch the stack pointer says nothing about these frames.
        activity.stack_load = load;
        activity.stack.go_to(event.cycle, event.to, activity.stack.passes().top().depth, false);
        return;
    }
    CallStack& stack = running().stack;
    if (event.kind == TraceKind::Call) {
        stack.call(event.cycle, event.to, event.link, stack.depth_of(event.sp));
    } else {
        stack.go_to(event.cycle, event.to, stack.depth_of(event.sp), false);
    }
}

/// Replays the pass until the frames go round in step with it, and then once more with the weight of all the rest.
/// A log of calls takes every round, until it is full, and so does a watcher of frames that end in it.
void Tracker::repeat(const TraceEvent& event, std::span<const TraceEvent> pass) {
    constexpr std::uint64_t replays_to_settle = 2;
    const Cycles period = event.to;
    const auto replay = [&](std::uint64_t round) {
        for (TraceEvent each : pass) {
            each.cycle += round * period;
            transfer(each);
            note_in_log(each.cycle);
        }
    };
    if (pass.empty()) {
        return;
    }
    const std::uint64_t switches_before = task_switches_;
    std::uint64_t plain = 0;
    for (bool is_watched = false;
         plain < event.link && (plain < replays_to_settle || tree_.log != nullptr || is_watched);) {
        const std::uint64_t watched_ends = tree_.watched_ends;
        replay(++plain);
        is_watched = tree_.watched_ends != watched_ends;
    }
    if (plain == event.link) {
        return;
    }

    const Cycles before = pass.back().cycle + plain * period;
    std::vector<std::pair<OpenPasses*, Cycles>> away_before;
    const auto take_part = [&](Activity& activity) {
        away_before.emplace_back(&activity.stack.passes(), activity.stack.passes().moment(before).away);
    };
    if (task_switches_ == switches_before) {
        take_part(running());
    } else {
        std::ranges::for_each(tasks_, [&](const auto& task) { take_part(*task); });
    }
    weight_ = {event.link - plain, pass.front().cycle + plain * period};
    replay(plain + 1);
    const std::uint64_t skipped = weight_.times - 1;
    for (const auto& [passes, away] : away_before) {
        passes->skip(weight_.since, {skipped * period, skipped * (passes->moment(before + period).away - away)});
    }
    weight_ = {};
}

void Tracker::enter_exception(const TraceEvent& event) {
    if (handlers_by_number_.size() <= event.number) {
        handlers_by_number_.resize(event.number + 1);
    }
    Activity*& handler = handlers_by_number_[event.number];
    if (handler == nullptr) {
        const Context context{Context::Kind::Interrupt, static_cast<std::uint32_t>(handlers_.size())};
        handler = handlers_.emplace_back(std::make_unique<Activity>(tree_, context, layout_, weight_)).get();
        handler->number = event.number;
    }
    // Only firmware that tampers with priorities or active flags has an exception pre-empt itself.
    while (!handler->stack.is_empty()) {
        end_handler(event.cycle);
    }
    running().interrupted_at = running().interrupted_at.value_or(Position{event.link, event.sp});
    running().stack.passes().pause(event.cycle);
    nest_.push_back(handler);
    handler->stack.passes().resume(event.cycle);

    const Seconds time = seconds(event.cycle);
    if (handler->entered_at != never) {
        add_pass(handler->period, event.cycle - handler->entered_at, time - handler->entered_at_time);
    }
    handler->released = false;
    handler->entered_at = event.cycle;
    handler->entered_at_time = time;
    handler->start = {event.to, event.sp};
    handler->stack.passes().begin_run(event.cycle, weight_);
    handler->stack.begin(event.cycle, handler->start);
}

void Tracker::note_latency(const TraceEvent& event) {
    if (nest_.size() < 2) {
        return;
    }
    Activity& handler = running();
    add_pass(handler.latency, event.link, to_seconds(event.link, rate_));

    Activity& interrupted = *nest_[nest_.size() - 2];
    const StackDepth stacked = interrupted.stack.depth_of(event.to);
    if (nest_.size() == 2) {
        stacked_bytes_ = stacked - interrupted.stack.depth_of(interrupted.interrupted_at->sp);
    }
    if (!interrupted.stack_load) {
        StackDepth& deepest = interrupted.stack.passes().top().path->recent.interrupted;
        deepest = std::max(deepest, stacked);
    }

    StackDepth depth = interrupted.stack_load ? 0 : stacked;
    if (event.sp != event.to) {
        // Handlers have the stack of reset, where the start-up code may have left frames, or else one of their own.
        constexpr StackDepth room_for_a_frame = 256;
        const CallStack& first = tasks_.front()->stack;
        depth = first.depth_of(event.sp);
        depth = depth < 0 || depth > first.passes().top().depth + room_for_a_frame ? 0 : depth;
    }
    handler.stack.set_depth(event.sp, depth);
    Frame& frame = handler.stack.passes().top();
    frame.depth = depth;
    tree_.enter(*frame.path, depth, 0);
}

void Tracker::leave_exception(const TraceEvent& event) {
    CallStack& stack = running().stack;
    const std::optional<TraceEvent> load = std::exchange(running().stack_load, std::nullopt);
    const StackDepth depth = stack.depth_of(event.sp);
    if (nest_.size() == 1) {
        return_in_thread(event, load);
    } else if (event.to == stack.passes().top().link && depth + layout_.call_bytes == stack.passes().top().depth) {
        running().released = true;
        stack.go_to(event.cycle, event.to, depth, true);
    } else {
        leave_handler(event, load.has_value());
    }
}

void Tracker::return_in_handler(const TraceEvent& event, bool stack_loaded) {
    CallStack& stack = running().stack;
    const StackDepth depth = stack.depth_of(event.sp);
    if (running().released && (stack_loaded || depth < stack.passes().frames()[1].depth) &&
        stack.match(event.to, depth).fit != CallStack::Fit::Exact) {
        leave_handler({event.cycle, event.to, 0, event.sp}, stack_loaded);
    } else {
        stack.go_to(event.cycle, event.to, depth, true);
    }
}

void Tracker::leave_handler(const TraceEvent& event, bool stack_loaded) {
    end_handler(event.cycle);
    Activity& resumed = running();
    const Position interrupted = *std::exchange(resumed.interrupted_at, std::nullopt);
    if (interrupted == Position{event.to, event.sp}) {
        return;
    }
    if (nest_.size() == 1) {
        resume_thread(event, interrupted, stack_loaded);
    } else {
        resumed.stack.go_to(event.cycle, event.to, resumed.stack.depth_of(event.sp), false);
    }
}

void Tracker::end_handler(Cycles cycle) {
    running().stack.end(cycle);
    running().stack.passes().pause(cycle);
    running().stack_load.reset();
    running().interrupted_at.reset();
    nest_.pop_back();
    running().stack.passes().resume(cycle);
}

void Tracker::wake(Cycles cycle) {
    if (!is_asleep()) {
        return;
    }
    const Cycles slept = sleep_.close({cycle}, {});
    // A masked interrupt ends the sleep at once, so sleep delays nothing.
    if (masked_) {
        masked_->cycles += slept;
    }
    running().stack.passes().resume(cycle);
}

std::optional<MaskedStretch> Tracker::longest_masked(Cycles cycle) const {
    if (masked_) {
        const Cycles length = (is_asleep() ? sleep_.top().start.cycle : cycle) - masked_->cycles;
        if (!longest_masked_ || length > longest_masked_->cycles) {
            return MaskedStretch{length, masked_->address};
        }
    }
    return longest_masked_;
}

void Tracker::change_clock(const TraceEvent& event) {
    if (tree_.watcher != nullptr) {
        tree_.watcher->change_clock(event.cycle, rate_, {event.link});
    }
    note_open(event.cycle);
    for (auto& [key, tally] : tree_.tallies()) {
        tally.settle(rate_);
    }
    each_activity([&](Activity& activity) { activity.stack.passes().runs().settle(rate_); });
    sleep_tally_.settle(rate_);
    clock_.settle(cycles(event.cycle), rate_);
    rate_ = {event.link};
}

void Tracker::restart(Cycles cycle, Position start) {
    Activity& first = *tasks_.front();
    if (std::exchange(restarted_at_, cycle) == cycle && first.start == start) {
        return;
    }
    wake(cycle);
    longest_masked_ = longest_masked(cycle);
    masked_.reset();
    each_activity([&](Activity& activity) {
        activity.stack.passes().abandon(cycle);
        activity.stack.passes().resume(cycle);
        activity.interrupted_at.reset();
        activity.stack_load.reset();
        activity.entered_at = never;
    });
    nest_ = {&first};
    first.start = start;
    first.stack.passes().begin_run(cycle, weight_);
    first.stack.begin(cycle, start);
}

void Tracker::note_open(Cycles cycle) {
    for (auto& [key, tally] : tree_.tallies()) {
        tally.forget_open();
    }
    each_activity([&](Activity& activity) {
        activity.stack.passes().runs().forget_open();
        activity.stack.passes().note_open(cycle);
    });
    sleep_tally_.forget_open();
    // Whether sleep has begun at this very cycle depends on how the run ended.
    if (is_asleep() && sleep_.top().start.cycle < cycle) {
        sleep_.note_open({cycle});
    }
}

std::vector<Cycles> Tracker::path_self(Cycles cycle) {
    std::vector<Cycles> self(tree_.paths().size());
    std::ranges::transform(tree_.paths(), self.begin(), &Path::self);
    add_open_self(cycle, self);
    return self;
}

void Tracker::add_open_self(Cycles cycle, std::span<Cycles> by_path) const {
    each_activity([&](const Activity& activity) { activity.stack.passes().add_open_self(cycle, by_path); });
}

void Tracker::renew_recent_paths() {
    tree_.forget_recent_paths();
    each_activity([this](const Activity& activity) {
        for (const Frame& frame : activity.stack.passes().frames().passes()) {
            tree_.enter(*frame.path, frame.depth, 0);
        }
    });
}

void Tracker::reset_figures(Cycles cycle, bool keep_new) {
    for (auto& [key, tally] : tree_.tallies()) {
        tally.clear();
    }
    tree_.forget_recent_paths();
    for (Path& path : tree_.paths()) {
        path.calls = path.self = 0;
        path.earlier = {};
    }
    each_activity([&](Activity& activity) {
        activity.stack.passes().restart(cycle, keep_new);
        activity.entered_at = never;
        activity.period = activity.latency = {};
    });
    sleep_tally_.clear();
    sleep_.restart({cycle});
    longest_masked_.reset();
    if (masked_) {
        masked_->cycles = cycle;
    }
    origin_ = cycle;
    clock_ = {};
}

void Tracker::set_ranges(Cycles cycle, Address pc, std::vector<CodeMap::Span> ranges, std::span<const RangeId> killed) {
    const auto is_killed = [&](const auto& entry) {
        return entry.first.level == CallTree::Level::Range && std::ranges::binary_search(killed, entry.first.id);
    };
    std::vector<const Tally*> retired;
    for (const auto& entry : tree_.tallies()) {
        if (is_killed(entry)) {
            retired.push_back(&entry.second);
        }
    }
    std::ranges::sort(retired);
    tree_.set_ranges(std::move(ranges));
    each_activity([&](Activity& activity) {
        std::optional<Address> address;
        if (&activity == &running() || activity.interrupted_at) {
            address = &activity == &running() ? pc : activity.interrupted_at->pc;
        }
        activity.stack.passes().redraw_ranges(cycle, address, retired);
    });
    std::erase_if(tree_.tallies(), is_killed);
}

} // namespace everycycle::analyzer
