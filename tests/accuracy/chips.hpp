#pragma once

#include "measurement.hpp"

#include "machine/spec.hpp"

#include <map>

namespace everycycle::accuracy {

/// The chips on which measurements were published, by name. The first memory of each is its flash.
const std::map<std::string, sim::MachineSpec>& measured_chips();

/// False if the chip was set up in a way that its spec does not describe.
bool describes(const sim::MachineSpec& chip, const Measurement& measurement);

} // namespace everycycle::accuracy
