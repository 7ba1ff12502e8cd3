#pragma once

#include "run.hpp"

#include <string>

namespace everycycle::analyzer {

/// "parse (lexer.c:42)", or the address where no more is known.
std::string describe_location(Architecture architecture, const Location& location);
/// One line that says why and where the run stopped.
std::string describe_stop(const Run& run);
/// Its text, then the register, the value and the place where it has them.
std::string describe_assumption(Architecture architecture, const Assumption& assumption);
/// It exited with another code than 0, faulted or stalled.
bool firmware_failed(const Stop& stop);

} // namespace everycycle::analyzer
