#include "replayer.hpp"

#include "session.hpp"
#include "widgets/text.hpp"

namespace everycycle::gui {
namespace {

RunPtr replay_span(const analyzer::Run& run, analyzer::CycleSpan span, const analyzer::TimelineOptions& timeline,
                   const std::stop_token& cancelled) {
    analyzer::Session again(run);
    again.on_progress([&] {
        if (cancelled.stop_requested()) {
            again.interrupt();
        }
    });
    again.measure(span, timeline);
    return cancelled.stop_requested() ? nullptr : std::make_shared<analyzer::Run>(again.snapshot());
}

} // namespace

void Replayer::measure(RunPtr run, analyzer::CycleSpan span, analyzer::TimelineOptions timeline) {
    cancel();
    busy_ = true;
    // The new thread waits for the old one, so that the window need not.
    thread_ = std::jthread([this, span, request = request_, run = std::move(run), timeline = std::move(timeline),
                            earlier = std::move(thread_)](const std::stop_token& cancelled) mutable {
        earlier = {};
        RunPtr part;
        QString error;
        try {
            part = cancelled.stop_requested() ? nullptr : replay_span(*run, span, timeline, cancelled);
        } catch (const std::exception& problem) {
            error = qt(problem.what());
        }
        QMetaObject::invokeMethod(this, [this, request, part, error] {
            if (request == request_) {
                busy_ = false;
                emit part ? measured(part) : failed(error);
            }
        });
    });
}

void Replayer::cancel() {
    ++request_;
    busy_ = false;
    thread_.request_stop();
}

} // namespace everycycle::gui
