#pragma once

#include "run.hpp"

namespace everycycle::analyzer {

/// A small run in which every field that format 1 holds has a value of its own.
Run full_run();

} // namespace everycycle::analyzer
