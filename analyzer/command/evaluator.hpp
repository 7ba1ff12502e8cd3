#pragma once

#include "command/syntax.hpp"
#include "program/lookup.hpp"
#include "session.hpp"

namespace everycycle::analyzer::command {

struct Value {
    Number number;
    /// It came from a symbol or has a prefix, so on an 8051 it says in which space it lies.
    bool has_space = false;
};

/// Works out expressions over a session's registers, memory and symbols. Its members throw CommandError.
class Evaluator {
public:
    explicit Evaluator(Session& session) : session_(session), lookup_(*session.program()) {}

    Value evaluate(const Expression& expression);
    /// A function's name comes before a register's here, a bare number on an 8051 means code, and the Thumb bit goes.
    Address code_address(const Expression& expression);
    /// As `code_address`, but it may be odd: the last byte of something.
    Address last_code_address(const Expression& expression);
    /// The function that the expression names, if it is just a name.
    [[nodiscard]] const Function* named_function(const Expression& expression) const;
    std::uint64_t count(const Expression& expression, std::uint64_t least);
    [[nodiscard]] bool knows(const Expression& name) const;

    [[nodiscard]] const Lookup& lookup() const { return lookup_; }
    /// The built-in functions and variables.
    static std::vector<std::string_view> own_names();

    /// `_break_`: a breakpoint's command sets it to stop the target.
    bool break_requested = false;
    /// In which an expression on its own is printed.
    unsigned radix = 16;

private:
    /// Where a value is kept.
    struct Memory {
        Address address = 0;
        std::uint32_t size = 0;
        bool real = false;
    };

    Value evaluate_here(const Expression& expression);
    Value binary(const Expression& expression);
    Value prefixed(const Expression& expression);
    Value call(const Expression& expression);
    Value named(const Expression& expression);
    Value assignment(const Expression& expression);
    void store(const Expression& target, const Number& number);

    /// A register or a built-in variable.
    [[nodiscard]] std::optional<Value> own_value(const Expression& name) const;
    [[nodiscard]] Lookup::Named resolve(const Expression& name) const;
    [[nodiscard]] std::optional<Memory> variable(const Lookup::Named& named) const;
    [[nodiscard]] Number read(Memory memory) const;
    void write(Memory memory, const Number& number);
    [[nodiscard]] bool is_8051() const { return session_.program()->architecture == Architecture::Mcs51; }

    Session& session_;
    Lookup lookup_;
};

} // namespace everycycle::analyzer::command
