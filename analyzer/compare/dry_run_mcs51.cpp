#include "compare/dry_run.hpp"
#include "mcs51/address.hpp"
#include "mcs51/instruction.hpp"

#include <utility>

namespace everycycle::analyzer::dry_run {
namespace {

namespace mcs51 = sim::mcs51;

class Mcs51Step {
public:
    Mcs51Step(const mcs51::Instruction& instruction, Cells& cells)
        : form_(instruction.form()), values_(instruction.values), cells_(cells) {}

    /// Gives what a conditional branch tests.
    Token run() {
        using enum mcs51::Operation;
        switch (form_.operation) {
        case Mov:
        case Movx: return write(read(1));
        case Movc: return write(mixed(accumulator(), pointer()));
        case Clr: return write(0);
        case Setb: return write(1);
        case Inc: return write(read(0) + 1);
        case Dec:
        case Djnz: return write(read(0) - 1);
        case Xch: return write(std::exchange(cell(1), accumulator()));
        case Push: return cells_.at(Cells::Space::Memory, ++direct(stack_pointer)) = read(0);
        case Pop: return write(cells_.at(Cells::Space::Memory, direct(stack_pointer)--));
        case Jc:
        case Jnc: return carry();
        case Jz:
        case Jnz: return accumulator();
        case Jb:
        case Jnb: return read(0);
        case Jbc: return std::exchange(cell(0), 0);
        case Cjne: return carry() = result();
        case Addc:
        case Subb:
        case Rlc:
        case Rrc:
        case Da: return carry() = write(mixed(result(), carry()));
        case Add: return carry() = write(result());
        case Mul:
        case Div: return direct(register_b) = write(mixed(accumulator(), direct(register_b)));
        default: return form_.always_branches() || form_.operation == Nop ? 0 : write(result());
        }
    }

private:
    static constexpr std::uint8_t stack_pointer = 0x81;
    static constexpr std::uint8_t data_pointer = 0x82;
    static constexpr std::uint8_t register_a = 0xE0;
    static constexpr std::uint8_t register_b = 0xF0;
    static constexpr std::uint8_t carry_bit = 0xD7;

    Token& direct(std::uint8_t address) { return cells_.at(Cells::Space::Memory, mcs51::direct_address(address)); }
    Token& accumulator() { return direct(register_a); }
    Token& carry() { return cells_.at(Cells::Space::Registers, carry_bit); }
    Token pointer() { return direct(data_pointer) + (direct(data_pointer + 1) << 8); }

    Token& cell(std::size_t operand) {
        using enum mcs51::Operand;
        const auto value = static_cast<std::uint8_t>(values_[operand]);
        switch (form_.operands[operand]) {
        case C: return carry();
        case Bit:
        case NotBit: return cells_.at(Cells::Space::Registers, value);
        case Rn:
        case Direct: return direct(value);
        case Dptr: return direct(data_pointer);
        case AtRi: return cells_.at(Cells::Space::Memory, direct(value));
        case AtPageRi: return cells_.at(Cells::Space::ExternalMemory, direct(value));
        case AtDptr: return cells_.at(Cells::Space::ExternalMemory, pointer());
        default: return accumulator();
        }
    }

    Token read(std::size_t operand) {
        const mcs51::Operand kind = form_.operands[operand];
        if (kind == mcs51::Operand::None || kind == mcs51::Operand::Data || kind == mcs51::Operand::Data16) {
            return values_[operand];
        }
        const auto value = static_cast<std::uint8_t>(values_[operand]);
        return mcs51::is_bit(kind) ? mixed(cell(operand), direct(mcs51::byte_of_bit(value))) : cell(operand);
    }

    Token write(Token value) {
        if (form_.operands[1] == mcs51::Operand::Data16) {
            direct(data_pointer + 1) = value >> 8;
            value &= 0xFF;
        }
        return cell(0) = value;
    }

    Token result() { return mixed(mixed(form_.opcode, read(0)), read(1)); }

    const mcs51::Form& form_;
    std::array<std::uint16_t, 3> values_;
    Cells& cells_;
};

} // namespace

std::optional<Move> step_mcs51(const Program& program, Address address, Cells& cells) {
    const auto instruction = mcs51::decode(mcs51::offset_of(address), program.bytes_at(address));
    if (!instruction) {
        return std::nullopt;
    }
    const mcs51::Form& form = instruction->form();
    const bool returns = form.operation == mcs51::Operation::Ret;
    if (form.always_branches() && !returns && !instruction->target) {
        return std::nullopt;
    }
    const Token tested = Mcs51Step(*instruction, cells).run();
    return Move{returns               ? Move::Kind::Return
                : form.is_call()      ? Move::Kind::Call
                : instruction->target ? Move::Kind::Jump
                                      : Move::Kind::Straight,
                address + form.length(), address - mcs51::offset_of(address) + instruction->target.value_or(0),
                form.is_conditional() ? std::optional(tested) : std::nullopt};
}

} // namespace everycycle::analyzer::dry_run
