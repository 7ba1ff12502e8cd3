#pragma once

#include "command/syntax.hpp"

// C's operators on numbers. Integers wrap at 64 bits. Each function throws InputError.
namespace everycycle::analyzer::command {

std::int64_t integer_of(const Number& number);
double real_of(const Number& number);
bool is_true(const Number& number);

Number apply_unary(std::string_view operation, const Number& operand);
/// All but `&&` and `||`, whose right side may not be evaluated.
Number apply_binary(std::string_view operation, const Number& left, const Number& right);
/// `int_bits` is the width of the target's `int`.
Number apply_cast(std::string_view type, const Number& operand, unsigned int_bits);

} // namespace everycycle::analyzer::command
