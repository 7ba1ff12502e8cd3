#pragma once

#include "machine/error.hpp"

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// The µVision command language.
namespace everycycle::analyzer::command {

/// Integers are worked with in 64 bits, so that cycle counts fit.
using Number = std::variant<std::int64_t, double>;

/// Each view in the tree is a part of the parsed text, and so tells its place too.
struct Expression {
    enum class Kind : std::uint8_t {
        /// An argument that was left out.
        Absent,
        Literal,
        String,
        Name,
        /// A name after a backquote: the program's own, even if a register has it too.
        ProgramName,
        /// `\module\function`, `\module\42`.
        Qualified,
        /// `C:1234H`; the word is the prefix.
        Prefixed,
        Call,
        Cast,
        /// `P1.3`.
        Bit,
        Unary,
        Binary,
        Conditional,
        Assignment,
    };

    Kind kind = Kind::Absent;
    std::string_view source;
    /// The name, operator or type, or the string without its escapes.
    std::string word;
    Number number;
    std::vector<Expression> operands;
    /// The levels of operands below it.
    unsigned height = 0;
};

enum class Verb : std::uint8_t {
    ListRanges,
    AddRange,
    KillRanges,
    KillAllRanges,
    ResetFigures,
    Go,
    StepInto,
    StepOver,
    StepOut,
    SetBreakpoint,
    KillBreakpoints,
    KillAllBreakpoints,
    ListBreakpoints,
    Reset,
    Evaluate,
    Help,
    /// An expression on its own.
    Compute,
};

struct Statement {
    Verb verb = Verb::Compute;
    std::string_view source;
    std::vector<Expression> arguments;
};

/// A mistake that has its place already.
class LocatedError : public InputError {
public:
    using InputError::InputError;
};

/// Its place is a part of the parsed text, and is not yet in the message.
class CommandError : public LocatedError {
public:
    CommandError(std::string_view place, const std::string& cause) : LocatedError(cause), place_(place.data()) {}

    /// "origin:line:column: cause", then the line with a mark below it. `text` is what was parsed.
    [[nodiscard]] std::string located(std::string_view text, std::string_view origin) const;

private:
    const char* place_;
};

/// Gives an InputError from `work` the place, unless it has one.
template <typename Work> decltype(auto) at_place(std::string_view place, const Work& work) {
    try {
        return work();
    } catch (const LocatedError&) {
        throw;
    } catch (const InputError& error) {
        throw CommandError(place, error.what());
    }
}

/// Both throw CommandError.
std::vector<Statement> parse_script(std::string_view text);
Expression parse_expression(std::string_view text);

} // namespace everycycle::analyzer::command
