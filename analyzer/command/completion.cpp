#include "command/evaluator.hpp"
#include "command/help.hpp"
#include "command/interpreter.hpp"
#include "program/text.hpp"

#include <algorithm>
#include <cctype>

namespace everycycle::analyzer {
namespace {

bool is_name_character(char character) {
    return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_' || character == ':' ||
           character == '.';
}

/// `before` is the command up to the word, in lower case and without blanks.
std::vector<std::string_view> words_after(const Program& program, std::string_view before) {
    if (before.empty() || before == "help") {
        return command::command_names();
    }
    if (before == "reset") {
        return {"PA"};
    }
    std::vector<std::string_view> words;
    words.reserve(program.functions.size());
    for (const Function& function : program.functions) {
        // A C++ function's parameters can be left out.
        words.push_back(std::string_view(function.name).substr(0, function.name.find('(')));
    }
    if (before == "pa") {
        words.insert(words.end(), {"KILL", "RESET"});
        return words;
    }
    for (const Symbol& symbol : program.symbols) {
        words.emplace_back(symbol.name);
    }
    std::ranges::copy(command::Evaluator::own_names(), std::back_inserter(words));
    return words;
}

} // namespace

Completion complete_command(const Program& program, std::string_view line) {
    Completion completion{.start = line.size()};
    while (completion.start > 0 && is_name_character(line[completion.start - 1])) {
        --completion.start;
    }
    const std::string_view word = line.substr(completion.start);
    const std::string_view lead = line.substr(0, completion.start);
    std::string before = lower_case(lead.substr(lead.rfind(';') + 1));
    std::erase(before, ' ');

    std::vector<std::string>& candidates = completion.candidates;
    for (const std::string_view name : words_after(program, before)) {
        if (!name.empty() && equal_ignoring_case(name.substr(0, word.size()), word)) {
            candidates.emplace_back(name);
        }
    }
    std::ranges::sort(candidates);
    candidates.erase(std::unique(candidates.begin(), candidates.end()), candidates.end());
    return completion;
}

} // namespace everycycle::analyzer
