#pragma once

#include "machine/machine.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

/// Bluetooth firmware for Nordic's chips calls a binary stack, the SoftDevice, which is flashed apart from it. Where
/// that is absent, this rewrites the calls in the machine's flash so that they succeed, and lists the assumption.
void stand_in_for_softdevice(const Program& program, sim::Machine& machine);

} // namespace everycycle::analyzer
