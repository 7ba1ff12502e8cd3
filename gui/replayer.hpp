#pragma once

#include "run.hpp"

#include <QObject>

#include <thread>

namespace everycycle::gui {

using RunPtr = std::shared_ptr<const analyzer::Run>;

/// Measures a span of a run by running it again, on a thread of its own. A new request replaces the one under way.
class Replayer : public QObject {
    Q_OBJECT

public:
    void measure(RunPtr run, analyzer::CycleSpan span, analyzer::TimelineOptions timeline);
    void cancel();
    [[nodiscard]] bool busy() const { return busy_; }

signals:
    void measured(const RunPtr& part);
    void failed(const QString& message);

private:
    /// Tells the answer to the latest request from one that was on its way already.
    unsigned request_ = 0;
    bool busy_ = false;
    std::jthread thread_;
};

} // namespace everycycle::gui
