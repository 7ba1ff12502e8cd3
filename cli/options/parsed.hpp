#pragma once

#include "machine/error.hpp"

#include <CLI/CLI.hpp>

#include <functional>
#include <string>
#include <utility>
#include <vector>

namespace everycycle::cli {

using TakeValue = std::function<void(const std::string&)>;

/// An option whose value `take` parses. Its InputError is reported under the option's name.
inline CLI::Option* add_parsed(CLI::App& app, const std::string& name, const std::string& type, const std::string& help,
                               const TakeValue& take) {
    const auto checked = [name, take](const CLI::results_t& values) {
        try {
            take(values.back());
        } catch (const InputError& error) {
            throw CLI::ValidationError(name, error.what());
        }
        return true;
    };
    return app.add_option(name, CLI::callback_t(checked), help)->type_name(type);
}

/// May be given often. Values are taken in the order of the command line, also between different options.
inline CLI::Option* add_repeated(CLI::App& app, const std::string& name, const std::string& type,
                                 const std::string& help, const TakeValue& take) {
    return add_parsed(app, name, type, help, take)->trigger_on_parse();
}

template <typename Value>
CLI::Option* add_choice(CLI::App& app, const std::string& name, Value& value,
                        const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
    const std::string names = CLI::detail::join(
        choices, [](const auto& choice) { return choice.first; }, "|");
    return add_parsed(app, name, names, help, [&value, choices, names](const std::string& text) {
        const auto choice = std::ranges::find(choices, text, &std::pair<std::string, Value>::first);
        if (choice == choices.end()) {
            throw InputError("'" + text + "' is not one of " + names);
        }
        value = choice->second;
    });
}

} // namespace everycycle::cli
