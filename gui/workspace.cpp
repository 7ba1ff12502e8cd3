#include "workspace.hpp"

#include "report/units.hpp"
#include "widgets/text.hpp"

#include <utility>

namespace everycycle::gui {

const std::vector<analyzer::Row>& rows_of(const analyzer::Profile& profile, Grouping grouping) {
    return grouping == Grouping::Modules   ? profile.modules
           : grouping == Grouping::Ranges  ? profile.ranges
           : grouping == Grouping::Regions ? profile.regions
                                           : profile.functions;
}

Workspace::Workspace()
    : measure_(nullptr, {{"Self", "The cycles of a row's own instructions"},
                         {"Inclusive", "With its callees, but without interrupts and other tasks"},
                         {"Elapsed", "From entry to return on the clock: what a deadline sees"}}),
      unit_(nullptr, {{"Time", "Simulated time"}, {"Cycles", "Core clock cycles"}}),
      step_size_(nullptr, {{"Step by Instruction", ""}, {"Step by Source Line", ""}}),
      granularity_(nullptr, {{"Totals", "No timeline: the fastest"},
                             {"Summaries", "Exact figures for each slice of time. Zooming in replays the calls"},
                             {"Events", "Every call as well, from now on and up to 10 million"}}) {
    granularity_.choose(analyzer::TimelineOptions::Granularity::Summaries);
    connect(&granularity_, &Choice::triggered, this, &Workspace::apply_timeline_options);
    connect(&simulation_, &Simulation::failed, this, &Workspace::failed);
    connect(&replayer_, &Replayer::measured, this, [this](const RunPtr& part) {
        part_ = part;
        if (selection_ && selection_->row >= rows_of(part->profile, selection_->grouping).size()) {
            select(std::nullopt);
        }
        emit changed();
    });
    connect(&replayer_, &Replayer::failed, this, [this](const QString& error) {
        restrict_to(std::nullopt);
        emit failed(error);
    });
    connect(&simulation_, &Simulation::opened, this, &Workspace::open);
    connect(&simulation_, &Simulation::updated, this, &Workspace::update);
    connect(&measure_, &Choice::triggered, this, &Workspace::changed);
    connect(&unit_, &Choice::triggered, this, &Workspace::changed);
}

RunPtr Workspace::shown_run() const { return part_ ? part_ : RunPtr(snapshot_, &snapshot_->run); }

ProfilePtr Workspace::profile() const {
    const RunPtr run = shown_run();
    return {run, &run->profile};
}

analyzer::TimelineOptions Workspace::timeline_options() const {
    return {.granularity = granularity_.value<analyzer::TimelineOptions::Granularity>(), .watches = watches_};
}

void Workspace::set_watches(std::vector<analyzer::Watch> watches) {
    watches_ = std::move(watches);
    apply_timeline_options();
    emit changed();
}

void Workspace::apply_timeline_options() {
    if (live()) {
        simulation_.change(
            [options = timeline_options()](Simulation::Target& target) { target.session.set_timeline(options); });
    }
}

void Workspace::restrict_to(std::optional<analyzer::CycleSpan> span) {
    restriction_ = span;
    part_.reset();
    // A part of the run has the regions of its own time.
    if (selection_ && selection_->grouping == Grouping::Regions) {
        select(std::nullopt);
    }
    if (span) {
        replayer_.measure({snapshot_, &snapshot_->run}, *span, {});
    } else {
        replayer_.cancel();
    }
    emit changed();
}

void Workspace::set_baseline(BaselinePtr baseline) {
    baseline_ = std::move(baseline);
    emit changed();
}

void Workspace::go_to_slowest() {
    const analyzer::Row row = rows_of(*profile(), selection_->grouping)[selection_->row];
    const QString pass = qt("the slowest pass of " + row.name);
    emit noted("Replaying to " + pass + "…");
    simulation_.replay_to_slowest(
        snapshot_, row, timeline_options(),
        [=, this, selection = selection_, watches = watches_](const QString& error) {
            if (!error.isEmpty()) {
                emit failed(error);
                return;
            }
            select(selection);
            set_watches(watches);
            go_to(snapshot_->run.stop.address);
            emit noted("Stopped at the start of " + pass + ", which takes " +
                       Pace(row.inclusive)(row.inclusive.max).worded(unit()) +
                       ". The figures are those up to now; reset them and step out to measure this pass alone.");
        });
}

std::string Workspace::address_text(Address address) const {
    return analyzer::format_address(program().architecture, address);
}

std::optional<std::uint32_t> Workspace::selected_function() const {
    if (selection_ && selection_->grouping == Grouping::Functions) {
        return static_cast<std::uint32_t>(selection_->row);
    }
    return std::nullopt;
}

void Workspace::select(std::optional<Selection> selection) {
    if (std::exchange(selection_, selection) != selection) {
        emit selection_changed();
    }
}

void Workspace::select_function_at(Address address) {
    if (const analyzer::Function* function = lookup_->function_at(address)) {
        select_function(function - program().functions.data());
    }
}

void Workspace::go_to_function(std::size_t index) {
    if (index < program().functions.size()) {
        go_to(program().functions[index].entry);
    }
}

void Workspace::command(const std::string& text) {
    simulation_.execute({text}, step_size_.value<analyzer::StepSize>());
}

void Workspace::wake_halted_firmware() {
    if (snapshot_->state == Snapshot::State::Stopped && snapshot_->run.stop.reason == StopReason::Halted) {
        command("G");
    }
}

void Workspace::toggle_breakpoint(std::vector<Address> addresses, std::vector<Address> starts) {
    if (!live() || addresses.empty()) {
        return;
    }
    simulation_.change([addresses = std::move(addresses), starts = std::move(starts)](Simulation::Target& target) {
        std::vector<Address> breakpoints(target.session.breakpoints().begin(), target.session.breakpoints().end());
        if (std::erase_if(breakpoints, [&](Address each) { return std::ranges::count(addresses, each) > 0; }) == 0) {
            breakpoints.insert(breakpoints.end(), starts.begin(), starts.end());
        }
        target.session.set_breakpoints(std::move(breakpoints));
    });
}

void Workspace::open(const SnapshotPtr& snapshot) {
    snapshot_ = snapshot;
    lookup_.emplace(program());
    selection_.reset();
    watches_ = snapshot->run.timeline.watches;
    granularity_.setEnabled(live());
    restriction_.reset();
    part_.reset();
    replayer_.cancel();
    step_size_.choose(program().lines.empty() ? analyzer::StepSize::Instruction : analyzer::StepSize::Line);
    emit opened();
    emit changed();
}

void Workspace::update(const SnapshotPtr& snapshot) {
    // Commands can load another program, and watch variables.
    if (snapshot->run.program != snapshot_->run.program) {
        return open(snapshot);
    }
    const SnapshotPtr old = std::exchange(snapshot_, snapshot);
    if (snapshot->run.timeline.watches != old->run.timeline.watches && snapshot->run.timeline.period != 0) {
        watches_ = snapshot->run.timeline.watches;
    }
    const bool same_ranges = std::ranges::equal(old->ranges, snapshot->ranges, {}, &analyzer::NamedRange::addresses,
                                                &analyzer::NamedRange::addresses);
    // Killing a range renumbers those after it.
    if (!same_ranges && selection_ && selection_->grouping == Grouping::Ranges) {
        selection_.reset();
    }
    const bool same_regions = std::ranges::equal(old->run.profile.regions, snapshot->run.profile.regions, {},
                                                 &analyzer::Row::name, &analyzer::Row::name);
    if (!same_regions && selection_ && selection_->grouping == Grouping::Regions) {
        selection_.reset();
    }
    if (snapshot->run.recipe.span.start != old->run.recipe.span.start) {
        restrict_to(std::nullopt);
    } else if (!same_ranges) {
        restrict_to(restriction_);
    } else {
        emit changed();
    }
    if (snapshot->ranges.size() > old->ranges.size()) {
        emit range_defined();
    }
}

} // namespace everycycle::gui
