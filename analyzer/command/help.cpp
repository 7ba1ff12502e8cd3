#include "command/help.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace everycycle::analyzer::command {
namespace {

struct Usage {
    std::string_view command;
    std::string_view arguments;
    std::string_view effect;
};

constexpr std::array<Usage, 18> usages{{
    {"PA", "", "List the ranges or, where there is none, all functions"},
    {"PA", "function", "Add a function as a range"},
    {"PA", "start, end", "Add a range of addresses, end included"},
    {"PA", "KILL n[, n...]", "Remove ranges by index"},
    {"PA", "KILL *", "Remove all ranges"},
    {"PA", "RESET", "Zero all figures and keep the ranges"},
    {"G", "[start][, stop]", "Run; 'G, main' runs to main"},
    {"T", "[n]", "Step into calls"},
    {"P", "[n]", "Step over calls"},
    {"O", "", "Run until this function returns"},
    {"BS", "address[, n[, \"cmd\"]]", "Stop from the nth pass on, or do cmd and go on"},
    {"BK", "n[, n...]", "Remove breakpoints by index"},
    {"BK", "*", "Remove all breakpoints"},
    {"BL", "", "List the breakpoints"},
    {"RESET", "", "Reset the chip and keep the figures"},
    {"RESET", "PA", "The same as PA RESET"},
    {"EVAL", "expression", "Print a C expression in hex and decimal"},
    {"HELP", "[command]", "Show this list"},
}};

constexpr std::array<std::string_view, 26> unsupported_commands{
    "ASM",    "ASSIGN", "BA", "BD",   "BE",  "COVERAGE", "D",    "DEFINE", "DIR",   "E",      "EXIT", "FUNC", "INCLUDE",
    "ITMLOG", "KILL",   "LA", "LOAD", "LOG", "MAP",      "MODE", "SAVE",   "SCOPE", "SIGNAL", "SLOG", "U",    "WS"};

} // namespace

std::vector<std::string_view> command_names() {
    std::vector<std::string_view> names;
    for (const Usage& usage : usages) {
        if (names.empty() || names.back() != usage.command) {
            names.push_back(usage.command);
        }
    }
    return names;
}

std::string help_text(std::string_view topic) {
    std::string text;
    for (const Usage& usage : usages) {
        if (topic.empty() || equal_ignoring_case(topic, usage.command)) {
            text += fmt::format("  {:<26}{}\n", fmt::format("{} {}", usage.command, usage.arguments), usage.effect);
        }
    }
    if (text.empty()) {
        throw InputError(unknown_command(topic));
    }
    return text;
}

bool is_unsupported_command(std::string_view word) {
    return std::ranges::any_of(unsupported_commands, [&](auto name) { return equal_ignoring_case(name, word); });
}

std::string unknown_command(std::string_view word) {
    if (is_unsupported_command(word)) {
        return fmt::format("µVision's command '{}' is not supported; HELP lists those that are", word);
    }
    const std::string suggestion = did_you_mean(word, command_names());
    return fmt::format("unknown command '{}'{}", word, suggestion.empty() ? "; HELP lists the commands" : suggestion);
}

} // namespace everycycle::analyzer::command
