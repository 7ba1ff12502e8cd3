#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer::command {
namespace {

void go(Environment& environment, const Arguments& arguments) {
    const Expression* stop = arguments.find("stop");
    const auto until = stop != nullptr ? environment.instruction_copies(*stop) : std::vector<Address>{};
    if (const Expression* start = arguments.find("start")) {
        environment.move_target([&] {
            environment.session.set_register("PC", environment.code_address(*start));
            return std::nullopt;
        });
    }
    environment.go(until);
}

template <Stop (Session::*OneStep)(StepSize)> void step(Environment& environment, const Arguments& arguments) {
    std::uint64_t left = arguments.has("n") ? environment.count(arguments["n"], 1) : 1;
    // µVision steps by lines while its source window is in front, and scripts count on that.
    const StepSize size =
        environment.chosen_step_size.value_or(environment.source->is_file ? StepSize::Line : environment.step_size);
    environment.move_target([&] {
        for (;;) {
            Stop stop = (environment.session.*OneStep)(size);
            if (--left == 0 || stop.reason != StopReason::Until || environment.attendance.is_interrupted()) {
                return stop;
            }
        }
    });
}

void choose_step(Environment& environment, const Arguments& arguments) {
    environment.chosen_step_size = arguments.has("LINES") ? StepSize::Line : StepSize::Instruction;
}

void step_out(Environment& environment, const Arguments& /*arguments*/) {
    environment.move_target([&] { return environment.session.step_out(); });
}

void reset(Environment& environment, const Arguments& arguments) {
    reset_target(environment);
    if (arguments.has("MAP")) {
        environment.warn(arguments.source, "the chip is reset, but its memory map and its program stay");
    }
}

void evaluate(Environment& environment, const Arguments& arguments) {
    const Number number = environment.evaluate(arguments["expression"]).number;
    const std::string decimal = number_text(number, 10);
    environment.print(std::holds_alternative<double>(number)
                          ? decimal + "\n"
                          : fmt::format("{} {}\n", number_text(number, 16), decimal));
}

void leave(Environment& environment, const Arguments& /*arguments*/) { environment.leave(); }

} // namespace

void reset_target(Environment& environment) {
    environment.move_target([&] {
        environment.signals.kill_all();
        environment.session.reset();
        return std::nullopt;
    });
}

std::vector<Form> running_forms() {
    constexpr Form::Nature moves = Form::Nature::MovesTarget;
    return {{"RESET [MAP]", "Reset the chip, end the signal functions and keep the figures", reset, moves},
            {"G [start][, stop]", "Run; 'G, main' runs to main", go, moves},
            {"T [n]", "Step into calls", step<&Session::step_into>, moves},
            {"P [n]", "Step over calls", step<&Session::step_over>, moves},
            {"STEP LINES|INSTRUCTIONS", "Choose what T and P count", choose_step},
            {"O", "Run until this function returns", step_out, moves},
            {"EVAL expression", "Print a C expression in hex and decimal", evaluate},
            {"EXIT", "End the script and the run", leave}};
}

} // namespace everycycle::analyzer::command
