#include "machine/scheduler.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

Event::Event(Scheduler& scheduler, std::function<void(Cycles)> action, Effect effect)
    : scheduler_(scheduler), action_(std::move(action)), effect_(effect) {}

Event::~Event() { cancel(); }

void Event::schedule_at(Cycles due) {
    cancel();
    if (due == never) {
        return;
    }
    due_ = due;
    auto& queue = scheduler_.queue_;
    queue.insert(std::ranges::find_if(queue, [due](const Event* other) { return other->due_ <= due; }), this);
    scheduler_.deadline_ = std::min(scheduler_.deadline_, due);
}

void Event::cancel() {
    if (std::exchange(due_, never) != never) {
        std::erase(scheduler_.queue_, this);
    }
}

bool Scheduler::has_lasting_event() const {
    return std::ranges::any_of(queue_, [](const Event* event) { return event->effect_ == Event::Effect::Lasting; });
}

void Scheduler::arm(Cycles limit) { deadline_ = std::min(limit, next_event()); }

void Scheduler::run_due() {
    while (next_event() <= now_) {
        Event& event = *queue_.back();
        queue_.pop_back();
        running_due_ = std::exchange(event.due_, never);
        event.action_(running_due_);
    }
    running_due_ = never;
}

} // namespace everycycle::sim
