#include "status_line.hpp"

#include "report/outcome.hpp"
#include "report/units.hpp"
#include "views/charts.hpp"
#include "widgets/icons.hpp"
#include "widgets/text.hpp"

#include <QLabel>
#include <QToolBar>
#include <fmt/format.h>

namespace everycycle::gui {
namespace {

std::string state_text(const Snapshot& snapshot) {
    switch (snapshot.state) {
    case Snapshot::State::AtReset: return "Ready at reset";
    case Snapshot::State::Running: return "Running…";
    case Snapshot::State::Saved: return "Saved run. " + analyzer::describe_stop(snapshot.run);
    case Snapshot::State::Stopped: break;
    }
    return analyzer::describe_stop(snapshot.run);
}

QString span_text(const Workspace& workspace, analyzer::CycleSpan span) {
    const auto& slices = workspace.snapshot()->run.timeline.slices;
    if (workspace.unit() == Unit::CycleCount || slices.empty()) {
        return qt(analyzer::format_count(span.length()) + " cycles from " + analyzer::format_count(span.start));
    }
    const Seconds start = analyzer::time_at(slices, static_cast<double>(span.start));
    const Seconds end = analyzer::time_at(slices, static_cast<double>(span.end));
    return qt(analyzer::format_time(end - start) + " from " + analyzer::format_time(start));
}

} // namespace

StatusLine::StatusLine(Workspace& workspace)
    : workspace_(&workspace), state_(plain_label()), time_(plain_label()), target_(plain_label({}, "muted")) {
    state_->setObjectName("state");
    time_->setObjectName("time");
    target_->setObjectName("target");
    // A long message must not widen the window.
    state_->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    target_->setMinimumWidth(1);
    setSizeGripEnabled(false);
    addWidget(state_, 1);
    addPermanentWidget(time_);
    addPermanentWidget(target_);
    connect(&workspace, &Workspace::changed, this, &StatusLine::refresh);
}

void StatusLine::refresh() {
    constexpr int longest_target_in_digits = 80;
    const analyzer::Run& run = workspace_->snapshot()->run;
    state_->setText(qt(state_text(*workspace_->snapshot())));
    state_->setToolTip(plain_tip(state_->text()));
    time_->setText(qt(fmt::format("{}  ·  {} cycles", analyzer::format_time(run.profile.seconds),
                                  analyzer::format_count(run.profile.cycles))));
    time_->setToolTip(
        qt(analyzer::format_count(run.profile.instructions) + " instructions since the figures were last reset"));

    const QString target = qt(fmt::format("{} at {}  ·  {}", run.target.name,
                                          analyzer::format_frequency(run.target.clock), run.target.reason));
    target_->setText(fontMetrics().elidedText(target, Qt::ElideRight,
                                              longest_target_in_digits * fontMetrics().horizontalAdvance('0')));
    target_->setToolTip(plain_tip(target + qt("\nTiming: " + run.target.timing)));
}

void add_span_notice(Workspace& workspace, QToolBar& bar) {
    auto* gap = new QWidget;
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(gap);
    QLabel* label = plain_label({}, "notice");
    const QList<QAction*> notice{bar.addWidget(label),
                                 bar.addAction(icon(Glyph::Close), "Show Whole Run", &workspace,
                                               [&workspace] { workspace.restrict_to(std::nullopt); })};
    const auto refresh = [&workspace, label, notice] {
        for (QAction* part : notice) {
            part->setVisible(workspace.restriction().has_value());
        }
        if (const auto span = workspace.restriction()) {
            label->setText((workspace.replaying_restriction() ? "Replaying " : "All panels show only ") +
                           span_text(workspace, *span));
        }
    };
    QObject::connect(&workspace, &Workspace::changed, label, refresh);
    refresh();
}

} // namespace everycycle::gui
