#pragma once

#include "target/cortex_m/image.hpp"

namespace everycycle::analyzer {

/// Code that works out the system clock has the rates of all its sources side by side. The one that is none of the
/// chip's own `oscillators` is the crystal that the firmware was built for.
std::optional<Hertz> find_crystal(const CortexMImage& image, std::span<const Hertz> oscillators);

} // namespace everycycle::analyzer
