#pragma once

#include "machine/error.hpp"

#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <vector>

namespace everycycle::sim::mcs51 {

/// An SFR's page in the high byte and its address in the low one. Below address 0x80 firmware cannot reach it.
using Sfr = std::uint16_t;

/// Neighbouring bits of an SFR.
struct Bits {
    Sfr sfr = 0;
    std::uint8_t mask = 0xFF;
};

/// It does not say where the formula was written.
class FormulaError : public InputError {
public:
    using InputError::InputError;
};

/// An integer expression over SFR bits. It is how a target file wires one part of a chip to another.
class Formula {
public:
    Formula(std::uint64_t constant = 0);
    explicit Formula(Bits bits);

    /// Gives a name's meaning, or throws FormulaError.
    using Resolver = std::function<Formula(std::string_view name)>;
    /// C's operators and precedence, with `NAME[bit]` and `NAME[high:low]`. Throws FormulaError.
    static Formula parse(std::string_view text, const Resolver& resolve);

    /// One for each mention.
    [[nodiscard]] std::span<const Bits> inputs() const { return inputs_; }
    /// True for a formula that is only a part of one SFR.
    [[nodiscard]] bool is_bits() const { return terms_.size() == 1 && inputs_.size() == 1; }
    /// `values` holds the whole SFR of each input. Division by zero gives zero.
    [[nodiscard]] std::uint64_t evaluate(std::span<const std::uint8_t* const> values) const;

private:
    class Parser;
    enum class Kind : std::uint8_t { Constant, Input, Binary, Choice };
    struct Term {
        Kind kind = Kind::Constant;
        std::uint64_t constant = 0;
        std::uint64_t (*apply)(std::uint64_t, std::uint64_t) = nullptr;
    };
    static constexpr std::size_t max_terms = 512;

    /// In postfix order.
    std::vector<Term> terms_;
    std::vector<Bits> inputs_;
};

} // namespace everycycle::sim::mcs51
