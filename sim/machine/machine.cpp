#include "machine/machine.hpp"

#include "machine/sample.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace everycycle::sim {

Machine::Machine(MachineSpec spec, const CoreFactory& make_core)
    : spec_(std::move(spec)), clock_(scheduler_, trace_, spec_.clock), bus_(arena_, spec_.memories),
      core_(make_core(*this)) {
    for (const Stub& stub : spec_.stubs) {
        assume({.text = fmt::format("the function is a stub that returns {} after {} cycles",
                                    static_cast<std::int32_t>(stub.result), stub.cost),
                .instruction = stub.entry});
    }
}

Device& Machine::add_device(AddressRange range, std::unique_ptr<Device> device) {
    bus_.attach(range, *device);
    return *devices_.emplace_back(std::move(device));
}

void Machine::reset() {
    reset_requested_ = false;
    clock_.set_rate(spec_.clock);
    core_->set_flash(spec_.flash);
    for (const auto& device : devices_) {
        device->reset();
    }
    core_->reset();
}

void Machine::request_reset() {
    reset_requested_ = true;
    scheduler_.request_attention();
}

Stop Machine::run(Cycles limit) {
    do {
        core_->run(marks_.empty() ? limit : std::min(limit, now() + Sample::longest_gap));
        record_counters();
    } while ((serve_reset() || now() < limit) && !stop_);
    return finish();
}

Stop Machine::step(Cycles limit) {
    core_->step(marks_.empty() ? limit : std::min(limit, now() + Sample::longest_gap));
    record_counters();
    serve_reset();
    return finish();
}

bool Machine::serve_reset() {
    if (!reset_requested_) {
        return false;
    }
    reset();
    return true;
}

Stop Machine::finish() {
    if (!caller_flushes) {
        trace_.flush();
    }
    return std::exchange(stop_, std::nullopt).value_or(Stop{.reason = StopReason::Limit, .address = core_->pc()});
}

void Machine::stop(Stop reason) {
    if (!stop_) {
        stop_ = std::move(reason);
    }
    scheduler_.request_attention();
}

void Machine::set_partition(Partition partition) {
    partition_ = std::move(partition);
    core_->observers_changed();
}

void Machine::set_breakpoints(std::set<Address> breakpoints) {
    if (breakpoints != breakpoints_) {
        breakpoints_ = std::move(breakpoints);
        core_->observers_changed();
    }
}

void Machine::set_counting(bool wanted) {
    const bool before = counting();
    counting_ = wanted;
    if (counting() != before) {
        core_->observers_changed();
    }
}

void Machine::set_marks(std::vector<Mark> marks) {
    std::ranges::sort(marks, {}, [](const Mark& mark) { return std::pair{mark.address, !mark.calls_back}; });
    marks.erase(std::ranges::unique(marks, {}, &Mark::address).begin(), marks.end());
    if (marks != marks_) {
        marks_ = std::move(marks);
        core_->observers_changed();
        record_counters();
    }
}

const Mark* Machine::mark_at(Address address) const {
    const auto found = std::ranges::lower_bound(marks_, address, {}, &Mark::address);
    return found != marks_.end() && found->address == address ? &*found : nullptr;
}

void Machine::pass_mark(Address address) {
    if (const Mark* mark = mark_at(address)) {
        record_sample(TraceKind::Mark, address);
        if (mark->calls_back) {
            on_mark(address);
        }
    }
}

void Machine::record_sample(TraceKind kind, Address address) {
    record_sampled(trace_, {.cycle = now(), .to = address, .kind = kind}, core_->counters());
}

void Machine::set_watchpoints(std::vector<Watchpoint> watchpoints) {
    if (watchpoints != watchpoints_) {
        watchpoints_ = std::move(watchpoints);
        core_->observers_changed();
    }
}

bool Machine::watches(DataAccess access) const {
    return std::ranges::any_of(watchpoints_, [&](const Watchpoint& each) {
        return each.direction == access.direction && each.range.overlaps(access.range);
    });
}

void Machine::assume(Assumption assumption) {
    if (std::ranges::find(assumptions_, assumption) == assumptions_.end()) {
        assumptions_.push_back(std::move(assumption));
    }
}

} // namespace everycycle::sim
