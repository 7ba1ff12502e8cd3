#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace everycycle::analyzer::command {

std::vector<std::string_view> command_names();
/// Every command's forms, or those of one. Throws InputError for an unknown one.
std::string help_text(std::string_view topic);
/// What to tell whoever typed the word as a command.
std::string unknown_command(std::string_view word);
/// True for a command of µVision's that this interpreter lacks.
bool is_unsupported_command(std::string_view word);

} // namespace everycycle::analyzer::command
