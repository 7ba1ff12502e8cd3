#pragma once

#include "machine/machine.hpp"

namespace everycycle::sim::cortex_m {

/// The `Machine::CoreFactory` for every Cortex-M. The core attaches its own devices, on the private peripheral bus
/// and over `MachineSpec::unmodelled`. Throws InputError if the engine asked for cannot run on this host.
std::unique_ptr<Core> make_core(Machine& machine);

} // namespace everycycle::sim::cortex_m
