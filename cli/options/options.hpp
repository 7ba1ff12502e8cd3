#pragma once

#include "command/interpreter.hpp"
#include "session.hpp"

namespace CLI {
class App;
class Option;
} // namespace CLI

namespace everycycle::cli {

enum class ExitStatus : std::uint8_t { Success, FirmwareFailed, BadInput, OverBudget };

/// What `everycycle run` and `everycycle-gui` both take.
struct RunOptions {
    analyzer::SessionOptions session;
    /// In the order given.
    std::vector<analyzer::CommandSource> commands;
};

/// Adds the options that choose the firmware, the target and the commands. `options` must outlive the parse; what is
/// not given keeps its value. Returns FIRMWARE, which is optional unless the caller requires it.
CLI::Option* add_run_options(CLI::App& app, RunOptions& options);

/// Each gives a status if the program should end, having printed the help or what is wrong.
std::optional<ExitStatus> parse_arguments(CLI::App& app, int argc, const char* const* argv);
std::optional<ExitStatus> parse_window_arguments(int argc, const char* const* argv, RunOptions& options);

} // namespace everycycle::cli
