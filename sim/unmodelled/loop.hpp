#pragma once

#include "unmodelled/rehearsal.hpp"

#include <set>

namespace everycycle::sim {

/// One pass of a loop that reads a register, against which trials of other values are judged.
class Loop {
public:
    explicit Loop(const Rehearsal& pass);

    /// False for a loop that works its way through something, and only checks the register as it goes.
    [[nodiscard]] bool may_be_waiting(const Rehearsal& next_pass) const;
    /// It writes to a device, and its passes differ, as those of a loop at work do.
    [[nodiscard]] bool may_be_working(const Rehearsal& next_pass) const;
    /// It is short, and has no delay and no write to a device.
    [[nodiscard]] bool does_nothing_else() const;
    [[nodiscard]] bool is_ended_by(const Rehearsal& trial) const;
    /// The loop tests nothing but the register, and the trial leaves it for good or returns from its function. Such a
    /// loop is a wait, whatever it does meanwhile.
    [[nodiscard]] bool is_ended_only_by(const Rehearsal& trial) const;

    /// The steps of a trial that branch as this pass does not.
    [[nodiscard]] std::vector<std::size_t> turns(const Rehearsal& trial) const;
    /// The trial has a step of one of these kinds at an instruction that this pass lacks.
    [[nodiscard]] bool is_new(const Rehearsal& trial, std::initializer_list<Rehearsal::Kind> kinds) const;

private:
    using Edge = std::pair<Address, Address>;
    static Edge edge_at(const Rehearsal& rehearsal, std::size_t index);

    [[nodiscard]] std::set<Address> turning_branches(const Rehearsal& trial) const;
    [[nodiscard]] bool looks_elsewhere() const;
    [[nodiscard]] bool is_main_loop(const Rehearsal& trial) const;

    const Rehearsal& pass_;
    std::set<Address> instructions_;
    std::set<Edge> edges_;
};

} // namespace everycycle::sim
