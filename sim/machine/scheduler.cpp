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
    queue.push_back(this);
    for (auto place = queue.rbegin(); place + 1 != queue.rend() && place[1]->due_ <= due; ++place) {
        std::iter_swap(place, place + 1);
    }
    scheduler_.next_event_ = std::min(scheduler_.next_event_, due);
    scheduler_.deadline_ = std::min(scheduler_.deadline_, due);
}

void Event::cancel() {
    if (std::exchange(due_, never) != never) {
        std::erase(scheduler_.queue_, this);
        scheduler_.note_next_event();
    }
}

bool Scheduler::has_lasting_event() const {
    return std::ranges::any_of(queue_, [](const Event* event) { return event->effect_ == Event::Effect::Lasting; });
}

void Scheduler::run_events() {
    while (next_event_ <= now_) {
        Event& event = *queue_.back();
        queue_.pop_back();
        note_next_event();
        running_due_ = std::exchange(event.due_, never);
        event.action_(running_due_);
    }
    running_due_ = never;
}

} // namespace everycycle::sim
