#pragma once

#include "profile/profile.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

/// `Profile::functions`, followed by a row for each of `Program::inlined_functions`. The self of inlined code moves
/// out of the function that holds it, so the sum holds. Inlined code is not called and has no passes: its rows have
/// totals only, and a function that held some keeps no self figures for its passes.
std::vector<Row> functions_with_inlined(const Program& program, const Profile& profile);

} // namespace everycycle::analyzer
