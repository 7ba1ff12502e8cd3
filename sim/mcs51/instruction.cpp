#include "mcs51/instruction.hpp"

#include "mcs51/encoding.hpp"

#include <utility>

namespace everycycle::sim::mcs51 {

const Form& Instruction::form() const { return forms[row]; }

std::optional<Instruction> decode(std::uint16_t pc, std::span<const std::uint8_t> bytes) {
    const std::optional<std::uint8_t> row = bytes.empty() ? std::nullopt : rows_by_opcode[bytes[0]];
    if (!row || bytes.size() < forms[*row].length()) {
        return std::nullopt;
    }
    const Form& form = forms[*row];
    const unsigned next = pc + form.length();
    Instruction instruction{.row = *row};
    std::size_t position = 1;
    for (std::size_t index = 0; index < form.operands.size(); ++index) {
        const Operand operand = form.operands[index];
        unsigned value = bytes[0] & opcode_field(operand);
        for (unsigned count = 0; count < encoded_bytes(operand); ++count) {
            value = value << 8 | bytes[position++];
        }
        if (operand == Operand::Rel) {
            value = next + static_cast<std::int8_t>(value);
        } else if (operand == Operand::Addr11) {
            value = (next & 0xF800) | (value >> 13 << 8) | (value & 0xFF);
        }
        instruction.values[index] = static_cast<std::uint16_t>(value);
        if (is_target(operand)) {
            instruction.target = instruction.values[index];
        }
    }
    // MOV direct,direct alone encodes its source first.
    if (form.operands[0] == Operand::Direct && form.operands[1] == Operand::Direct) {
        std::swap(instruction.values[0], instruction.values[1]);
    }
    return instruction;
}

} // namespace everycycle::sim::mcs51
