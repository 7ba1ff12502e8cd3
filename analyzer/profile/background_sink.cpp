#include "profile/background_sink.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr std::size_t ring_size = sim::Trace::most_held;
/// Waking a thread costs about as much as consuming a thousand events, so each side is woken for several batches.
constexpr std::size_t batches_for_waking = 8;
constexpr std::size_t small_batch = 1000;
constexpr std::uint64_t events_before_thread = 40'000;

} // namespace

BackgroundSink::~BackgroundSink() {
    if (worker_.joinable()) {
        {
            const std::lock_guard lock{mutex_};
            closing_ = true;
        }
        has_work_.notify_one();
        worker_.join();
    }
}

std::size_t BackgroundSink::consume(std::span<const sim::TraceEvent> batch) {
    const std::size_t count = batch.size();
    before_batch();
    events_seen_ += count;
    if (!worker_.joinable() && count > small_batch && events_seen_ > events_before_thread) {
        worker_ = std::thread{&BackgroundSink::work, this};
    }
    std::unique_lock lock{mutex_};
    if (waiting() == 0 && (!worker_.joinable() || count <= small_batch)) {
        consumer_(batch);
        return 0;
    }
    if (waiting() == ring_size) {
        wake_giver_at_ = ring_size - batches_for_waking;
        has_room_.wait(lock, [&] { return !wake_giver_at_; });
    }
    ring_[given_++ % ring_size].events = batch;
    const std::size_t held = waiting();
    if (held == batches_for_waking) {
        lock.unlock();
        has_work_.notify_one();
    }
    return held;
}

void BackgroundSink::then(std::function<void()> task) {
    const std::lock_guard lock{mutex_};
    if (waiting() == 0) {
        task();
    } else {
        ring_[(given_ - 1) % ring_size].tasks.push_back(std::move(task));
    }
}

void BackgroundSink::drain() {
    std::unique_lock lock{mutex_};
    if (waiting() > 0) {
        wake_giver_at_ = 0;
        has_work_.notify_one();
        has_room_.wait(lock, [&] { return !wake_giver_at_; });
    }
    if (failure_) {
        std::rethrow_exception(failure_);
    }
}

void BackgroundSink::attempt(const std::function<void()>& action) {
    try {
        if (!failure_) {
            action();
        }
    } catch (...) {
        failure_ = std::current_exception();
    }
}

void BackgroundSink::work() {
    std::unique_lock lock{mutex_};
    while (true) {
        has_work_.wait(lock, [&] { return closing_ || waiting() > 0; });
        if (closing_) {
            return;
        }
        Batch& batch = ring_[done_ % ring_size];
        lock.unlock();
        attempt([&] { consumer_(batch.events); });
        lock.lock();
        while (!batch.tasks.empty()) {
            const std::vector tasks = std::exchange(batch.tasks, {});
            lock.unlock();
            std::ranges::for_each(tasks, [this](const auto& task) { attempt(task); });
            lock.lock();
        }
        ++done_;
        if (wake_giver_at_ && waiting() <= *wake_giver_at_) {
            wake_giver_at_.reset();
            has_room_.notify_one();
        }
    }
}

} // namespace everycycle::analyzer
