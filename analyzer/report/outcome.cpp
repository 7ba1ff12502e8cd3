#include "report/outcome.hpp"

#include "program/text.hpp"
#include "report/units.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer {
namespace {

std::string stop_headline(const Stop& stop) {
    switch (stop.reason) {
    case StopReason::Exit: return fmt::format("Exited with code {}", stop.exit_code.value_or(0));
    case StopReason::Limit: return "Reached the time limit";
    case StopReason::Until: return "Stopped as asked";
    case StopReason::Breakpoint: return "Stopped at a breakpoint";
    case StopReason::Halted: return "Halted";
    case StopReason::Stalled: return "Stalled";
    case StopReason::Fault: return "Fault";
    case StopReason::Interrupted: break;
    }
    return "Interrupted";
}

} // namespace

std::string describe_location(Architecture architecture, const Location& location) {
    std::string text = location.function.empty() ? format_address(architecture, location.address) : location.function;
    if (!location.file.empty()) {
        text += fmt::format(" ({}:{})", std::filesystem::path(location.file).filename().string(), location.line);
    }
    return printable(text);
}

std::string describe_stop(const Run& run) {
    std::string text = stop_headline(run.stop);
    if (run.stop.reason != StopReason::Exit && !run.call_stack.empty()) {
        const Location& location = run.call_stack.front();
        text += (location.function.empty() ? " at " : " in ") + describe_location(run.program->architecture, location);
    }
    return run.stop.message.empty() ? text : text + ": " + printable(run.stop.message);
}

std::string describe_assumption(Architecture architecture, const Assumption& assumption) {
    std::vector<std::string> details;
    if (assumption.address) {
        const std::string address = format_address(architecture, *assumption.address);
        details.push_back(assumption.register_name.empty() ? address : assumption.register_name + " at " + address);
    }
    if (assumption.value) {
        details.push_back(fmt::format("value 0x{:X}", *assumption.value));
    }
    if (assumption.location) {
        details.push_back("in " + describe_location(architecture, *assumption.location));
    }
    return printable(details.empty() ? assumption.text
                                     : fmt::format("{} [{}]", assumption.text, fmt::join(details, ", ")));
}

bool firmware_failed(const Stop& stop) {
    return stop.reason == StopReason::Fault || stop.reason == StopReason::Stalled || stop.exit_code.value_or(0) != 0;
}

} // namespace everycycle::analyzer
