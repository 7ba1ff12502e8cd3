#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer::command {
namespace {

void define_variables(Environment& environment, const Arguments& arguments) {
    const Expression& spelling = arguments["type"];
    const Type& type = *at_place(spelling.source, [&] { return &environment.names.type(spelling.word); });
    const Expression* value = arguments.find("value");
    const Value initial = value != nullptr ? environment.evaluate(*value) : Value{};
    for (const Expression& name : arguments.all("name")) {
        environment.names.define(name.word, type).set(initial);
        if (environment.view.find_register(name.word) || environment.names.is_program_symbol(name.word)) {
            environment.warn(name.source,
                             fmt::format("'{}' still means the target's own, which comes first", name.word));
        }
    }
}

void define_function(Environment& environment, const Arguments& arguments) {
    auto routine =
        std::make_shared<Routine>(environment, arguments["definition"], environment.source, arguments.has("SIGNAL"));
    const std::string_view name = routine->name();
    const std::string call = fmt::format("{}(1)", name);
    if (routine->parameter_count() != 0 && parse_script(call).front().form != nullptr) {
        environment.warn(arguments.source,
                         fmt::format("at the start of a command, {0}(...) still means the command {0}; "
                                     "give the function another name",
                                     name));
    }
    RoutinePtr& named = environment.routines[lower_case(name)];
    environment.signals.kill(named);
    named = std::move(routine);
}

RoutinePtr& named_routine(Environment& environment, const Expression& name) {
    const auto found = environment.routines.find(lower_case(name.word));
    if (found == environment.routines.end() || !found->second) {
        throw CommandError(name.source, fmt::format("no function '{}' is defined; DIR FUNC lists them", name.word));
    }
    return found->second;
}

void kill_functions(Environment& environment, const Arguments& arguments) {
    const RoutinePtr only = arguments.has("*") ? nullptr : named_routine(environment, arguments["name"]);
    for (auto& [key, routine] : environment.routines) {
        if (!only || routine == only) {
            environment.signals.kill(std::exchange(routine, nullptr));
        }
    }
}

void kill_signals(Environment& environment, const Arguments& arguments) {
    if (arguments.has("*")) {
        environment.signals.kill_all();
    } else {
        environment.signals.kill(named_routine(environment, arguments["name"]));
    }
}

void list_signals(Environment& environment, const Arguments& /*arguments*/) {
    environment.print(environment.signals.listing());
}

void define_button(Environment& environment, const Arguments& arguments) {
    constexpr std::size_t most_buttons = 64;
    std::vector<Environment::Button>& buttons = environment.buttons;
    Environment::Button button{printable(arguments["label"].word),
                               quoted_source(arguments["commands"], environment.source)};
    // A script that is read again leaves the toolbox as it was.
    if (std::ranges::any_of(buttons, [&](const Environment::Button& each) {
            return each.label == button.label && each.commands->text == button.commands->text;
        })) {
        return;
    }
    if (buttons.size() == most_buttons) {
        throw InputError(fmt::format("the toolbox holds {} buttons at most", most_buttons));
    }
    buttons.push_back(std::move(button));
}

/// Buttons are numbered from 1.
auto numbered_button(Environment& environment, const Arguments& arguments) {
    const std::uint64_t number = environment.count(arguments["n"], 1);
    if (number > environment.buttons.size()) {
        throw InputError(fmt::format("there is no button {}; BUTTON lists them", number));
    }
    return environment.buttons.begin() + static_cast<std::ptrdiff_t>(number - 1);
}

void kill_buttons(Environment& environment, const Arguments& arguments) {
    if (arguments.has("*")) {
        environment.buttons.clear();
    } else {
        environment.buttons.erase(numbered_button(environment, arguments));
    }
}

void press_button(Environment& environment, const Arguments& arguments) {
    Script script(numbered_button(environment, arguments)->commands);
    environment.run(script);
}

void list_buttons(Environment& environment, const Arguments& /*arguments*/) {
    std::string text;
    std::size_t number = 0;
    for (const Environment::Button& button : environment.buttons) {
        text += fmt::format("  {}: {}: {}\n", ++number, button.label, printable(button.commands->text));
    }
    environment.print(text.empty() ? "No button is defined.\n" : text);
}

} // namespace

std::vector<Form> definition_forms() {
    return {{"DEFINE BUTTON \"label\", \"commands\"", "Add a button to the toolbox", define_button},
            {"DEFINE type name[, name]...", "Make variables for scripts", define_variables},
            {"DEFINE type name = value", "", define_variables},
            {"FUNC definition", "Define a function in C: FUNC int twice(int n) { return 2 * n; }", define_function},
            {"SIGNAL definition", "Define a function that runs beside the firmware", define_function},
            {"SIGNAL STATE", "List the signal functions that are running", list_signals},
            {"SIGNAL KILL *", "End all of them", kill_signals},
            {"SIGNAL KILL name", "End one", kill_signals},
            {"KILL FUNC *", "Remove all functions", kill_functions},
            {"KILL FUNC name", "Remove one", kill_functions},
            {"KILL BUTTON *", "Remove all buttons", kill_buttons},
            {"KILL BUTTON n", "Remove one", kill_buttons},
            {"BUTTON", "List the buttons", list_buttons},
            {"BUTTON n", "Press one", press_button}};
}

} // namespace everycycle::analyzer::command
