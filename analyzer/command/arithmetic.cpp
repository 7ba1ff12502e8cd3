#include "command/arithmetic.hpp"

#include "program/text.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

namespace everycycle::analyzer::command {
namespace {

Number truth(bool holds) { return std::int64_t{holds ? 1 : 0}; }

template <typename Operand> std::optional<Number> compared(std::string_view operation, Operand left, Operand right) {
    if (operation == "==" || operation == "!=") {
        return truth((left == right) == (operation == "=="));
    }
    if (operation == "<" || operation == ">") {
        return truth(operation == "<" ? left < right : left > right);
    }
    if (operation == "<=" || operation == ">=") {
        return truth(operation == "<=" ? left <= right : left >= right);
    }
    return std::nullopt;
}

double real_result(std::string_view operation, double left, double right) {
    switch (operation.front()) {
    case '+': return left + right;
    case '-': return left - right;
    case '*': return left * right;
    case '/': return left / right;
    default: throw InputError(fmt::format("'{}' takes whole numbers", operation));
    }
}

std::int64_t quotient_or_rest(char operation, std::int64_t left, std::int64_t right) {
    if (right == 0) {
        throw InputError("division by zero");
    }
    // The host would trap on the least number divided by -1.
    if (right == -1) {
        return operation == '/' ? static_cast<std::int64_t>(0 - static_cast<std::uint64_t>(left)) : 0;
    }
    return operation == '/' ? left / right : left % right;
}

std::int64_t integer_result(char operation, std::int64_t left, std::int64_t right) {
    const auto left_bits = static_cast<std::uint64_t>(left);
    const auto right_bits = static_cast<std::uint64_t>(right);
    if ((operation == '<' || operation == '>') && right_bits > 63) {
        throw InputError(fmt::format("cannot shift by {} bits", right));
    }
    switch (operation) {
    case '+': return static_cast<std::int64_t>(left_bits + right_bits);
    case '-': return static_cast<std::int64_t>(left_bits - right_bits);
    case '*': return static_cast<std::int64_t>(left_bits * right_bits);
    case '<': return left << right;
    case '>': return left >> right;
    case '&': return left & right;
    case '|': return left | right;
    case '^': return left ^ right;
    default: return quotient_or_rest(operation, left, right);
    }
}

} // namespace

std::int64_t integer_of(const Number& number) {
    if (const auto* integer = std::get_if<std::int64_t>(&number)) {
        return *integer;
    }
    const double real = std::get<double>(number);
    if (!(std::abs(real) < 0x1p63)) {
        throw InputError(fmt::format("{} is too large for a whole number", real));
    }
    return static_cast<std::int64_t>(real);
}

double real_of(const Number& number) {
    return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

bool is_true(const Number& number) { return real_of(number) != 0; }

Number apply_unary(std::string_view operation, const Number& operand) {
    switch (operation.front()) {
    case '-': return apply_binary("-", std::int64_t{0}, operand);
    case '!': return truth(!is_true(operand));
    case '~': return apply_binary("^", std::int64_t{-1}, operand);
    default: return operand;
    }
}

Number apply_binary(std::string_view operation, const Number& left, const Number& right) {
    if (std::holds_alternative<double>(left) || std::holds_alternative<double>(right)) {
        const auto order = compared(operation, real_of(left), real_of(right));
        return order ? *order : real_result(operation, real_of(left), real_of(right));
    }
    const auto order = compared(operation, integer_of(left), integer_of(right));
    return order ? *order : integer_result(operation.front(), integer_of(left), integer_of(right));
}

Number apply_cast(std::string_view type, const Number& operand, unsigned int_bits) {
    const std::string words = lower_case(type);
    const auto has = [&](std::string_view word) { return words.find(word) != std::string::npos; };
    if (has("float") || has("double")) {
        return has("float") ? static_cast<float>(real_of(operand)) : real_of(operand);
    }
    const unsigned long_bits = words.find("long") == words.rfind("long") ? 32 : 64;
    const unsigned spare = 64 - (has("char") ? 8 : has("short") ? 16 : has("long") ? long_bits : int_bits);
    const std::int64_t raised = integer_of(operand) << spare;
    return has("u") ? static_cast<std::int64_t>(static_cast<std::uint64_t>(raised) >> spare) : raised >> spare;
}

} // namespace everycycle::analyzer::command
