#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace everycycle::sim::mcs51 {

/// From `Jc` on they can branch, and from `Acall` on they always do.
// clang-format off
enum class Operation : std::uint8_t {
    Add, Addc, Subb, Orl, Anl, Xrl, Inc, Dec, Mul, Div, Da, Clr, Setb, Cpl, Rl, Rlc, Rr, Rrc, Swap,
    Mov, Movc, Movx, Push, Pop, Xch, Xchd, Nop,
    Jc, Jnc, Jz, Jnz, Jb, Jnb, Jbc, Cjne, Djnz,
    Acall, Lcall, Ret, Reti, Ajmp, Ljmp, Sjmp, Jmp,
};

/// From `Direct` on they take bytes after the opcode.
enum class Operand : std::uint8_t {
    None, A, C, AB, Dptr, Rn, AtRi, AtPageRi, AtDptr, AtADptr, AtAPc,
    Direct, Data, Bit, NotBit, Rel, Addr11, Data16, Addr16,
};
// clang-format on

constexpr bool is_bit(Operand operand) { return operand == Operand::Bit || operand == Operand::NotBit; }
constexpr bool is_target(Operand operand) {
    return operand == Operand::Rel || operand == Operand::Addr11 || operand == Operand::Addr16;
}
constexpr unsigned encoded_bytes(Operand operand) {
    return operand >= Operand::Data16 ? 2 : static_cast<unsigned>(operand >= Operand::Direct);
}
/// The bits of the opcode that belong to the operand.
constexpr std::uint8_t opcode_field(Operand operand) {
    switch (operand) {
    case Operand::Rn: return 0x07;
    case Operand::AtRi:
    case Operand::AtPageRi: return 0x01;
    case Operand::Addr11: return 0xE0;
    default: return 0;
    }
}

/// An operation with one combination of addressing modes.
struct Form {
    /// With zeros in the operands' fields.
    std::uint8_t opcode = 0;
    Operation operation = Operation::Nop;
    std::array<Operand, 3> operands{};
    /// Machine cycles on the classic core.
    std::uint8_t cycles = 1;

    [[nodiscard]] constexpr unsigned operand_bits() const {
        return opcode_field(operands[0]) | opcode_field(operands[1]);
    }
    [[nodiscard]] constexpr unsigned length() const {
        return 1 + encoded_bytes(operands[0]) + encoded_bytes(operands[1]) + encoded_bytes(operands[2]);
    }
    [[nodiscard]] constexpr bool always_branches() const { return operation >= Operation::Acall; }
    [[nodiscard]] constexpr bool is_conditional() const { return operation >= Operation::Jc && !always_branches(); }
    [[nodiscard]] constexpr bool is_call() const {
        return operation == Operation::Acall || operation == Operation::Lcall;
    }
};
inline constexpr std::uint8_t form_count = 111;
inline constexpr std::size_t longest_instruction = 3;

struct Instruction {
    /// Index into `forms`.
    std::uint8_t row = 0;
    /// For each operand: a register's number, a direct or bit address, a constant, or a branch's target.
    std::array<std::uint16_t, 3> values{};
    std::optional<std::uint16_t> target;

    [[nodiscard]] const Form& form() const;
};

/// Empty for the reserved opcode, and where `bytes` ends too early.
std::optional<Instruction> decode(std::uint16_t pc, std::span<const std::uint8_t> bytes);

/// The direct address of the byte that holds a bit.
constexpr std::uint8_t byte_of_bit(std::uint8_t bit) { return bit < 0x80 ? 0x20 + bit / 8 : bit & 0xF8; }

} // namespace everycycle::sim::mcs51
