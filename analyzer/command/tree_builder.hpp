#pragma once

#include "command/syntax.hpp"

namespace everycycle::analyzer::command {

/// Makes the tree from the grammar's matches, which come operands first. Each member throws CommandError.
class TreeBuilder {
public:
    /// Far above what people write, and far below what the host's stack holds.
    static constexpr unsigned max_depth = 200;

    void add_leaf(Expression::Kind kind, std::string_view source);
    void add_number(std::string_view source);
    void add_character(std::string_view source);
    void add_string(std::string_view source);
    /// An operator, a type or a prefix, for the next `combine`.
    void add_word(std::string_view source) { words_.push_back(source); }
    /// Puts the last word over the last operands. The node reaches from the first of these to the end of `source`.
    void combine(Expression::Kind kind, std::size_t operands, std::string_view source);
    /// Takes the operands within `source` as arguments.
    void add_call(std::string_view source);
    void add_parentheses(std::string_view source) { operands_.back().source = source; }
    void add_statement(Verb verb, std::string_view source);

    void descend(std::string_view place);
    void ascend() { --depth_; }

    [[noreturn]] static void expected(std::string_view wanted, std::string_view rest);

    Expression pop();
    std::vector<Statement> statements() && { return std::move(statements_); }

private:
    std::vector<Expression> operands_;
    std::vector<std::string_view> words_;
    std::vector<Statement> statements_;
    unsigned depth_ = 0;
};

} // namespace everycycle::analyzer::command
