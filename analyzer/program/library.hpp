#pragma once

#include <string>
#include <string_view>

namespace everycycle::analyzer {

/// The module for code without debug information, from the name that the linker kept of its object or source file:
/// "libc" for a member of a known C library, and otherwise that name.
std::string module_of_object(std::string_view object);

} // namespace everycycle::analyzer
