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

/// Commands as text, or a file of them.
using CommandSource = std::variant<std::string, std::filesystem::path>;

struct Completion {
    /// Where the word that a candidate replaces starts. It reaches to the end of the line.
    std::size_t start = 0;
    std::vector<std::string> candidates;
};

/// Commands, keywords and the program's names that the last word of the line can become.
Completion complete_command(const Program& program, std::string_view line);

/// Runs µVision commands against a session, on the thread that runs the session.
///
/// The session must outlive it. Breakpoints may be set through either; it adds their counts and commands.
class Interpreter {
public:
    /// Receives whole lines, each with its line end.
    using Output = std::function<void(std::string_view)>;

    Interpreter(Session& session, Output output);
    ~Interpreter();
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;

    /// Gives the last stop if a command ran the target. Throws InputError with the place and the cause: after a
    /// syntax error nothing has been done, and after another the commands before it have. An interrupted run ends
    /// the text early. A listener of the session may call it during a run, for what neither runs nor resets.
    std::optional<Stop> execute(const CommandSource& commands);

    /// As `G, until`.
    Stop go(std::optional<Address> until);

    /// The value of an expression such as `main`, `C:1234H` or `\main.c\42`.
    [[nodiscard]] Address address_of(std::string_view expression);
    /// Asked when `G` finds the firmware halted. It returns true if it has given it cause to go on.
    void on_halt(std::function<bool()> listener);
    /// What `T` and `P` count. At first, instructions.
    void set_step_size(StepSize size);

private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace everycycle::analyzer
