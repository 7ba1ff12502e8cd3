#include "mcs51/disassembler.hpp"

#include "mcs51/address.hpp"

#include <fmt/format.h>
#include <map>

namespace everycycle::sim::mcs51 {

namespace {

struct OperandText {
    std::string_view name;
    /// Takes the operand's value.
    std::string_view format = name;
};

/// In the order of `Operand`.
constexpr std::array<OperandText, 19> operand_texts{{{""},
                                                     {"A"},
                                                     {"C"},
                                                     {"AB"},
                                                     {"DPTR"},
                                                     {"Rn", "R{}"},
                                                     {"@Ri", "@R{}"},
                                                     {"@Ri", "@R{}"},
                                                     {"@DPTR"},
                                                     {"@A+DPTR"},
                                                     {"@A+PC"},
                                                     {"direct"},
                                                     {"#data", "#0x{:02X}"},
                                                     {"bit"},
                                                     {"/bit"},
                                                     {"rel", "0x{:04X}"},
                                                     {"addr11", "0x{:04X}"},
                                                     {"#data16", "#0x{:04X}"},
                                                     {"addr16", "0x{:04X}"}}};

/// Only the registers that every derivative has at the same address get a name.
std::string direct_text(std::uint8_t address) {
    static const std::map<std::uint8_t, std::string_view> names{
        {0x80, "P0"}, {0x81, "SP"}, {0x82, "DPL"}, {0x83, "DPH"}, {0x87, "PCON"}, {0x90, "P1"}, {0xA0, "P2"},
        {0xA8, "IE"}, {0xB0, "P3"}, {0xB8, "IP"},  {0xD0, "PSW"}, {0xE0, "ACC"},  {0xF0, "B"}};
    const auto name = names.find(address);
    return name == names.end() ? fmt::format("0x{:02X}", address) : std::string{name->second};
}

std::string operand_text(Operand operand, std::uint16_t value) {
    const auto byte = static_cast<std::uint8_t>(value);
    if (is_bit(operand)) {
        return fmt::format("{}{}.{}", operand == Operand::NotBit ? "/" : "", direct_text(byte_of_bit(byte)), byte % 8);
    }
    if (operand == Operand::Direct) {
        return direct_text(byte);
    }
    return fmt::format(fmt::runtime(operand_texts[static_cast<std::size_t>(operand)].format), value);
}

template <typename TextOf> std::string join_operands(const Form& form, TextOf text_of) {
    std::string text;
    for (std::size_t index = 0; index < form.operands.size() && form.operands[index] != Operand::None; ++index) {
        text += index == 0 ? "" : ",";
        text += text_of(index);
    }
    return text;
}

DisassembledInstruction disassemble_one(Address address, std::span<const std::uint8_t> bytes) {
    const std::optional<Instruction> instruction = decode(offset_of(address), bytes);
    if (!instruction) {
        return {.address = address, .length = 1, .text = fmt::format("DB 0x{:02X}", bytes[0]), .data = true};
    }
    const Form& form = instruction->form();
    const std::string operands = join_operands(
        form, [&](std::size_t index) { return operand_text(form.operands[index], instruction->values[index]); });
    DisassembledInstruction result{
        address, static_cast<std::uint8_t>(form.length()),
        fmt::format("{}{}{}", mnemonic(form.operation), operands.empty() ? "" : " ", operands)};
    result.conditional = form.is_conditional();
    result.call = form.is_call();
    if (const std::optional<std::uint16_t> target = instruction->target) {
        // Chips bank the upper half of code space; the lower half is common.
        const bool stays_in_bank = bank_space.contains(address) && (*target >= 0x8000 || offset_of(address) < 0x8000);
        result.target = stays_in_bank ? bank_address(bank_of(address), *target) : code_address(*target);
    }
    return result;
}

} // namespace

std::string_view mnemonic(Operation operation) {
    // clang-format off
    static constexpr std::array<std::string_view, 44> names{
        "ADD", "ADDC", "SUBB", "ORL", "ANL", "XRL", "INC", "DEC", "MUL", "DIV", "DA", "CLR", "SETB", "CPL", "RL", "RLC",
        "RR", "RRC", "SWAP", "MOV", "MOVC", "MOVX", "PUSH", "POP", "XCH", "XCHD", "NOP",
        "JC", "JNC", "JZ", "JNZ", "JB", "JNB", "JBC", "CJNE", "DJNZ",
        "ACALL", "LCALL", "RET", "RETI", "AJMP", "LJMP", "SJMP", "JMP"};
    // clang-format on
    return names[static_cast<std::size_t>(operation)];
}

std::string operand_names(const Form& form) {
    return join_operands(
        form, [&](std::size_t index) { return operand_texts[static_cast<std::size_t>(form.operands[index])].name; });
}

std::vector<DisassembledInstruction> disassemble(Address address, std::span<const std::uint8_t> bytes) {
    std::vector<DisassembledInstruction> instructions;
    for (std::size_t position = 0; position < bytes.size(); position += instructions.back().length) {
        instructions.push_back(disassemble_one(address + static_cast<Address>(position), bytes.subspan(position)));
    }
    return instructions;
}

} // namespace everycycle::sim::mcs51
