#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer::command {
namespace {

/// What all kinds have: a count, and commands.
void set_with_action(Environment& environment, const Arguments& arguments, Breakpoint breakpoint) {
    if (const Expression* count = arguments.find("count")) {
        breakpoint.count = environment.count(*count, 1);
    }
    if (const Expression* commands = arguments.find("commands"); commands != nullptr && !commands->word.empty()) {
        breakpoint.commands = quoted_script(*commands, environment.source);
        if (std::ranges::any_of(breakpoint.commands->statements, [](const Statement& statement) {
                return statement.form != nullptr && statement.form->nature == Form::Nature::MovesTarget;
            })) {
            throw CommandError(commands->source, "a breakpoint's commands cannot run or reset the target, which goes "
                                                 "on unless they set _break_ = 1");
        }
    }
    environment.breakpoints.set(std::move(breakpoint));
}

bool tests_its_operand(const Expression& expression) {
    return is_condition(expression) || expression.kind == Expression::Kind::Bit ||
           (expression.kind == Expression::Kind::Binary && expression.word == "&");
}

void break_on_code(Environment& environment, const Arguments& arguments) {
    const Expression& where = arguments["address|condition"];
    Breakpoint breakpoint{.expression = std::string(where.source)};
    if (environment.named_function(where) == nullptr) {
        Formula formula = environment.compile(where, environment.session.pc());
        const Term& term = formula.term();
        if (tests_its_operand(where) || !term.virtual_register.empty() ||
            (term.object && term.object().type->kind != Type::Kind::Pointer)) {
            breakpoint.kind = Breakpoint::Kind::Condition;
            breakpoint.condition = std::move(formula);
        }
    }
    if (!breakpoint.condition) {
        const std::vector<Address> addresses = environment.instruction_copies(where);
        breakpoint.range = {addresses.front(), addresses.front()};
        breakpoint.copies.assign(addresses.begin() + 1, addresses.end());
    }
    set_with_action(environment, arguments, std::move(breakpoint));
}

/// `BS WRITE level > 3` watches what its condition starts with.
void break_on_access(Environment& environment, const Arguments& arguments) {
    Expression condition = arguments["object"];
    Expression* watched = &condition;
    while (tests_its_operand(*watched)) {
        watched = watched->operands.data();
    }
    const bool takes_address = watched->kind == Expression::Kind::Unary && watched->word == "&";
    const Formula object =
        environment.compile(takes_address ? watched->operands[0] : *watched, environment.session.pc());
    if (object.term().set && !object.term().object && !arguments.has("length")) {
        throw CommandError(watched->source, "only memory can be watched; for a pin, use a condition or wwatch");
    }
    Breakpoint breakpoint{.kind = arguments.has("READ")    ? Breakpoint::Kind::Read
                                  : arguments.has("WRITE") ? Breakpoint::Kind::Write
                                                           : Breakpoint::Kind::ReadWrite,
                          .range = watched_range(object.term()),
                          .expression = std::string(condition.source)};
    if (const Expression* length = arguments.find("length")) {
        const std::uint64_t last = breakpoint.range.first + environment.count(*length, 1) - 1;
        breakpoint.range.last = std::min<std::uint64_t>(last, std::numeric_limits<Address>::max());
    }
    if (watched != &condition) {
        if (!object.term().object || takes_address) {
            *watched = {
                .kind = Expression::Kind::Call, .source = watched->source, .word = "_RBYTE", .operands = {*watched}};
        }
        breakpoint.condition = environment.compile(condition, environment.session.pc());
    }
    set_with_action(environment, arguments, std::move(breakpoint));
}

void kill_breakpoints(Environment& environment, const Arguments& arguments) {
    environment.breakpoints.kill(chosen_indexes(environment, arguments, environment.breakpoints.count()));
}

void switch_breakpoints(Environment& environment, const Arguments& arguments) {
    Breakpoints& all = environment.breakpoints;
    all.enable(chosen_indexes(environment, arguments, all.count()), arguments.has("BE"));
}

void list_breakpoints(Environment& environment, const Arguments& /*arguments*/) {
    environment.print(environment.breakpoints.listing());
}

} // namespace

std::vector<Form> breakpoint_forms() {
    return {
        {"BS READ|WRITE|READWRITE object[, count[, \"commands\"]]", "Break after an access, as in BS WRITE level > 3",
         break_on_access},
        {"BS address|condition[, count[, \"commands\"]]", "Stop from that pass on, or do the commands and go on",
         break_on_code},
        {"BA READ|WRITE|READWRITE object, length[, count[, \"commands\"]]",
         "Break after an access to any of these bytes", break_on_access},
        {"BK *", "Remove all breakpoints", kill_breakpoints},
        {"BK n[, n]...", "Remove breakpoints by index", kill_breakpoints},
        {"BD *", "Disable all breakpoints", switch_breakpoints},
        {"BD n[, n]...", "Disable breakpoints by index", switch_breakpoints},
        {"BE *", "Enable all breakpoints", switch_breakpoints},
        {"BE n[, n]...", "Enable breakpoints by index", switch_breakpoints},
        {"BL", "List the breakpoints", list_breakpoints},
    };
}

} // namespace everycycle::analyzer::command
