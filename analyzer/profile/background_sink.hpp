#pragma once

#include "machine/trace.hpp"

#include <array>
#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>

namespace everycycle::analyzer {

/// Hands batches, in order, to a consumer on a second thread. The thread starts only when a run proves long.
class BackgroundSink : public sim::TraceSink {
public:
    using Consumer = std::function<void(std::span<const sim::TraceEvent>)>;

    explicit BackgroundSink(Consumer consumer) : consumer_(std::move(consumer)) {}
    ~BackgroundSink() override;

    std::size_t consume(std::span<const sim::TraceEvent> batch) override;
    /// Has the consumer's thread run `task` once it has finished all that came before.
    void then(std::function<void()> task);
    /// Returns when the consumer has finished all that came before, and throws what it threw. It then rests until the
    /// next `consume`.
    void drain();

    /// Called on the giver's thread, which may use `then`.
    std::function<void()> before_batch = [] {};

private:
    struct Batch {
        std::span<const sim::TraceEvent> events;
        std::vector<std::function<void()>> tasks;
    };

    [[nodiscard]] std::size_t waiting() const { return given_ - done_; }
    void work();
    void attempt(const std::function<void()>& action);

    Consumer consumer_;
    std::uint64_t events_seen_ = 0;

    std::mutex mutex_;
    std::condition_variable has_work_;
    std::condition_variable has_room_;
    std::array<Batch, sim::Trace::most_held> ring_;
    std::uint64_t given_ = 0;
    std::uint64_t done_ = 0;
    /// While the giver sleeps: it wants waking when no more than this many batches wait.
    std::optional<std::size_t> wake_giver_at_;
    bool closing_ = false;
    std::exception_ptr failure_;
    std::thread worker_;
};

} // namespace everycycle::analyzer
