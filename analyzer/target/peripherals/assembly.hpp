#pragma once

#include "peripherals/chip.hpp"
#include "target/target.hpp"

namespace everycycle::analyzer {

/// The crystal that the firmware was built for, if it shows. It is told the rates of the chip's own oscillators.
using CrystalFinder = std::function<std::optional<Hertz>(std::span<const Hertz> oscillators)>;

/// Builds a target's tables `clocks`, `peripherals`, `parts` and `inputs`. Without a finder, the target's crystal is
/// the one that the user has given.
void assemble_chip(sim::Chip& chip, const Target& target, const CrystalFinder& find_crystal);

/// Each is empty where there is nothing to say.
std::string name_register(const sim::Chip& chip, Address address);
std::string name_interrupt(const sim::Chip& chip, unsigned line);
std::string describe_awaited_input(const sim::Chip& chip);

} // namespace everycycle::analyzer
