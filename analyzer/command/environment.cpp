#include "command/environment.hpp"

#include "command/built_ins.hpp"
#include "program/text.hpp"
#include "report/units.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer::command {
namespace {

constexpr std::uint64_t most_effort = 2'000'000;
constexpr std::uint64_t command_effort = 20;
constexpr unsigned deepest_nesting = 64;

} // namespace

Environment::Level::Level(Environment& environment) : depth_(environment.depth_, environment.depth_ + 1) {
    if (environment.depth_ > deepest_nesting) {
        throw InputError(fmt::format("functions and commands may call each other {} deep at most", deepest_nesting));
    }
}

Environment::Environment(Session& target, Interpreter::Output output) : session(target), output_(std::move(output)) {}

std::optional<Stop> Environment::enter(const std::function<void()>& work) {
    const Setting stop(last_stop_, std::nullopt);
    if (!running_) {
        exited = false;
        warned_.clear();
    }
    effort_ = 0;
    try {
        work();
    } catch (const Abandoned&) {
        // What has been done stands.
    } catch (const InputError&) {
        end_line();
        throw;
    }
    if (std::exchange(names.break_requested, false) && running_) {
        session.interrupt();
    }
    end_line();
    logs.flush();
    return last_stop_;
}

bool Environment::react(const std::function<void()>& work) {
    const bool is_awaited = running_;
    const Setting running(running_, true);
    names.break_requested = false;
    try {
        work();
    } catch (const Abandoned&) {
        return true;
    } catch (const InputError& error) {
        // A debugger may step the session by itself, and then no command is there to fail.
        if (!is_awaited) {
            print(fmt::format("{}\n", error.what()));
        } else if (!failure_) {
            failure_ = std::current_exception();
        }
        return true;
    }
    return std::exchange(names.break_requested, false);
}

void Environment::run(Script& script) {
    const Level level(*this);
    const Setting text(source, script.source);
    within(*script.source, [&] {
        for (std::size_t index = 0; index < script.statements.size(); ++index) {
            const auto& [form, arguments] = script.statements[index];
            effort_ = depth_ == 1 ? 0 : effort_;
            at_place(arguments.source, [&, &performed = form, &given = arguments] {
                spend(performed != nullptr ? command_effort : 1);
                performed != nullptr ? performed->perform(*this, given) : compute(script, index);
            });
        }
    });
}

void Environment::compute(Script& script, std::size_t index) {
    const Expression& expression = script.statements[index].arguments.given.front().expression;
    std::shared_ptr<const Formula> formula = script.formulas.empty() ? nullptr : script.formulas[index];
    try {
        formula = formula ? formula : std::make_shared<Formula>(compile(expression, session.pc()));
    } catch (const InputError&) {
        if (expression.kind == Expression::Kind::Name && !did_you_mean(expression.word, command_names()).empty()) {
            throw InputError(unknown_command(expression.word));
        }
        throw;
    }
    if (!script.formulas.empty() && !formula->uses_locals()) {
        script.formulas[index] = formula;
    }
    const Term& term = formula->term();
    if (term.is_action) {
        term.get();
        return;
    }
    if (!term.object) {
        return print(number_text(term.get().number, names.radix) + "\n");
    }
    const Object object = term.object();
    const bool has_parts = object.type->kind == Type::Kind::Struct || object.type->kind == Type::Kind::Array;
    print(printable(has_parts ? object.text(view, names.radix)
                              : number_text(names.value_of(object).number, names.radix)) +
          "\n");
}

void Environment::move_target(const std::function<std::optional<Stop>()>& work) {
    if (running_) {
        throw InputError("the target is running; stop it first");
    }
    const Setting running(running_, true);
    const std::optional<Stop> stop = work();
    last_stop_ = stop ? stop : last_stop_;
    if (const auto failure = std::exchange(failure_, nullptr)) {
        std::rethrow_exception(failure);
    }
    if (exited || (stop && stop->reason == StopReason::Interrupted)) {
        throw Abandoned{};
    }
}

void Environment::go(std::span<const Address> until) {
    move_target([&] {
        Stop stop = session.go_to_any(until);
        while (stop.reason == StopReason::Halted && attendance.wakes()) {
            stop = session.go_to_any(until);
        }
        return stop;
    });
}

void Environment::leave() {
    exited = true;
    names.break_requested = true;
    throw Abandoned{};
}

void Environment::spend(std::uint64_t effort) {
    if (const Cycles now = session.cycles(); std::exchange(effort_cycle_, now) != now) {
        effort_ = 0;
    }
    effort_ += effort;
    if (effort_ > most_effort) {
        throw InputError(fmt::format("stopped after {} passes in which no simulated time went by; the target runs only "
                                     "while a SIGNAL function waits in twatch, swatch, wwatch or rwatch",
                                     format_count(most_effort)));
    }
    if (!running_ && attendance.is_interrupted()) {
        throw Abandoned{};
    }
}

Value Environment::evaluate(const Expression& expression) { return compile(expression, session.pc()).term().get(); }

Address Environment::data_address(const Expression& expression) {
    return at_place(expression.source, [&] {
        const Formula formula = compile(expression, session.pc());
        const Term& term = formula.term();
        const bool points = term.object && term.object().type->kind == Type::Kind::Pointer;
        return term.object && !points ? term.object().address() : address_of(term.get());
    });
}

const Function* Environment::named_function(const Expression& expression) {
    return at_place(expression.source, [&] { return names.function(expression); });
}

Address Environment::last_code_address(const Expression& expression) {
    return at_place(expression.source, [&] {
        if (const Function* function = names.function(expression)) {
            return function->entry;
        }
        const Formula formula = compile(expression, session.pc());
        const Term& term = formula.term();
        if (term.object && term.object().type->kind != Type::Kind::Pointer) {
            throw InputError(fmt::format("'{}' is a variable, not a place in the code", expression.source));
        }
        if (is_condition(expression)) {
            throw InputError("this is a condition, not a place in the code");
        }
        return view.in_code(address_of(term.get()), term.is_address);
    });
}

Address Environment::code_address(const Expression& expression) {
    const Address address = view.instruction_at(last_code_address(expression));
    std::uint8_t byte = 0;
    at_place(expression.source, [&] { session.read_memory(address, {&byte, 1}); });
    return address;
}

Address Environment::instruction_address(const Expression& expression) {
    const Address address = code_address(expression);
    at_place(expression.source, [&] { session.check_instruction_start(address); });
    return address;
}

std::vector<Address> Environment::instruction_copies(const Expression& expression) {
    const Address first = instruction_address(expression);
    const auto line = expression.kind == Expression::Kind::Qualified ? names.line(expression.word) : std::nullopt;
    if (line && line->may_lack_some) {
        warn(expression.source, "the compiler does not say whether it has copied this line within a function, so only "
                                "the first start in each counts; everycycle.h marks every copy");
    }
    if (line && !line->moved_into.empty()) {
        warn(expression.source, fmt::format("this line has no code, so the start of {} counts", line->moved_into));
    }
    return line ? line->addresses : std::vector{first};
}

std::uint64_t Environment::count(const Expression& expression, std::uint64_t least) {
    const Number number = evaluate(expression).number;
    const auto* integer = std::get_if<std::int64_t>(&number);
    if (integer == nullptr || *integer < static_cast<std::int64_t>(least)) {
        throw CommandError(expression.source, fmt::format("expected a whole number from {} up", least));
    }
    return static_cast<std::uint64_t>(*integer);
}

std::vector<std::size_t> Environment::indexes(std::span<const Expression> expressions) {
    std::vector<std::size_t> numbers;
    for (const Expression& expression : expressions) {
        numbers.push_back(count(expression, 0));
    }
    return numbers;
}

void Environment::print(std::string_view lines) {
    end_line();
    logs.commands.write(lines);
    output_(lines);
    effort_ += lines.size() / 8;
}

void Environment::print_unfiltered(std::string_view bytes) {
    constexpr std::size_t longest_line = 4096;
    open_line_ += filter_.feed(bytes);
    if (const std::size_t last = open_line_.rfind('\n'); last != std::string::npos) {
        std::string rest = open_line_.substr(last + 1);
        print(std::exchange(open_line_, {}).substr(0, last + 1));
        open_line_ = std::move(rest);
    } else if (open_line_.size() > longest_line) {
        end_line();
    }
}

void Environment::end_line() {
    if (!open_line_.empty()) {
        print(std::exchange(open_line_, {}) + "\n");
    }
}

void Environment::warn(const Source& text, std::string_view place, std::string_view cause) {
    constexpr std::size_t most_warnings = 100;
    if (warned_.size() <= most_warnings && warned_.insert(place.data()).second) {
        print(warned_.size() > most_warnings
                  ? "Further warnings are left out.\n"
                  : fmt::format("{}: warning: {}\n", text.position(place.data()), printable(cause)));
    }
}

Number Environment::ask(const std::string& prompt) {
    end_line();
    const std::optional<std::string> answer = attendance.ask(prompt);
    if (!answer) {
        throw InputError(fmt::format("no answer came to '{}'", prompt));
    }
    // An answer may come down the pipe that feeds the firmware, so it is a number and nothing more.
    const bool negative = trimmed(*answer).starts_with('-');
    try {
        const Expression number = parse_expression(trimmed(*answer).substr(negative ? 1 : 0));
        if (number.kind == Expression::Kind::Literal) {
            return apply(Operator::Multiply, number.value, {std::int64_t{negative ? -1 : 1}, Rank::Wide}).number;
        }
    } catch (const CommandError&) {
        // Its place is not in the script.
    }
    throw InputError(fmt::format("'{}' is not a number", printable(*answer)));
}

std::vector<std::string_view> Environment::function_names() const {
    std::vector<std::string_view> found;
    std::ranges::transform(built_ins(), std::back_inserter(found), &BuiltIn::name);
    for (const auto& [key, routine] : routines) {
        if (routine) {
            found.emplace_back(routine->name());
        }
    }
    return found;
}

} // namespace everycycle::analyzer::command
