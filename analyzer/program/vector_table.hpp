#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer {

/// The lowest address at which the image holds what looks like a Cortex-M vector table.
std::optional<Address> find_vector_table(const Program& program);

/// Where a raw binary, now at address 0, was linked to run, if it has a Cortex-M vector table at or near its start.
std::optional<Address> linked_address(const Program& raw_binary);

} // namespace everycycle::analyzer
