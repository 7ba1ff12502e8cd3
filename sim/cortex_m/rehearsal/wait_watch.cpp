#include "cortex_m/rehearsal/wait_watch.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

WaitWatch::WaitWatch(Machine& machine, const State& state, Ledger& ledger, const DataPort& port,
                     UnmodelledBus& unmodelled, HaltWatch& halts)
    : machine_(machine), unmodelled_(unmodelled), halts_(halts),
      stage_{state, ledger, port, unmodelled, machine.spec().stubs} {}

Rehearse WaitWatch::rehearser(const Wait& wait) const {
    return [this, &wait](const Trial& trial) {
        Understudy understudy(stage_, wait);
        if (trial.next_pass && understudy.run(trial.most_steps).end != Rehearsal::End::Back) {
            return Rehearsal{};
        }
        understudy.set_polled_value(trial.value);
        return understudy.run(trial.most_steps);
    };
}

void WaitWatch::before_load(Address address, Width width) {
    const auto bit = stage_.port.bit_at(address, width);
    address = bit ? bit->unit : address;
    if (!unmodelled_.answers(address)) {
        return;
    }
    const Wait wait{stage_.state.regs.r[pc_reg], address, width, unmodelled_.peek(address, width)};
    if (const auto value = polls_.before_read(wait, unmodelled_.writes(), rehearser(wait))) {
        unmodelled_.write(address, width, *value);
    }
}

bool WaitWatch::end_endless_sleep() {
    Understudy understudy(stage_);
    const Rehearsal pass = understudy.run(longest_pass);
    const bool loops = pass.end == Rehearsal::End::Back && pass.has({Rehearsal::Kind::Sleep}) &&
                       (stage_.state.scr & State::sleeponexit) == 0;
    std::string remark;
    if (auto wait = understudy.unmodelled_read(); wait && loops) {
        wait->value = unmodelled_.peek(wait->address, wait->width);
        if (const auto value = polls_.in_endless_sleep(*wait, rehearser(*wait))) {
            unmodelled_.write(wait->address, wait->width, *value);
            return true;
        }
        if (steers_a_loop(*wait, rehearser(*wait))) {
            remark = "; " + doubt_about(*wait);
        }
    }
    halts_.stop_if_stuck(true, remark);
    return false;
}

void WaitWatch::review() {
    // The intervals grow, so reviews cost next to nothing, and a stuck loop adds at most a sixteenth to a run.
    next_review_ = machine_.now() + std::max(shortest_interval, machine_.now() / 16);

    Understudy understudy(stage_);
    const Rehearsal pass = understudy.run(longest_pass);
    if (pass.end != Rehearsal::End::Back || !understudy.is_steady()) {
        // A handler that has interrupted the wait tells nothing about it.
        if (suspect_ && stage_.state.ipsr == suspect_->ipsr) {
            suspect_.reset();
        }
    } else if (const auto& wait = understudy.unmodelled_read()) {
        review_poll(*wait, pass.has({Rehearsal::Kind::VariableRead}));
    } else if (!understudy.read_ram() || machine_.scheduler().next_event() == never) {
        halts_.stop_if_stuck(understudy.read_ram());
    }
}

void WaitWatch::review_poll(const Wait& wait, bool reads_variables) {
    polls_.look_again();
    if (!suspect_ || suspect_->address != wait.address || suspect_->supplied != polls_.supplied()) {
        suspect_ = {wait.address, stage_.state.ipsr, polls_.supplied(), machine_.now()};
        return;
    }
    // A handler may yet end the wait: by a variable at any time, or by writing the register, for which it gets a
    // second.
    if (!halts_.may_be_roused() ||
        (!reads_variables && machine_.now() - suspect_->since >= machine_.clock().rate().value)) {
        halts_.stop(stall_of(wait));
    }
}

} // namespace everycycle::sim::cortex_m
