#pragma once

#include "target/cortex_m/image.hpp"
#include "target/platform.hpp"

namespace everycycle::analyzer {

/// The chip that the rules of targets/recognition/cortex-m.toml find evidence for. `core` is the generic target that
/// the image would get otherwise.
std::optional<TargetChoice> choose_chip(const CortexMImage& image, std::string_view core);

} // namespace everycycle::analyzer
