#pragma once

#include "target/cortex_m/image.hpp"
#include "target/target.hpp"

namespace everycycle::analyzer {

/// Adds zero-wait memory wherever the image needs some and the target has none.
void fit_memory(sim::MachineSpec& spec, const CortexMImage& image);

/// Throws InputError if the image's bytes or its stack lie outside the target's memory.
void check_fit(const Target& target, const CortexMImage& image);

} // namespace everycycle::analyzer
