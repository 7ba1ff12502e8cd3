#pragma once

#include "cortex_m/data_port.hpp"
#include "cortex_m/state.hpp"
#include "machine/core.hpp"

/// Registers and memory as a debugger sees them. See the members of `Core` with the same names.
namespace everycycle::sim::cortex_m::debug_view {

std::vector<RegisterValue> registers(const State& state);
bool set_register(State& state, std::string_view name, std::uint32_t value);

bool peek(const DataPort& port, Address address, std::span<std::uint8_t> bytes);
Instruction instruction_at(const DataPort& port, const Features& features, Address address, ItState it = {});
bool poke(Bus& bus, DataPort& port, Address address, std::span<const std::uint8_t> bytes);

} // namespace everycycle::sim::cortex_m::debug_view
