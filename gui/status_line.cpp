#include "status_line.hpp"

#include "report/outcome.hpp"
#include "report/units.hpp"
#include "widgets/text.hpp"

#include <QLabel>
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

} // namespace everycycle::gui
