#pragma once

#include "pages/timeline_picture.hpp"
#include "workspace.hpp"

#include <QTimer>
#include <QWidget>

namespace everycycle::gui {

/// The timeline under the mouse: the wheel zooms, the right button pans, and a drag restricts the other pages to a
/// span. What the recorded slices are too coarse for, it gets by a replay.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    explicit TimelineView(Workspace& workspace);

    void refresh();
    void forget();
    /// Empty: the whole run, as it grows.
    void zoom_to(std::optional<analyzer::CycleSpan> span);

    /// Null while there is nothing to show.
    [[nodiscard]] const TimelinePicture* picture() const { return picture_ ? &*picture_ : nullptr; }
    [[nodiscard]] bool awaits_detail() const { return detail_timer_.isActive() || replayer_.busy(); }

signals:
    /// What is under the cursor or, without one, what is on show.
    void remarked(const QString& text);

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    [[nodiscard]] analyzer::CycleSpan whole() const;
    /// The nearest span of that length within the run.
    [[nodiscard]] analyzer::CycleSpan fitted(double start, double length) const;
    [[nodiscard]] bool serves(const analyzer::Run& run, analyzer::CycleSpan view) const;
    void fetch_detail();
    [[nodiscard]] const analyzer::CallBox* call_at(QPoint point) const;
    [[nodiscard]] std::optional<analyzer::CycleSpan> dragged_span() const;
    [[nodiscard]] QString remark() const;

    Workspace* workspace_;
    std::optional<analyzer::CycleSpan> zoom_;
    std::optional<TimelinePicture> picture_;
    std::optional<QPoint> pointer_;
    /// Where the left button went down, while it is down.
    std::optional<int> drag_start_;
    Replayer replayer_;
    QTimer detail_timer_;
    RunPtr detail_;
    /// What was last asked for, so that a replay that cannot serve the view is not repeated.
    std::optional<std::pair<analyzer::CycleSpan, std::vector<analyzer::Watch>>> asked_;
    QString replay_error_;
};

} // namespace everycycle::gui
