#pragma once

#include "cortex_m/instruction.hpp"

#include <array>
#include <span>
#include <string_view>

namespace everycycle::sim::cortex_m {

/// The part of the architecture that brings an encoding.
enum class Needs : std::uint8_t { Base, Main, MainOrV8, V8, Dsp, Fp, FpV5 };

/// The values of a pattern's letters in one instruction. A letter's bits are joined from left to right.
class Fields {
public:
    Fields(std::string_view pattern, std::uint32_t bits);

    [[nodiscard]] bool has(char letter) const { return (present_ >> slot(letter) & 1U) != 0; }
    /// 0 for a letter that the pattern lacks.
    std::uint32_t operator[](char letter) const { return values_[slot(letter)]; }

private:
    static constexpr unsigned slot(char letter) { return static_cast<unsigned>(letter) % 64; }
    std::array<std::uint32_t, 64> values_{};
    std::uint64_t present_ = 0;
};

/// Finishes the operands that the common letters do not settle. False if the encoding is not allowed.
using Form = bool (*)(Instruction&, const Fields&);

/// One row of the table that decoding, timing, translation and the random tests all read.
///
/// The common letters: d, n, m and a are the `Instruction`'s registers, x is both d and n, i the immediate and S
/// sets flags. u, v and w with D, N and M are fd, fn and fm, and z makes them double. The rest are the form's own.
struct Encoding {
    std::string_view name;
    std::string_view pattern;
    Op op;
    TimingClass timing;
    Needs needs;
    Form form;
    std::uint32_t mask = 0;
    std::uint32_t value = 0;

    constexpr Encoding(std::string_view row_name, std::string_view row_pattern, Op row_op, TimingClass row_timing,
                       Needs row_needs, Form row_form)
        : name(row_name), pattern(row_pattern), op(row_op), timing(row_timing), needs(row_needs), form(row_form) {
        for (const char bit : pattern) {
            mask = mask << 1U | (bit == '0' || bit == '1' ? 1U : 0U);
            value = value << 1U | (bit == '1' ? 1U : 0U);
        }
    }
};

/// The first row that matches wins.
std::span<const Encoding> narrow_encodings();
std::span<const Encoding> wide_encodings();
/// Null if no row matches.
const Encoding* find_encoding(std::uint32_t bits);

/// The fields of an `Op::Parallel`.
struct ParallelForm {
    enum class Lanes : std::uint8_t { Add8 = 0, Add16 = 1, AddSubtract = 2, Sub8 = 4, Sub16 = 5, SubtractAdd = 6 };
    enum class Result : std::uint8_t { Wrapping, Saturating, Halving };

    Lanes lanes;
    bool is_unsigned;
    Result result;
};
constexpr ParallelForm parallel_form(std::uint32_t imm) {
    return {static_cast<ParallelForm::Lanes>(imm >> 3U), (imm & 4U) != 0, static_cast<ParallelForm::Result>(imm & 3U)};
}

} // namespace everycycle::sim::cortex_m
