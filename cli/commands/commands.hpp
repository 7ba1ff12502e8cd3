#pragma once

#include "options/options.hpp"
#include "report/report.hpp"

namespace everycycle::cli {

enum class Format : std::uint8_t { Table, Json, Csv };

/// What to do with a run, be it fresh or saved.
struct OutputOptions {
    Format format = Format::Table;
    analyzer::ReportOptions report;
    /// 0 for no limit. Empty: the terminal's.
    std::optional<std::size_t> width;
};

struct RunCommand {
    RunOptions run;
    std::optional<std::string> until;
    bool real_time = false;
    std::optional<std::filesystem::path> save;
    OutputOptions output;
};

struct GdbServerCommand {
    RunOptions run;
    std::string address = "127.0.0.1";
    std::uint16_t port = 3333;
    bool real_time = false;
    std::optional<std::filesystem::path> save;
    OutputOptions output;
};

struct ReportCommand {
    std::filesystem::path saved;
    OutputOptions output;
};

struct TargetsCommand {};

// Each throws InputError.
ExitStatus execute(const RunCommand& command);
ExitStatus execute(const GdbServerCommand& command);
ExitStatus execute(const ReportCommand& command);
ExitStatus execute(const TargetsCommand& command);

/// Does the work, and turns its InputError into a message, so that the steps after it still happen.
bool attempt(const std::function<void()>& work);
void print_report(const analyzer::Run& run, const OutputOptions& options);

/// Reads the command line and executes what it asks for.
ExitStatus dispatch(int argc, const char* const* argv);

} // namespace everycycle::cli
