#pragma once

#include "session.hpp"

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace everycycle::analyzer {

namespace command {
class Environment;
class Formula;
} // namespace command

/// Commands as text, or a file of them.
using CommandSource = std::variant<std::string, std::filesystem::path>;

struct Completion {
    /// Where the word that a candidate replaces starts. It reaches to the end of the line.
    std::size_t start = 0;
    std::vector<std::string> candidates;
};

/// Commands, keywords and names that the last word of the line can become. `script_names` are the interpreter's.
Completion complete_command(const Program& program, std::span<const std::string> script_names, std::string_view line);
/// True if the text ends within a function, a bracket or a comment, so that another line must follow.
bool is_unfinished_command(std::string_view text);

/// Runs µVision commands against a session, on the thread that runs the session.
///
/// The session must outlive it. Breakpoints may be set through either; it adds their counts and commands.
class Interpreter {
public:
    /// Receives whole lines, each with its line end.
    using Output = std::function<void(std::string_view)>;

    /// What it asks of whoever attends to it.
    struct Attendance {
        /// `G` has found the firmware halted. True if that has been given cause to go on.
        std::function<bool()> wakes = [] { return false; };
        /// True ends a script that is busy while the target is not.
        std::function<bool()> is_interrupted = [] { return false; };
        /// For `getint` and the like. Empty if there is no answer.
        std::function<std::optional<std::string>(const std::string& prompt)> ask = [](const std::string&) {
            return std::nullopt;
        };
        /// False where commands come from someone who is not to read and write the host's files.
        bool reaches_files = true;
    };

    Interpreter(Session& session, Output output);
    ~Interpreter();
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;

    /// Gives the last stop if a command ran the target. Throws InputError with the place and the cause: after a
    /// syntax error nothing has been done, and after another the commands before it have. An interrupted run ends
    /// the text early. A listener of the session may call it during a run, for what neither runs nor resets.
    std::optional<Stop> execute(const CommandSource& commands);
    /// For text that is read line by line. An error names it by `origin`, and counts from `first_line`.
    std::optional<Stop> execute(std::string text, std::string origin, std::size_t first_line);
    /// As `G`, up to any of these.
    Stop go(std::span<const Address> until = {});
    /// The last `execute` or `go` was ended by EXIT.
    [[nodiscard]] bool has_exited() const;

    /// As `address_of`, with each copy of a line.
    std::vector<Address> copies_of(std::string_view expression);
    /// The value of an expression such as `main`, `C:1234H` or `\main.c\42`.
    [[nodiscard]] Address address_of(std::string_view expression);
    /// See command/formula.hpp. `pc` is the code whose locals are meant.
    [[nodiscard]] command::Formula compile(std::string expression, Address pc);

    /// The labels of the toolbox. `BUTTON 1` presses the first.
    [[nodiscard]] std::vector<std::string> buttons() const;
    /// Debug functions and variables, built in or defined, and virtual registers.
    [[nodiscard]] std::vector<std::string> script_names() const;

    [[nodiscard]] Attendance& attendance();
    /// What `T` and `P` count, other than in a file. At first, instructions.
    void set_step_size(StepSize size);

private:
    std::unique_ptr<command::Environment> environment_;
};

} // namespace everycycle::analyzer
