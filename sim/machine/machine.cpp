#include "machine/machine.hpp"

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
    core_->run(limit);
    while (serve_reset() && !stop_) {
        core_->run(limit);
    }
    return finish();
}

Stop Machine::step(Cycles limit) {
    core_->step(limit);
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
    trace_.flush();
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

void Machine::assume(Assumption assumption) {
    if (std::ranges::find(assumptions_, assumption) == assumptions_.end()) {
        assumptions_.push_back(std::move(assumption));
    }
}

} // namespace everycycle::sim
