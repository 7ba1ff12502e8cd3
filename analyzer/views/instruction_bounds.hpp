#pragma once

#include "machine/spec.hpp"
#include "program/lookup.hpp"

namespace everycycle::analyzer {

/// The instruction of the image that an address lies in the middle of. Empty if one starts there, and wherever that
/// cannot be told: outside functions, and in what may be data.
std::optional<AddressRange> instruction_around(const Program& program, const Lookup& lookup, sim::CoreModel core,
                                               Address address);

} // namespace everycycle::analyzer
