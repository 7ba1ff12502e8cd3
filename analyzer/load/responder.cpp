#include "load/responder.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::analyzer {

Picoseconds ClockSetting::time_at(Cycles moment) const {
    __extension__ using Wide = __int128;
    const Wide later = time.count() + (Wide{moment} - cycle) * std::pico::den / rate.value;
    return Picoseconds{static_cast<std::int64_t>(std::min<Wide>(later, Picoseconds::max().count()))};
}

std::uint32_t Responder::serve(const Stimulus& stimulus) {
    sources_.push_back({&stimulus});
    return static_cast<std::uint32_t>(sources_.size() - 1);
}

void Responder::take(Cycles before) {
    for (; !posted_.empty() && posted_.front().cycle < before; posted_.pop_front()) {
        sources_[posted_.front().source].raises |= posted_.front().raised();
        if (waiting_.size() + undecided_.size() < most_open) {
            undecided_.push_back(posted_.front());
        } else {
            lose(posted_.front());
        }
    }
    const Cycles needed = !waiting_.empty()     ? waiting_.front().cycle
                          : !undecided_.empty() ? undecided_.front().cycle
                                                : before;
    while (clocks_.size() > 1 && clocks_[1].cycle < needed) {
        clocks_.pop_front();
    }
}

Picoseconds Responder::time_at(Cycles cycle) const {
    const auto after = std::ranges::upper_bound(clocks_.begin() + 1, clocks_.end(), cycle, {}, &ClockSetting::cycle);
    return std::prev(after)->time_at(cycle);
}

void Responder::lose(const Request& request) { sources_[request.source].counts.lost += request.counts ? 1 : 0; }

/// There is one place for a level or a value, and what stands there is the newest. A variable that is given the same
/// value again is rather a flag, and so is a pin that raises an interrupt.
bool Responder::Source::overwrites() const {
    using enum Stimulus::Kind;
    const Stimulus::Kind kind = stimulus->kind;
    const bool is_pin = kind == RisingEdge || kind == FallingEdge || kind == BothEdges;
    return stimulus->queue == 1U &&
           (kind == Adc || (kind == Assignment && stimulus->values.size() > 1) || (is_pin && !raises));
}

void Responder::displace_by(const Request& request) {
    Source& source = sources_[request.source];
    // Each raised one has displaced those before it, so the search ends at the next that stays.
    bool displaces_raised = request.raising == Raising::RaisedAgain;
    for (auto earlier = waiting_.end(); source.waiting != 0 && earlier != waiting_.begin();) {
        if ((--earlier)->source != request.source) {
            continue;
        }
        if (earlier->raised() && !std::exchange(displaces_raised, false)) {
            break;
        }
        lose(*earlier);
        --source.waiting;
        earlier = waiting_.erase(earlier);
    }
}

void Responder::admit(Cycles before, bool is_serving) {
    for (; !undecided_.empty() && undecided_.front().cycle < before; undecided_.pop_front()) {
        const Request& request = undecided_.front();
        Source& source = sources_[request.source];
        if (request.raised() || source.overwrites()) {
            displace_by(request);
        }
        const bool behind_another = is_serving || !waiting_.empty();
        if (behind_another && source.stimulus->queue && source.waiting >= *source.stimulus->queue) {
            lose(request);
        } else {
            ++source.waiting;
            waiting_.push_back({request, behind_another});
        }
    }
}

void Responder::on_pass(CycleSpan pass) {
    take(pass.end);
    admit(pass.start + 1, false);
    // One that has never ended without a request is taken to wait for them.
    const auto is_noticed = [this](const Request& request) { return !went_unnoticed(request); };
    const bool needs_one = waiting_.empty() || (went_unnoticed(waiting_.front()) && (has_waited_ || last_end_ == 0));
    if (const auto next = std::ranges::find_if(undecided_, is_noticed);
        needs_one && next != undecided_.end() && sources_[next->source].stimulus->waits.value_or(!has_passed_idly_)) {
        has_waited_ = true;
        admit(next->cycle + 1, false);
    }
    if (waiting_.empty()) {
        has_passed_idly_ = true;
        ++unpaired_passes_;
        return;
    }
    const Waiting request = waiting_.front();
    waiting_.pop_front();
    --sources_[request.source].waiting;
    if (request.counts) {
        answer(request, pass);
    }
    admit(pass.end, true);
    last_end_ = pass.end;
}

void Responder::answer(const Waiting& request, CycleSpan pass) {
    Source& source = sources_[request.source];
    const auto since_request = [&](Cycles cycle) {
        return cycle < request.cycle ? request.time : std::max(time_at(cycle), request.time);
    };
    const Picoseconds end = since_request(pass.end);
    const Picoseconds taken = end - request.time;
    ++source.counts.answered;
    source.counts.waited += request.behind_another ? 1 : 0;
    source.counts.missed += taken > source.stimulus->deadline.value_or(taken) ? 1 : 0;
    // Passes in several tasks may overlap.
    source.counts.busy += end - since_request(std::max(pass.start, last_end_));
    source.total_wait += since_request(pass.start) - request.time;
    source.times.add(taken);
    source.last_answer = end;
}

void Responder::on_drop(std::uint32_t source, CycleSpan pass) {
    take(pass.end);
    const auto drop_newest = [&](auto& requests) {
        const auto newest = std::find_if(requests.rbegin(), requests.rend(), [&](const Request& each) {
            return each.source == source && each.cycle <= pass.start;
        });
        if (newest == requests.rend()) {
            return false;
        }
        lose(*newest);
        requests.erase(std::prev(newest.base()));
        return true;
    };
    if (!drop_newest(undecided_) && drop_newest(waiting_)) {
        --sources_[source].waiting;
    }
}

void Responder::fill(std::uint32_t source, Picoseconds now, StimulusFigures& figures) const {
    const Source& each = sources_[source];
    figures.answered = each.counts.answered;
    figures.lost += each.counts.lost;
    figures.waited = each.counts.waited;
    figures.missed = each.counts.missed;
    figures.unpaired_passes = unpaired_passes_;
    figures.min = each.times.min();
    figures.mean = each.times.mean();
    figures.p99 = each.times.percentile(99);
    figures.max = each.times.max();
    figures.mean_wait = each.total_wait / std::max<std::uint64_t>(figures.answered, 1);
    figures.busy = each.counts.busy;

    // One of those that are open may be in its pass.
    std::uint64_t room = each.stimulus->queue ? std::uint64_t{*each.stimulus->queue} + 1 : never;
    const auto note_open = [&](const Request& request) {
        if (request.source != source) {
            return;
        }
        const Picoseconds age = now - request.time;
        const bool is_kept = room != 0 && !went_unnoticed(request);
        if (request.counts && !is_kept) {
            ++figures.lost;
        } else if (request.counts) {
            figures.missed += age > each.stimulus->deadline.value_or(age) ? 1 : 0;
            figures.longest_open = std::max<Seconds>(figures.longest_open, age);
        }
        room -= is_kept ? 1 : 0;
    };
    if (each.overwrites()) {
        std::ranges::for_each(undecided_.rbegin(), undecided_.rend(), note_open);
        std::ranges::for_each(waiting_.rbegin(), waiting_.rend(), note_open);
    } else {
        std::ranges::for_each(waiting_, note_open);
        std::ranges::for_each(undecided_, note_open);
    }
}

void Responder::reset_figures() {
    for (Source& source : sources_) {
        source = {source.stimulus, source.waiting, source.raises};
    }
    const auto leave_out = [](Request& request) { request.counts = false; };
    std::ranges::for_each(posted_, leave_out);
    std::ranges::for_each(undecided_, leave_out);
    std::ranges::for_each(waiting_, leave_out);
    unpaired_passes_ = 0;
}

void Responder::forget_requests() {
    const auto give_up = [this](auto& requests) {
        std::ranges::for_each(requests, [this](const Request& request) { lose(request); });
        requests.clear();
    };
    give_up(posted_);
    give_up(undecided_);
    give_up(waiting_);
    for (Source& source : sources_) {
        source.waiting = 0;
    }
}

} // namespace everycycle::analyzer
