#include "workspace.hpp"

#include "report/units.hpp"

#include <utility>

namespace everycycle::gui {

const std::vector<analyzer::Row>& rows_of(const analyzer::Profile& profile, Grouping grouping) {
    return grouping == Grouping::Modules  ? profile.modules
           : grouping == Grouping::Ranges ? profile.ranges
                                          : profile.functions;
}

Workspace::Workspace()
    : measure_(nullptr, {{"Self", "The cycles of a row's own instructions"},
                         {"Inclusive", "With its callees, but without interrupts and other tasks"},
                         {"Elapsed", "From entry to return on the clock: what a deadline sees"}}),
      unit_(nullptr, {{"Time", "Simulated time"}, {"Cycles", "Core clock cycles"}}),
      step_size_(nullptr, {{"Step by Instruction", ""}, {"Step by Source Line", ""}}) {
    connect(&simulation_, &Simulation::opened, this, &Workspace::open);
    connect(&simulation_, &Simulation::updated, this, &Workspace::update);
    connect(&measure_, &Choice::triggered, this, &Workspace::changed);
    connect(&unit_, &Choice::triggered, this, &Workspace::changed);
}

ProfilePtr Workspace::profile() const { return {snapshot_, &snapshot_->run.profile}; }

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

void Workspace::toggle_breakpoint(std::vector<Address> addresses) {
    if (!live() || addresses.empty()) {
        return;
    }
    simulation_.change([addresses = std::move(addresses)](Simulation::Target& target) {
        std::vector<Address> breakpoints(target.session.breakpoints().begin(), target.session.breakpoints().end());
        if (std::erase_if(breakpoints, [&](Address each) { return std::ranges::count(addresses, each) > 0; }) == 0) {
            breakpoints.push_back(addresses.front());
        }
        target.session.set_breakpoints(std::move(breakpoints));
    });
}

void Workspace::open(const SnapshotPtr& snapshot) {
    snapshot_ = snapshot;
    lookup_.emplace(program());
    selection_.reset();
    step_size_.choose(program().lines.empty() ? analyzer::StepSize::Instruction : analyzer::StepSize::Line);
    emit opened();
    emit changed();
}

void Workspace::update(const SnapshotPtr& snapshot) {
    // Killing a range renumbers those after it.
    if (selection_ && selection_->grouping == Grouping::Ranges && snapshot->ranges.size() != snapshot_->ranges.size()) {
        selection_.reset();
    }
    const bool gained_range = snapshot->ranges.size() > snapshot_->ranges.size();
    snapshot_ = snapshot;
    emit changed();
    if (gained_range) {
        emit range_defined();
    }
}

} // namespace everycycle::gui
