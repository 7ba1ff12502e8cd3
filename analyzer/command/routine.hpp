#pragma once

#include "command/term.hpp"
#include "program/program.hpp"

#include <deque>
#include <span>

namespace everycycle::analyzer::command {

class Environment;

/// What a signal function waits for.
struct Wait {
    enum class Kind : std::uint8_t { Cycles, Seconds, Write, Read };

    Kind kind = Kind::Cycles;
    const Term* argument = nullptr;
    std::string_view place;
};

/// A debug function's statements as a flat list, in which a signal function can pause anywhere.
struct RoutineCode {
    static constexpr std::size_t no_local = -1;

    struct Local {
        std::string_view name;
        Cell cell;
        /// The one that was declared before it, and is still in scope.
        std::size_t outer = no_local;
    };
    struct Step {
        enum class Kind : std::uint8_t { Evaluate, Jump, JumpIf, JumpUnless, Select, JumpIfSelected, Return, Pause };

        Kind kind = Kind::Evaluate;
        const Expression* expression = nullptr;
        std::string_view place;
        /// The innermost local in scope.
        std::size_t scope = no_local;
        std::size_t target = 0;
        Wait::Kind wait = Wait::Kind::Cycles;
        /// Made when the step is first reached, so a function may name what is defined after it.
        Term term;
    };

    /// Parameters first.
    std::deque<Local> locals;
    std::vector<Step> steps;
};

/// Throws CommandError.
RoutineCode flatten(Environment& environment, const Expression& definition, bool is_signal);

/// A FUNC or a SIGNAL. It never runs twice at once, so its variables are part of it. Its members throw InputError.
class Routine {
public:
    Routine(Environment& environment, Expression definition, SourcePtr source, bool is_signal);

    [[nodiscard]] const std::string& name() const { return definition_.operands.front().word; }
    [[nodiscard]] std::size_t parameter_count() const { return definition_.operands.size() - 2; }
    /// Its result, name and parameters.
    [[nodiscard]] std::string heading() const;
    [[nodiscard]] bool is_signal() const { return is_signal_; }
    [[nodiscard]] bool gives_value() const;
    [[nodiscard]] const Source& source() const { return *source_; }

    Value call(std::span<const Value> arguments);
    void start(std::span<const Value> arguments);
    /// Runs on to its next wait, or to its end.
    std::optional<Wait> resume();

private:
    std::optional<Wait> run_steps();
    const Term& term_of(RoutineCode::Step& step);

    Environment& environment_;
    Expression definition_;
    SourcePtr source_;
    bool is_signal_;
    Cell result_;
    RoutineCode code_;
    /// The program whose names the terms hold.
    const Program* program_ = nullptr;
    std::size_t next_ = 0;
    bool active_ = false;
};
using RoutinePtr = std::shared_ptr<Routine>;

} // namespace everycycle::analyzer::command
