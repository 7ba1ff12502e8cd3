#pragma once

#include "machine/error.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <charconv>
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

inline CLI::Option* add_number(CLI::App& app, const std::string& name, unsigned least, unsigned most,
                               const std::string& help, const std::function<void(unsigned)>& take) {
    return add_parsed(app, name, "N", help, [=](const std::string& text) {
        unsigned number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        if (error != std::errc{} || *end != '\0' || number < least || number > most) {
            throw InputError(fmt::format("'{}' is not a whole number from {} to {}", text, least, most));
        }
        take(number);
    });
}

/// `path` may be an optional.
inline CLI::Option* add_path(CLI::App& app, const std::string& name, const std::string& help, auto& path) {
    return add_parsed(app, name, "FILE", help, [&path](const std::string& text) { path = text; });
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
