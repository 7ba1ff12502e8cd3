#include "command/interpreter.hpp"

#include "command/environment.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

command::SourcePtr typed_source(std::string text) {
    return std::make_shared<command::Source>(command::Source{std::move(text)});
}

std::optional<Stop> run_source(command::Environment& environment, command::SourcePtr source) {
    command::Script script(std::move(source));
    return environment.enter([&] { environment.run(script); });
}

} // namespace

bool is_unfinished_command(std::string_view text) {
    try {
        command::parse_script(text);
        return false;
    } catch (const command::CommandError& error) {
        return (error.place == text.end() && text.ends_with('\n')) ||
               std::string_view(error.what()).starts_with("expected '*/'");
    }
}

Interpreter::Interpreter(Session& session, Output output)
    : environment_(std::make_unique<command::Environment>(session, std::move(output))) {}

Interpreter::~Interpreter() = default;

std::optional<Stop> Interpreter::execute(const CommandSource& commands) {
    const auto* path = std::get_if<std::filesystem::path>(&commands);
    return run_source(*environment_, path != nullptr ? command::read_script(*path, path->parent_path())
                                                     : typed_source(std::get<std::string>(commands)));
}

std::optional<Stop> Interpreter::execute(std::string text, std::string origin, std::size_t first_line) {
    const command::Source source{.text = std::move(text), .origin = std::move(origin), .first_line = first_line};
    return run_source(*environment_, std::make_shared<command::Source>(source));
}

Stop Interpreter::go(std::span<const Address> until) {
    return *environment_->enter([&] { environment_->go(until); });
}

bool Interpreter::has_exited() const { return environment_->exited; }

std::vector<Address> Interpreter::copies_of(std::string_view expression) {
    const Address first = address_of(expression);
    if (environment_->names.lookup().find(expression)) {
        return {first};
    }
    const command::Setting source(environment_->source, typed_source(std::string(expression)));
    return environment_->instruction_copies(command::parse_expression(environment_->source->text));
}

Address Interpreter::address_of(std::string_view expression) {
    // Names such as "operator()" or "Filter<8>::step" need no quotes here.
    const auto named = environment_->names.lookup().find(expression);
    if (named && named->function != nullptr) {
        return named->address;
    }
    try {
        const command::Setting source(environment_->source, typed_source(std::string(expression)));
        return environment_->code_address(command::parse_expression(environment_->source->text));
    } catch (const command::CommandError& error) {
        throw InputError(printable(fmt::format("'{}': {}", expression, error.what())));
    }
}

command::Formula Interpreter::compile(std::string expression, Address pc) {
    const command::SourcePtr source = typed_source(std::move(expression));
    return within(*source, [&] {
        return command::Formula(*environment_, command::parse_expression(source->text), {source, pc});
    });
}

std::vector<std::string> Interpreter::buttons() const {
    std::vector<std::string> labels(environment_->buttons.size());
    std::ranges::transform(environment_->buttons, labels.begin(), &command::Environment::Button::label);
    return labels;
}

std::vector<std::string> Interpreter::script_names() const {
    std::vector<std::string> names;
    for (const auto& group : {environment_->function_names(), environment_->names.own_names()}) {
        names.insert(names.end(), group.begin(), group.end());
    }
    return names;
}

Interpreter::Attendance& Interpreter::attendance() { return environment_->attendance; }

void Interpreter::set_step_size(StepSize size) {
    environment_->step_size = size;
    environment_->chosen_step_size.reset();
}

} // namespace everycycle::analyzer
