#include "pages/timeline_view.hpp"

#include "report/units.hpp"
#include "widgets/text.hpp"
#include "widgets/theme.hpp"

#include <QApplication>
#include <QMouseEvent>
#include <QPainter>

#include <cmath>

namespace everycycle::gui {
namespace {

using analyzer::CycleSpan;

constexpr double shortest_view = 32;
/// A view with fewer slices is worth a replay, unless they have the shortest period already.
constexpr Cycles fewest_slices = 64;
constexpr Cycles shortest_period = 8;
/// In a longer view, single calls are too small to see.
constexpr Cycles longest_view_of_calls = 2'000'000;

CycleSpan span_of(const analyzer::Timeline& timeline) {
    return timeline.slices.empty() ? CycleSpan{}
                                   : CycleSpan{timeline.slices.front().cycles.start, timeline.slices.back().cycles.end};
}

/// A replay starts and ends on instructions, so it may miss a few cycles at the ends.
bool covers(const analyzer::Timeline& timeline, CycleSpan view) {
    const CycleSpan span = span_of(timeline);
    return span.length() > 0 && span.start <= view.start + view.length() / 8 &&
           view.end <= span.end + view.length() / 8;
}

} // namespace

TimelineView::TimelineView(Workspace& workspace) : workspace_(&workspace) {
    using namespace std::chrono_literals;
    setObjectName("timeline");
    setMouseTracking(true);
    setContextMenuPolicy(Qt::PreventContextMenu);
    detail_timer_.setSingleShot(true);
    detail_timer_.setInterval(150ms);
    connect(&detail_timer_, &QTimer::timeout, this, &TimelineView::fetch_detail);
    connect(&replayer_, &Replayer::measured, this, [this](const RunPtr& part) {
        detail_ = part;
        refresh();
    });
    connect(&replayer_, &Replayer::failed, this, [this](const QString& error) {
        replay_error_ = error;
        emit remarked(remark());
    });
}

void TimelineView::forget() {
    replayer_.cancel();
    detail_timer_.stop();
    zoom_.reset();
    picture_.reset();
    detail_.reset();
    asked_.reset();
    replay_error_.clear();
}

void TimelineView::zoom_to(std::optional<CycleSpan> span) {
    zoom_ = span && span->length() < whole().length() ? span : std::nullopt;
    detail_timer_.stop();
    refresh();
}

CycleSpan TimelineView::whole() const { return span_of(workspace_->snapshot()->run.timeline); }

CycleSpan TimelineView::fitted(double start, double length) const {
    const CycleSpan run = whole();
    const Cycles cycles = std::min(static_cast<Cycles>(std::max(length, shortest_view)), run.length());
    const auto first = std::clamp(static_cast<Cycles>(std::max(start + 0.5, 0.0)), run.start, run.end - cycles);
    return {first, first + cycles};
}

bool TimelineView::serves(const analyzer::Run& run, CycleSpan view) const {
    const analyzer::Timeline& timeline = run.timeline;
    if (!covers(timeline, view) || timeline.watches != workspace_->timeline_options().watches) {
        return false;
    }
    const auto& first_values = timeline.slices[analyzer::slice_at(timeline.slices, view.start)].values;
    const bool watched =
        timeline.watches.empty() || (first_values.size() == timeline.watches.size() && first_values.back());
    const bool has_calls = run.calls && view.end <= run.calls->full_at.value_or(never);
    return watched && timeline.period <= std::max(view.length() / fewest_slices, shortest_period) &&
           (has_calls || view.length() > longest_view_of_calls);
}

void TimelineView::refresh() {
    picture_.reset();
    if (whole().length() > 0) {
        const RunPtr run(workspace_->snapshot(), &workspace_->snapshot()->run);
        const CycleSpan view =
            zoom_ ? fitted(static_cast<double>(zoom_->start), static_cast<double>(zoom_->length())) : whole();
        const bool recorded_will_do = serves(*run, view);
        const bool use_detail = !recorded_will_do && detail_ && covers(detail_->timeline, view);
        picture_.emplace(use_detail ? detail_ : run, view, workspace_->unit(), width(), fontMetrics());
        const bool still = zoom_ || !workspace_->running();
        const bool wanted = !recorded_will_do && !(use_detail && serves(*detail_, view)) &&
                            asked_ != std::pair{view, workspace_->timeline_options().watches};
        if (still && wanted && !detail_timer_.isActive()) {
            detail_timer_.start();
        }
    }
    setMinimumHeight(picture_ ? picture_->height() : 0);
    emit remarked(remark());
    update();
}

void TimelineView::fetch_detail() {
    if (!picture_) {
        return;
    }
    using Granularity = analyzer::TimelineOptions::Granularity;
    const CycleSpan view = picture_->view();
    const auto length = static_cast<double>(view.length());
    // Half a view on either side, for panning.
    const CycleSpan span = fitted(static_cast<double>(view.start) - length / 2, 2 * length);
    asked_ = {view, workspace_->timeline_options().watches};
    replay_error_.clear();
    replayer_.measure({workspace_->snapshot(), &workspace_->snapshot()->run}, span,
                      {view.length() <= longest_view_of_calls ? Granularity::Events : Granularity::Summaries,
                       std::max(span.length() / (analyzer::Timeline::slice_limit - 8) + 1, shortest_period),
                       asked_->second});
}

QString TimelineView::remark() const {
    if (!picture_) {
        return {};
    }
    const analyzer::Run& run = picture_->run();
    const Pace pace(run.profile);
    if (!pointer_) {
        const QString slices = "Slices of " + pace(run.timeline.period).worded(workspace_->unit()) +
                               (run.timeline.coarsened ? ", coarsened to bound memory. " : ". ");
        const QString full = run.calls && run.calls->full_at ? "The log of calls is full. " : "";
        return !replay_error_.isEmpty() ? replay_error_
               : awaits_detail()
                   ? "Replaying for more detail…"
                   : slices + full + "The wheel zooms, the right button pans, and a drag picks a span for all panels.";
    }
    const Cycles cycle = picture_->cycle_at(pointer_->x());
    QStringList parts{picture_->moment_text(cycle)};
    if (const analyzer::CallBox* call = call_at(*pointer_)) {
        const QString what = qt(call->count == 1 ? run.profile.functions[call->function].name
                                                 : analyzer::format_count(call->count) + " calls");
        return parts.constFirst() + "  ·  " + what + ": " + pace(call->cycles.length()).worded(workspace_->unit());
    }
    const analyzer::TimeSlice& slice = run.timeline.slices[analyzer::slice_at(run.timeline.slices, cycle)];
    for (const analyzer::FunctionShare& share : slice.busiest) {
        parts += qt(run.profile.functions[share.function].name + " " +
                    analyzer::format_share(share.self, slice.cycles.length()));
    }
    return parts.join("  ·  ");
}

const analyzer::CallBox* TimelineView::call_at(QPoint point) const {
    const auto calls = picture_ ? picture_->calls() : std::span<const analyzer::CallBox>();
    const auto found = std::ranges::find_if(
        calls, [&](const auto& call) { return call.depth > 0 && picture_->box(call).contains(point); });
    return found != calls.end() ? &*found : nullptr;
}

std::optional<CycleSpan> TimelineView::dragged_span() const {
    if (!picture_ || !drag_start_ || !pointer_ ||
        std::abs(pointer_->x() - *drag_start_) < QApplication::startDragDistance()) {
        return std::nullopt;
    }
    const CycleSpan span{picture_->cycle_at(std::min(*drag_start_, pointer_->x())),
                         picture_->cycle_at(std::max(*drag_start_, pointer_->x()))};
    return span.length() > 0 ? std::optional(span) : std::nullopt;
}

void TimelineView::paintEvent(QPaintEvent* event) {
    QPainter painter(this);
    painter.fillRect(event->rect(), colours().base);
    if (!picture_) {
        painter.setPen(colours().muted);
        painter.drawText(rect(), Qt::AlignCenter, "No timeline has been recorded.");
        return;
    }
    picture_->paint(painter, event->rect(), pointer_ ? std::optional(picture_->cycle_at(pointer_->x())) : std::nullopt,
                    workspace_->selected_function());
    if (const auto span = dragged_span() ? dragged_span() : workspace_->restriction()) {
        const QRect chosen = picture_->columns(*span, 0, height());
        QColor veil = colours().base;
        veil.setAlphaF(0.6F);
        painter.fillRect(QRect(QPoint(picture_->plot_left(), 0), chosen.bottomLeft()), veil);
        painter.fillRect(QRect(chosen.topRight(), rect().bottomRight()), veil);
        painter.setPen(colours().accent);
        painter.drawRect(chosen.adjusted(0, -1, -1, 1));
    }
    if (pointer_ && pointer_->x() >= picture_->plot_left()) {
        painter.fillRect(pointer_->x(), 0, 1, height(), colours().text);
    }
}

void TimelineView::resizeEvent(QResizeEvent* event) {
    if (picture_ && event->size().width() != event->oldSize().width()) {
        refresh();
    }
}

void TimelineView::wheelEvent(QWheelEvent* event) {
    // Over the names, the wheel scrolls.
    if (!picture_ || event->position().x() < picture_->plot_left()) {
        event->ignore();
        return;
    }
    constexpr double zoom_of_a_notch = 1.5;
    const double factor =
        std::pow(zoom_of_a_notch, -event->angleDelta().y() / double{QWheelEvent::DefaultDeltasPerStep});
    const CycleSpan view = picture_->view();
    const double length = std::max(static_cast<double>(view.length()) * factor, shortest_view);
    const auto before = static_cast<double>(picture_->cycle_at(event->position().x()) - view.start);
    const double pan = event->angleDelta().x() * picture_->cycles_per_pixel();
    zoom_to(fitted(static_cast<double>(view.start) + before * (1 - length / static_cast<double>(view.length())) - pan,
                   length));
}

void TimelineView::mousePressEvent(QMouseEvent* event) {
    pointer_ = event->pos();
    drag_start_ = event->button() == Qt::LeftButton ? std::optional(event->pos().x()) : std::nullopt;
}

void TimelineView::mouseMoveEvent(QMouseEvent* event) {
    const QPoint last = pointer_.value_or(event->pos());
    pointer_ = event->pos();
    if (picture_ && zoom_ && event->buttons().testAnyFlags(Qt::RightButton | Qt::MiddleButton)) {
        const double shift = (last.x() - pointer_->x()) * picture_->cycles_per_pixel();
        zoom_to(fitted(static_cast<double>(zoom_->start) + shift, static_cast<double>(zoom_->length())));
    }
    emit remarked(remark());
    update();
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event) {
    pointer_ = event->pos();
    if (const auto span = dragged_span()) {
        workspace_->restrict_to(span);
    } else if (const analyzer::CallBox* call = call_at(event->pos());
               drag_start_ && call != nullptr && call->count == 1) {
        workspace_->select_function(call->function);
    }
    drag_start_.reset();
    update();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event) {
    if (const analyzer::CallBox* call = call_at(event->pos()); call != nullptr && call->count == 1) {
        workspace_->go_to_function(call->function);
    }
}

void TimelineView::leaveEvent(QEvent* /*event*/) {
    pointer_.reset();
    emit remarked(remark());
    update();
}

} // namespace everycycle::gui
