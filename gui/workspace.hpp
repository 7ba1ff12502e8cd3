#pragma once

#include "compare/baseline.hpp"
#include "models/columns.hpp"
#include "program/lookup.hpp"
#include "replayer.hpp"
#include "simulation.hpp"
#include "views/measure.hpp"
#include "widgets/choice.hpp"

namespace everycycle::gui {

using ProfilePtr = std::shared_ptr<const analyzer::Profile>;

using BaselinePtr = std::shared_ptr<const analyzer::Baseline>;

enum class Grouping : std::uint8_t { Modules, Functions, Ranges, Regions };

[[nodiscard]] const std::vector<analyzer::Row>& rows_of(const analyzer::Profile& profile, Grouping grouping);

/// A row of the profile.
struct Selection {
    Grouping grouping = Grouping::Functions;
    std::size_t row = 0;

    bool operator==(const Selection&) const = default;
};

/// What all the pages of a window share: the simulation, its latest snapshot, the selection and the choice of units.
/// Pages know this, and nothing of each other.
class Workspace : public QObject {
    Q_OBJECT

public:
    Workspace();

    [[nodiscard]] Simulation& simulation() { return simulation_; }

    [[nodiscard]] bool loaded() const { return snapshot_ != nullptr; }
    /// Firmware is open, rather than nothing or a saved run.
    [[nodiscard]] bool live() const { return loaded() && snapshot_->state != Snapshot::State::Saved; }
    [[nodiscard]] bool running() const { return loaded() && snapshot_->state == Snapshot::State::Running; }

    // These need something to be loaded.
    [[nodiscard]] const SnapshotPtr& snapshot() const { return snapshot_; }
    /// Of the span that the views are restricted to, once that has been replayed; otherwise of the whole run.
    [[nodiscard]] RunPtr shown_run() const;
    [[nodiscard]] ProfilePtr profile() const;
    [[nodiscard]] const analyzer::Program& program() const { return *snapshot_->run.program; }
    [[nodiscard]] const analyzer::Lookup& lookup() const { return *lookup_; }
    [[nodiscard]] std::string address_text(Address address) const;

    [[nodiscard]] Choice& measure_choice() { return measure_; }
    [[nodiscard]] Choice& unit_choice() { return unit_; }
    [[nodiscard]] Choice& step_choice() { return step_size_; }
    [[nodiscard]] analyzer::Measure measure() const { return measure_.value<analyzer::Measure>(); }
    [[nodiscard]] Unit unit() const { return unit_.value<Unit>(); }

    [[nodiscard]] Choice& granularity_choice() { return granularity_; }
    [[nodiscard]] analyzer::TimelineOptions timeline_options() const;
    void set_watches(std::vector<analyzer::Watch> watches);

    [[nodiscard]] std::optional<analyzer::CycleSpan> restriction() const { return restriction_; }
    [[nodiscard]] bool replaying_restriction() const { return replayer_.busy(); }
    void restrict_to(std::optional<analyzer::CycleSpan> span);
    /// Replays the run up to the slowest pass of the selected row, and carries on from there in place of the old one.
    void go_to_slowest();

    /// Null unless there is one. It stays when another file is opened.
    [[nodiscard]] const BaselinePtr& baseline() const { return baseline_; }
    void set_baseline(BaselinePtr baseline);

    [[nodiscard]] std::optional<Selection> selection() const { return selection_; }
    /// Index into `Profile::functions`.
    [[nodiscard]] std::optional<std::uint32_t> selected_function() const;
    void select(std::optional<Selection> selection);
    void select_function(std::size_t index) { select(Selection{Grouping::Functions, index}); }
    void select_function_at(Address address);

    /// Both bring the source to the front.
    void go_to(Address address) { emit code_requested(address); }
    void go_to_function(std::size_t index);

    /// Executes a command such as `G` or `T` in its turn, with the chosen size of step.
    void command(const std::string& text);
    /// After input: runs firmware that had nothing left to do but wait for some.
    void wake_halted_firmware();
    /// Clears the breakpoints at these addresses, or if there are none sets one at each of `starts`.
    void toggle_breakpoint(std::vector<Address> addresses, std::vector<Address> starts);

signals:
    void opened();
    /// There is a new snapshot, or figures are to be shown in another way.
    void changed();
    void selection_changed();
    void range_defined();
    void code_requested(Address address);
    void noted(const QString& message);
    void failed(const QString& message);

private:
    void open(const SnapshotPtr& snapshot);
    void update(const SnapshotPtr& snapshot);
    void apply_timeline_options();

    Simulation simulation_;
    SnapshotPtr snapshot_;
    std::optional<analyzer::Lookup> lookup_;
    std::optional<Selection> selection_;
    Choice measure_;
    Choice unit_;
    Choice step_size_;
    Choice granularity_;
    std::vector<analyzer::Watch> watches_;
    std::optional<analyzer::CycleSpan> restriction_;
    RunPtr part_;
    BaselinePtr baseline_;
    Replayer replayer_;
};

} // namespace everycycle::gui
