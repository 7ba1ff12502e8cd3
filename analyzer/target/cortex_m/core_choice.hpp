#pragma once

#include "target/cortex_m/image.hpp"
#include "target/platform.hpp"

namespace everycycle::analyzer {

/// The generic target for an image: the core that its toolchain recorded, or else the least that has its instructions.
TargetChoice choose_core(const CortexMImage& image);

} // namespace everycycle::analyzer
