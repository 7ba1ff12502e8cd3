#pragma once

#include "command/breakpoints.hpp"
#include "command/coverage.hpp"
#include "command/files.hpp"
#include "command/interpreter.hpp"
#include "command/names.hpp"
#include "command/script.hpp"
#include "command/signals.hpp"
#include "command/verbs/probe_readers.hpp"
#include "report/text.hpp"

#include <random>
#include <set>
#include <utility>

namespace everycycle::analyzer::command {

/// Gives a variable another value for as long as it lives.
template <typename Held> class Setting {
public:
    Setting(Held& variable, std::type_identity_t<Held> value)
        : variable_(variable), before_(std::exchange(variable, std::move(value))) {}
    ~Setting() { variable_ = std::move(before_); }
    Setting(const Setting&) = delete;
    Setting& operator=(const Setting&) = delete;

private:
    Held& variable_;
    Held before_;
};

/// All that commands work on, and the running of them. Its members throw InputError.
class Environment {
public:
    /// One call of a debug function, or one text of commands, within another.
    class Level {
    public:
        explicit Level(Environment& environment);

    private:
        Setting<unsigned> depth_;
    };

    struct Button {
        std::string label;
        SourcePtr commands;
    };

    Environment(Session& target, Interpreter::Output output);
    Environment(const Environment&) = delete;
    Environment& operator=(const Environment&) = delete;

    /// For what comes from outside. Gives the last stop if the work ran the target.
    std::optional<Stop> enter(const std::function<void()>& work);
    /// For what is done in answer to the running target. True if that is to stop.
    bool react(const std::function<void()>& work);
    void run(Script& script);
    /// For work that runs or resets the target.
    void move_target(const std::function<std::optional<Stop>()>& work);
    void go(std::span<const Address> until);
    /// EXIT.
    [[noreturn]] void leave();
    /// Counts work that takes no simulated time, in passes of a loop, and ends a script that does nothing else.
    void spend(std::uint64_t effort);

    /// These take a part of `source`. `pc` is the code whose locals are meant.
    Formula compile(const Expression& expression, Address pc) { return {*this, expression, {source, pc}}; }
    Value evaluate(const Expression& expression);
    /// A variable stands for its address here.
    Address data_address(const Expression& expression);
    /// A function's name comes before a register's here, a bare number on an 8051 means code, and the Thumb bit goes.
    Address code_address(const Expression& expression);
    /// As `code_address`, for a place that the target is to reach.
    Address instruction_address(const Expression& expression);
    /// The same, with each copy of a line.
    std::vector<Address> instruction_copies(const Expression& expression);
    /// As `code_address`, but it may be odd: the last byte of something.
    Address last_code_address(const Expression& expression);
    /// The function that the expression names, if it is just a name.
    const Function* named_function(const Expression& expression);
    std::uint64_t count(const Expression& expression, std::uint64_t least);
    std::vector<std::size_t> indexes(std::span<const Expression> expressions);

    /// Whole lines, which are safe to show.
    void print(std::string_view lines);
    /// Any bytes, which may end within a line.
    void print_unfiltered(std::string_view bytes);
    void end_line();
    /// Once for each place.
    void warn(const Source& text, std::string_view place, std::string_view cause);
    void warn(std::string_view place, std::string_view cause) { warn(*source, place, cause); }
    Number ask(const std::string& prompt);
    /// The built-in ones and the scripts' own.
    [[nodiscard]] std::vector<std::string_view> function_names() const;

    Session& session;
    Interpreter::Attendance attendance;
    /// The text whose command is being performed.
    SourcePtr source;
    TargetView view{session};
    Names names{session, view};
    /// By their names in lower case. A function that is killed leaves a null, since calls point here.
    std::map<std::string, RoutinePtr> routines;
    Signals signals{*this};
    Breakpoints breakpoints{*this};
    Logs logs{session};
    CoverageRecord coverage;
    std::vector<Button> buttons;
    std::mt19937 random;
    /// For typed commands, and what STEP has chosen for all.
    StepSize step_size = StepSize::Instruction;
    std::optional<StepSize> chosen_step_size;
    /// Where D and U go on.
    std::optional<Address> next_dump;
    std::optional<Address> next_disassembly;
    unsigned includes = 0;
    bool exited = false;
    ProbeReaders probe_readers{*this};

private:
    /// Unwinds a script after EXIT or an interruption.
    struct Abandoned {};

    void compute(Script& script, std::size_t index);

    Interpreter::Output output_;
    ConsoleFilter filter_;
    std::string open_line_;
    std::set<const char*> warned_;
    std::optional<Stop> last_stop_;
    bool running_ = false;
    unsigned depth_ = 0;
    std::uint64_t effort_ = 0;
    Cycles effort_cycle_ = 0;
    /// From a reaction. It waits until the target has stopped.
    std::exception_ptr failure_;
};

} // namespace everycycle::analyzer::command
