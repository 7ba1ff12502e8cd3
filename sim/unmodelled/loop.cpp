#include "unmodelled/loop.hpp"

namespace everycycle::sim {

Loop::Loop(const Rehearsal& pass) : pass_(pass) {
    for (std::size_t index = 0; index < pass.steps.size(); ++index) {
        instructions_.insert(pass.steps[index].instruction);
        edges_.insert(edge_at(pass, index));
    }
}

Loop::Edge Loop::edge_at(const Rehearsal& rehearsal, std::size_t index) {
    return {rehearsal.steps[index].instruction, rehearsal.steps[(index + 1) % rehearsal.steps.size()].instruction};
}

bool Loop::may_be_waiting(const Rehearsal& next_pass) const {
    using Step = Rehearsal::Step;
    if (pass_.end != Rehearsal::End::Back || next_pass.end != Rehearsal::End::Back) {
        return false;
    }
    // It may count, but walks through no buffer.
    return std::ranges::equal(pass_.steps, next_pass.steps, {}, &Step::accessed, &Step::accessed);
}

bool Loop::may_be_working(const Rehearsal& next_pass) const {
    return pass_.has({Rehearsal::Kind::DeviceWrite}) && pass_.steps != next_pass.steps;
}

bool Loop::is_ended_only_by(const Rehearsal& trial) const {
    const bool returns = trial.returns > pass_.returns && trial.end != Rehearsal::End::Failure;
    const std::set<Address> turning = turning_branches(trial);
    return (returns || trial.end == Rehearsal::End::Away) && !turning.empty() &&
           std::ranges::all_of(pass_.steps, [&](const Rehearsal::Step& step) {
               return step.kind != Rehearsal::Kind::ConditionalBranch || turning.contains(step.instruction);
           });
}

bool Loop::is_ended_by(const Rehearsal& trial) const {
    using enum Rehearsal::Kind;
    switch (trial.end) {
    case Rehearsal::End::Away: return true;
    case Rehearsal::End::DeadEnd: return does_nothing_else();
    // Where a loop has another way out, this one is for errors, unless the failure is that of a later check.
    case Rehearsal::End::Failure:
        return does_nothing_else() && (!looks_elsewhere() || is_new(trial, {DeviceRead, Poll}));
    // It came back by an outer loop, as when sending byte after byte.
    case Rehearsal::End::Back:
        return does_nothing_else() &&
               (trial.returns > pass_.returns || (is_new(trial, {DeviceRead, DeviceWrite}) && !is_main_loop(trial)));
    }
    return false;
}

std::vector<std::size_t> Loop::turns(const Rehearsal& trial) const {
    std::vector<std::size_t> found;
    for (std::size_t index = 0; index + 1 < trial.steps.size(); ++index) {
        if (instructions_.contains(trial.steps[index].instruction) && !edges_.contains(edge_at(trial, index))) {
            found.push_back(index);
        }
    }
    return found;
}

std::set<Address> Loop::turning_branches(const Rehearsal& trial) const {
    std::set<Address> turning;
    for (const std::size_t turn : turns(trial)) {
        turning.insert(trial.steps[turn].instruction);
    }
    return turning;
}

bool Loop::is_new(const Rehearsal& trial, std::initializer_list<Rehearsal::Kind> kinds) const {
    return std::ranges::any_of(trial.steps, [&](const Rehearsal::Step& step) {
        return std::ranges::count(kinds, step.kind) != 0 && !instructions_.contains(step.instruction);
    });
}

bool Loop::does_nothing_else() const {
    constexpr std::size_t longest_pass = 250;
    return pass_.steps.size() <= longest_pass && !pass_.shortened && !pass_.has({Rehearsal::Kind::DeviceWrite});
}

bool Loop::looks_elsewhere() const { return pass_.has({Rehearsal::Kind::VariableRead, Rehearsal::Kind::DeviceRead}); }

/// A main loop also tests other things, and goes on doing so whatever this register holds.
bool Loop::is_main_loop(const Rehearsal& trial) const {
    const Loop other(trial);
    const std::set<Address> turning = turning_branches(trial);
    bool has_other_test = false;
    for (const Rehearsal::Step& step : pass_.steps) {
        if (step.kind == Rehearsal::Kind::ConditionalBranch) {
            if (!other.instructions_.contains(step.instruction)) {
                return false;
            }
            has_other_test = has_other_test || !turning.contains(step.instruction);
        }
    }
    return has_other_test && looks_elsewhere();
}

} // namespace everycycle::sim
