#include "command/routine.hpp"

#include "command/environment.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer::command {

using StepKind = RoutineCode::Step::Kind;

Routine::Routine(Environment& environment, Expression definition, SourcePtr source, bool is_signal)
    : environment_(environment), definition_(std::move(definition)), source_(std::move(source)), is_signal_(is_signal),
      result_(environment.names.type(definition_.word)), code_(flatten(environment, definition_, is_signal)) {}

std::string Routine::heading() const {
    std::vector<std::string> parameters;
    for (const Expression& parameter : std::span(definition_.operands).subspan(1, definition_.operands.size() - 2)) {
        parameters.push_back(printable(parameter.word) + " " + parameter.operands[0].word);
    }
    return fmt::format("{} {}({})", definition_.word.empty() ? "int" : printable(definition_.word), name(),
                       fmt::join(parameters, ", "));
}

bool Routine::gives_value() const {
    return !is_signal_ && std::ranges::any_of(code_.steps, [](const RoutineCode::Step& step) {
        return step.kind == StepKind::Return && step.expression->kind != Expression::Kind::Absent;
    });
}

Value Routine::call(std::span<const Value> arguments) {
    start(arguments);
    resume();
    return result_.value;
}

void Routine::start(std::span<const Value> arguments) {
    if (active_) {
        throw InputError(fmt::format("{} is running already; a debug function cannot call itself", name()));
    }
    if (arguments.size() != parameter_count()) {
        throw InputError(fmt::format("expected the arguments of {}", heading()));
    }
    for (std::size_t index = 0; index < code_.locals.size(); ++index) {
        code_.locals[index].cell.set(index < arguments.size() ? arguments[index] : Value{});
    }
    environment_.spend(1 + code_.locals.size() / 16);
    result_.set({});
    next_ = 0;
}

std::optional<Wait> Routine::resume() {
    if (const Program* program = environment_.session.program().get(); std::exchange(program_, program) != program) {
        std::ranges::for_each(code_.steps, [](RoutineCode::Step& step) { step.term = {}; });
    }
    const Environment::Level level(environment_);
    const Setting running(active_, true);
    return within(*source_, [&] { return run_steps(); });
}

std::optional<Wait> Routine::run_steps() {
    Value selected;
    while (next_ < code_.steps.size()) {
        RoutineCode::Step& step = code_.steps[next_++];
        if (step.kind == StepKind::Pause) {
            return Wait{step.wait, &term_of(step), step.place};
        }
        at_place(step.place, [&] {
            bool jumps = false;
            switch (const Value value = step.kind == StepKind::Jump ? Value{} : term_of(step).get(); step.kind) {
            case StepKind::Jump: jumps = true; break;
            case StepKind::JumpIf: jumps = is_true(value); break;
            case StepKind::JumpUnless: jumps = !is_true(value); break;
            case StepKind::Select: selected = value; break;
            case StepKind::JumpIfSelected: jumps = is_true(apply(Operator::Equal, selected, value)); break;
            case StepKind::Return:
                result_.set(value);
                next_ = code_.steps.size();
                break;
            default: break;
            }
            if (jumps && step.target < next_) {
                environment_.spend(1);
            }
            next_ = jumps ? step.target : next_;
        });
    }
    return std::nullopt;
}

const Term& Routine::term_of(RoutineCode::Step& step) {
    if (!step.term.get) {
        const auto local = [&](std::string_view wanted) {
            Cell* other_case = nullptr;
            for (std::size_t index = step.scope; index != RoutineCode::no_local; index = code_.locals[index].outer) {
                RoutineCode::Local& each = code_.locals[index];
                if (each.name == wanted) {
                    return &each.cell;
                }
                other_case = other_case == nullptr && equal_ignoring_case(each.name, wanted) ? &each.cell : other_case;
            }
            return other_case;
        };
        Scope scope{.source = source_, .local = local};
        step.term = compile(environment_, *step.expression, scope);
    }
    return step.term;
}

} // namespace everycycle::analyzer::command
