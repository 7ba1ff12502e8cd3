#pragma once

#include "run.hpp"

namespace everycycle::analyzer::store {

/// Throws InputError if an index in the run leads nowhere. Whatever shows a run follows them unchecked.
void check_references(const Run& run);

} // namespace everycycle::analyzer::store
