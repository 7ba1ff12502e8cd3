#include "command/interpreter.hpp"

#include "command/arithmetic.hpp"
#include "command/breakpoints.hpp"
#include "command/evaluator.hpp"
#include "command/help.hpp"
#include "command/pa_listing.hpp"
#include "program/file.hpp"
#include "program/text.hpp"
#include "report/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <limits>
#include <numeric>
#include <utility>

namespace everycycle::analyzer {
namespace {

using command::CommandError;
using command::Expression;
using command::Statement;
using command::Verb;

constexpr std::uintmax_t max_script_bytes = 4 << 20;

std::string hex_text(std::int64_t integer) {
    const bool narrow = integer >= std::numeric_limits<std::int32_t>::min() && integer < 0;
    return fmt::format("0x{:08X}", narrow ? static_cast<std::uint32_t>(integer) : static_cast<std::uint64_t>(integer));
}

/// With the digits that tell a float from its neighbours, where it is one.
std::string real_text(double real) {
    const auto narrow = static_cast<float>(real);
    return narrow == real ? fmt::to_string(narrow) : fmt::to_string(real);
}

bool moves_target(const Statement& statement) {
    const Verb verb = statement.verb;
    return verb == Verb::Go || verb == Verb::StepInto || verb == Verb::StepOver || verb == Verb::StepOut ||
           verb == Verb::Reset;
}

/// Turns a CommandError from `work` into one that a person can find.
template <typename Work> auto within_text(std::string_view text, std::string_view origin, const Work& work) {
    try {
        return work();
    } catch (const CommandError& error) {
        throw command::LocatedError(error.located(text, origin));
    }
}

} // namespace

struct Interpreter::State {
    State(Session& target, Output sink) : session(target), print(std::move(sink)) {}

    std::optional<Stop> run_text(std::string_view text, std::string_view origin);
    std::optional<Stop> run_statement(const Statement& statement);
    std::optional<Stop> perform(const Statement& statement);
    /// Does work that runs or resets the target.
    std::optional<Stop> move_target(const std::function<std::optional<Stop>()>& work);

    void add_range(std::span<const Expression> ends);
    void kill_all_ranges();
    std::vector<std::size_t> indexes(std::span<const Expression> arguments);
    Stop go(std::span<const Expression> arguments);
    Stop run_until(std::optional<Address> until);
    Stop step(Stop (Session::*one_step)(StepSize), std::span<const Expression> arguments);
    void set_breakpoint(std::span<const Expression> arguments);
    bool stops_at(Address address);
    void evaluate(const Expression& expression);
    void compute(const Expression& expression);

    Session& session;
    Output print;
    command::Evaluator evaluator{session};
    command::Breakpoints breakpoints{session};
    StepSize step_size = StepSize::Instruction;
    std::function<bool()> wakes = [] { return false; };
    bool running = false;
    /// From a breakpoint's command. It waits until the session has stopped.
    std::exception_ptr breakpoint_error;
};

std::optional<Stop> Interpreter::State::run_text(std::string_view text, std::string_view origin) {
    return within_text(text, origin, [&] {
        std::optional<Stop> last;
        for (const Statement& statement : command::parse_script(text)) {
            auto stop = command::at_place(statement.source, [&] { return run_statement(statement); });
            last = stop ? std::move(stop) : std::move(last);
            if (last && last->reason == StopReason::Interrupted) {
                break;
            }
        }
        return last;
    });
}

std::optional<Stop> Interpreter::State::run_statement(const Statement& statement) {
    return moves_target(statement) ? move_target([&] { return perform(statement); }) : perform(statement);
}

std::optional<Stop> Interpreter::State::move_target(const std::function<std::optional<Stop>()>& work) {
    if (running) {
        throw InputError("the target is running; stop it first");
    }
    running = true;
    const std::unique_ptr<bool, void (*)(bool*)> stopped(&running, [](bool* flag) { *flag = false; });
    std::optional<Stop> stop = work();
    if (const auto error = std::exchange(breakpoint_error, nullptr)) {
        std::rethrow_exception(error);
    }
    return stop;
}

std::optional<Stop> Interpreter::State::perform(const Statement& statement) {
    const std::span<const Expression> arguments = statement.arguments;
    switch (statement.verb) {
    case Verb::Go: return go(arguments);
    case Verb::StepInto: return step(&Session::step_into, arguments);
    case Verb::StepOver: return step(&Session::step_over, arguments);
    case Verb::StepOut: return session.step_out();
    case Verb::Reset: session.reset(); break;
    case Verb::ListRanges: print(command::pa_listing(session.snapshot())); break;
    case Verb::AddRange: add_range(arguments); break;
    case Verb::KillRanges: session.kill_ranges(indexes(arguments)); break;
    case Verb::KillAllRanges: kill_all_ranges(); break;
    case Verb::ResetFigures: session.reset_figures(); break;
    case Verb::SetBreakpoint: set_breakpoint(arguments); break;
    case Verb::KillBreakpoints: breakpoints.kill(indexes(arguments)); break;
    case Verb::KillAllBreakpoints: breakpoints.kill_all(); break;
    case Verb::ListBreakpoints: print(breakpoints.listing()); break;
    case Verb::Evaluate: evaluate(arguments[0]); break;
    case Verb::Compute: compute(arguments[0]); break;
    case Verb::Help: print(command::help_text(arguments.empty() ? "" : arguments[0].word)); break;
    }
    return std::nullopt;
}

void Interpreter::State::add_range(std::span<const Expression> ends) {
    const Function* function = evaluator.named_function(ends[0]);
    const Address first = evaluator.code_address(ends[0]);
    const auto text_of = [&](Address address) { return format_address(session.program()->architecture, address); };
    if (ends.size() == 2) {
        const Address last = evaluator.last_code_address(ends[1]);
        if (last < first) {
            throw CommandError(ends[1].source,
                               fmt::format("the end, {}, lies before the start, {}", text_of(last), text_of(first)));
        }
        session.add_range({function != nullptr ? function->name : text_of(first) + "-" + text_of(last), {first, last}});
        return;
    }
    if (function != nullptr) {
        for (const AddressRange extent : function->extents) {
            if (extent.contains(first)) {
                session.add_range({function->name, extent});
                return;
            }
        }
    }
    throw CommandError(ends[0].source, "this is not a function, so the range needs an end: PA start, end");
}

void Interpreter::State::kill_all_ranges() {
    std::vector<std::size_t> all(session.ranges().size());
    std::iota(all.begin(), all.end(), 0);
    session.kill_ranges(all);
}

std::vector<std::size_t> Interpreter::State::indexes(std::span<const Expression> arguments) {
    std::vector<std::size_t> numbers;
    for (const Expression& argument : arguments) {
        numbers.push_back(evaluator.count(argument, 0));
    }
    return numbers;
}

Stop Interpreter::State::go(std::span<const Expression> arguments) {
    const auto until = arguments.size() > 1 ? std::optional(evaluator.code_address(arguments[1])) : std::nullopt;
    if (arguments[0].kind != Expression::Kind::Absent) {
        session.set_register("PC", evaluator.code_address(arguments[0]));
    }
    return run_until(until);
}

Stop Interpreter::State::run_until(std::optional<Address> until) {
    for (;;) {
        Stop stop = session.go(until);
        if (stop.reason != StopReason::Halted || !wakes()) {
            return stop;
        }
    }
}

Stop Interpreter::State::step(Stop (Session::*one_step)(StepSize), std::span<const Expression> arguments) {
    for (std::uint64_t left = arguments.empty() ? 1 : evaluator.count(arguments[0], 1);;) {
        Stop stop = (session.*one_step)(step_size);
        if (--left == 0 || stop.reason != StopReason::Until) {
            return stop;
        }
    }
}

void Interpreter::State::set_breakpoint(std::span<const Expression> arguments) {
    command::Breakpoint breakpoint{evaluator.code_address(arguments[0]), std::string(arguments[0].source)};
    if (arguments.size() > 1) {
        breakpoint.count = evaluator.count(arguments[1], 1);
    }
    if (arguments.size() > 2) {
        if (arguments[2].kind != Expression::Kind::String) {
            throw CommandError(arguments[2].source, "expected a command in double quotes");
        }
        breakpoint.command = arguments[2].word;
        try {
            if (std::ranges::any_of(command::parse_script(breakpoint.command), moves_target)) {
                throw InputError("it cannot run or reset the target, which goes on unless it sets _break_ = 1");
            }
        } catch (const InputError& error) {
            throw CommandError(arguments[2].source, fmt::format("in the breakpoint's command: {}", error.what()));
        }
    }
    breakpoints.set(std::move(breakpoint));
}

bool Interpreter::State::stops_at(Address address) {
    const auto breakpoint = breakpoints.pass(address);
    if (!breakpoint || breakpoint->command.empty()) {
        return breakpoint.has_value();
    }
    evaluator.break_requested = false;
    try {
        run_text(breakpoint->command, "breakpoint at " + printable(breakpoint->expression));
    } catch (const InputError&) {
        breakpoint_error = std::current_exception();
    }
    return std::exchange(evaluator.break_requested, false) || breakpoint_error;
}

void Interpreter::State::evaluate(const Expression& expression) {
    const command::Number number = evaluator.evaluate(expression).number;
    const auto* integer = std::get_if<std::int64_t>(&number);
    print(integer != nullptr ? fmt::format("{} {}\n", hex_text(*integer), *integer)
                             : real_text(command::real_of(number)) + "\n");
}

void Interpreter::State::compute(const Expression& expression) {
    const bool lone_name = expression.kind == Expression::Kind::Name;
    if (lone_name && !evaluator.knows(expression) &&
        (command::is_unsupported_command(expression.word) ||
         !did_you_mean(expression.word, command::command_names()).empty())) {
        throw InputError(command::unknown_command(expression.word));
    }
    const command::Number number = evaluator.evaluate(expression).number;
    const bool writes = expression.kind == Expression::Kind::Assignment ||
                        (expression.kind == Expression::Kind::Call && lower_case(expression.word).starts_with("_w"));
    if (writes) {
        return;
    }
    const auto* integer = std::get_if<std::int64_t>(&number);
    print((integer == nullptr      ? real_text(command::real_of(number))
           : evaluator.radix == 16 ? hex_text(*integer)
                                   : std::to_string(*integer)) +
          "\n");
}

Interpreter::Interpreter(Session& session, Output output)
    : state_(std::make_unique<State>(session, std::move(output))) {
    session.on_breakpoint([this](Address address) { return state_->stops_at(address); });
}

Interpreter::~Interpreter() {
    state_->session.on_breakpoint([](Address) { return true; });
}

std::optional<Stop> Interpreter::execute(const CommandSource& commands) {
    if (const auto* text = std::get_if<std::string>(&commands)) {
        return state_->run_text(*text, "command");
    }
    const InputFile file = read_input_file(std::get<std::filesystem::path>(commands), max_script_bytes);
    return state_->run_text(file.content, printable(file.path.string()));
}

Stop Interpreter::go(std::optional<Address> until) {
    return *state_->move_target([&] { return state_->run_until(until); });
}

Address Interpreter::address_of(std::string_view expression) {
    // Names such as "operator()" or "Filter<8>::step" need no quotes here.
    const auto named = state_->evaluator.lookup().find(expression);
    if (named && named->function != nullptr) {
        return named->address;
    }
    try {
        return state_->evaluator.code_address(command::parse_expression(expression));
    } catch (const CommandError& error) {
        throw InputError(printable(fmt::format("'{}': {}", expression, error.what())));
    }
}

void Interpreter::on_halt(std::function<bool()> listener) { state_->wakes = std::move(listener); }

void Interpreter::set_step_size(StepSize size) { state_->step_size = size; }

} // namespace everycycle::analyzer
