#include "mcs51/formula.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>
#include <charconv>
#include <fmt/format.h>

namespace everycycle::sim::mcs51 {

namespace {

using Number = std::uint64_t;

struct BinaryOperator {
    std::string_view text;
    int precedence;
    Number (*apply)(Number, Number);
};

/// Those of two characters come first, so that the first match is the longest.
constexpr std::array<BinaryOperator, 15> binary_operators{{
    {"==", 6, [](Number left, Number right) -> Number { return left == right; }},
    {"!=", 6, [](Number left, Number right) -> Number { return left != right; }},
    {"||", 1, [](Number left, Number right) -> Number { return left != 0 || right != 0; }},
    {"&&", 2, [](Number left, Number right) -> Number { return left != 0 && right != 0; }},
    {"<<", 8, [](Number left, Number right) { return right < 64 ? left << right : 0; }},
    {">>", 8, [](Number left, Number right) { return right < 64 ? left >> right : 0; }},
    {"|", 3, [](Number left, Number right) { return left | right; }},
    {"^", 4, [](Number left, Number right) { return left ^ right; }},
    {"&", 5, [](Number left, Number right) { return left & right; }},
    {"<", 7, [](Number left, Number right) -> Number { return left < right; }},
    {">", 7, [](Number left, Number right) -> Number { return left > right; }},
    {"+", 9, [](Number left, Number right) { return left + right; }},
    {"-", 9, [](Number left, Number right) { return left - right; }},
    {"*", 10, [](Number left, Number right) { return left * right; }},
    {"/", 10, [](Number left, Number right) { return right == 0 ? 0 : left / right; }},
}};
constexpr const BinaryOperator& equality = binary_operators[0];

} // namespace

class Formula::Parser {
public:
    Parser(std::string_view text, const Resolver& resolve) : rest_(text), resolve_(resolve) {}

    Formula parse() {
        constexpr std::size_t max_characters = 1000;
        if (rest_.size() > max_characters) {
            throw FormulaError(fmt::format("a formula may have at most {} characters", max_characters));
        }
        result_.terms_.clear();
        choice();
        skip_blanks();
        if (!rest_.empty()) {
            expected("an operator");
        }
        return result_;
    }

private:
    void choice() {
        binary(0);
        if (take("?")) {
            choice();
            require(":");
            choice();
            add({.kind = Kind::Choice});
        }
    }

    void binary(int above) {
        primary();
        for (;;) {
            skip_blanks();
            const auto found = std::ranges::find_if(
                binary_operators, [&](const BinaryOperator& each) { return rest_.starts_with(each.text); });
            if (found == binary_operators.end() || found->precedence <= above) {
                return;
            }
            take(found->text);
            binary(found->precedence);
            add({.kind = Kind::Binary, .apply = found->apply});
        }
    }

    void primary() {
        if (take("!")) {
            primary();
            add({.constant = 0});
            add({.kind = Kind::Binary, .apply = equality.apply});
        } else if (take("(")) {
            choice();
            require(")");
        } else if (!rest_.empty() && std::isalpha(static_cast<unsigned char>(rest_[0])) != 0) {
            named();
        } else {
            add({.constant = number()});
        }
    }

    void named() {
        const std::string_view name{rest_.begin(), std::ranges::find_if(rest_, [](unsigned char letter) {
                                        return std::isalnum(letter) == 0 && letter != '_';
                                    })};
        take(name);
        Formula meaning = resolve_(name);
        if (take("[")) {
            const Number high = number();
            const Number low = take(":") ? number() : high;
            require("]");
            if (!meaning.is_bits() || meaning.inputs_[0].mask != 0xFF || high > 7 || low > high) {
                throw FormulaError(fmt::format("{}[{}:{}] names no bits of an SFR", name, high, low));
            }
            meaning.inputs_[0].mask = static_cast<std::uint8_t>((2U << high) - (1U << low));
        }
        std::ranges::for_each(meaning.terms_, [this](const Term& term) { add(term); });
        result_.inputs_.insert(result_.inputs_.end(), meaning.inputs_.begin(), meaning.inputs_.end());
    }

    Number number() {
        const int base = take("0x") ? 16 : 10;
        Number value = 0;
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value, base);
        if (error != std::errc{}) {
            expected("a number or a name");
        }
        rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
        return value;
    }

    void add(const Term& term) {
        if (result_.terms_.size() == max_terms) {
            throw FormulaError(fmt::format("a formula may have at most {} terms, with those that it names", max_terms));
        }
        result_.terms_.push_back(term);
    }

    void skip_blanks() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size())); }

    bool take(std::string_view token) {
        skip_blanks();
        const bool found = rest_.starts_with(token);
        rest_.remove_prefix(found ? token.size() : 0);
        return found;
    }

    void require(std::string_view token) {
        if (!take(token)) {
            expected(fmt::format("'{}'", token));
        }
    }

    [[noreturn]] void expected(std::string_view what) const {
        throw FormulaError(rest_.empty() ? fmt::format("expected {} at the end of the formula", what)
                                         : fmt::format("expected {} before '{}'", what, rest_));
    }

    std::string_view rest_;
    const Resolver& resolve_;
    Formula result_;
};

Formula::Formula(std::uint64_t constant) : terms_{{.constant = constant}} {}

Formula::Formula(Bits bits) : terms_{{.kind = Kind::Input}}, inputs_{bits} {}

Formula Formula::parse(std::string_view text, const Resolver& resolve) { return Parser{text, resolve}.parse(); }

std::uint64_t Formula::evaluate(std::span<const std::uint8_t* const> values) const {
    // The newest operand is in `top`, and the older ones are on the stack.
    std::array<Number, max_terms> stack;
    std::size_t depth = 0;
    std::size_t input = 0;
    Number top = 0;
    for (const Term& term : terms_) {
        switch (term.kind) {
        case Kind::Constant:
            stack[depth++] = top;
            top = term.constant;
            break;
        case Kind::Input:
            stack[depth++] = top;
            top = (*values[input] & inputs_[input].mask) >> std::countr_zero(inputs_[input].mask);
            ++input;
            break;
        case Kind::Binary: top = term.apply(stack[--depth], top); break;
        case Kind::Choice:
            depth -= 2;
            top = stack[depth] != 0 ? stack[depth + 1] : top;
            break;
        }
    }
    return top;
}

} // namespace everycycle::sim::mcs51
