#include "compare/dry_run.hpp"
#include "cortex_m/instruction.hpp"

namespace everycycle::analyzer::dry_run {
namespace {

namespace thumb = sim::cortex_m;

class ThumbStep {
public:
    ThumbStep(const thumb::Instruction& instruction, Cells& cells) : in_(instruction), cells_(cells) {}

    static Token& it_state(Cells& cells) { return cells.at(Cells::Space::Registers, 17); }

    Move run(const Program& program) {
        const bool compares = in_.op == thumb::Op::Cbz || in_.op == thumb::Op::Cbnz;
        const Move move{kind(), in_.end(), in_.imm,
                        compares                                    ? std::optional(reg(in_.n))
                        : in_.condition != thumb::Condition::Always ? std::optional(flags())
                                                                    : std::nullopt};
        if (move.kind == Move::Kind::Straight || (move.kind == Move::Kind::Return && !move.condition)) {
            guard_ = move.condition;
            in_.transfers() ? transfer(program) : compute();
        }
        it_state(cells_) = in_.it_after().bits;
        return move;
    }

private:
    Token& reg(unsigned number) { return cells_.at(Cells::Space::Registers, number); }
    Token& flags() { return reg(16); }

    [[nodiscard]] Move::Kind kind() const {
        switch (in_.flow) {
        case thumb::Flow::Jump: return Move::Kind::Jump;
        case thumb::Flow::Call: return Move::Kind::Call;
        case thumb::Flow::Return: return Move::Kind::Return;
        default: return Move::Kind::Straight;
        }
    }

    void set(Token& cell, Token value) { cell = guard_ ? mixed(mixed(*guard_, cell), value) : value; }

    void transfer(const Program& program) {
        const bool literal = in_.n == thumb::no_reg;
        const Token base = literal ? 0 : reg(in_.n);
        Token address = base + (in_.m == thumb::no_reg ? in_.imm : reg(in_.m) << in_.amount);
        const unsigned moved = in_.list | thumb::reg_bit(in_.d) | thumb::reg_bit(in_.a);
        for (unsigned number = 0; number <= thumb::pc_reg; ++number) {
            if ((moved >> number & 1U) != 0) {
                Token& memory = cells_.at(Cells::Space::Memory, address);
                // Literals keep their values, so that two that point at one variable are seen to.
                in_.stores() ? set(memory, reg(number))
                             : set(reg(number), literal ? program.word_at(address).value_or(memory) : memory);
                address += 4;
            }
        }
        if (in_.writeback) {
            set(reg(in_.n), base + in_.writeback_offset);
        }
    }

    void compute() {
        const Token value = result();
        for (unsigned number = 0; number < thumb::pc_reg; ++number) {
            if ((in_.writes >> number & 1U) != 0) {
                set(reg(number), value);
            }
        }
        if (in_.sets_flags) {
            set(flags(), value);
        }
    }

    /// Exact for what addresses are made with.
    Token result() {
        const bool immediate = in_.m == thumb::no_reg;
        if (in_.op == thumb::Op::Mov && (immediate || in_.amount == 0)) {
            return immediate ? in_.imm : reg(in_.m);
        }
        if ((in_.op == thumb::Op::Add || in_.op == thumb::Op::Sub) && immediate) {
            return in_.op == thumb::Op::Add ? reg(in_.n) + in_.imm : reg(in_.n) - in_.imm;
        }
        if (in_.op == thumb::Op::Movt) {
            return (reg(in_.d) & 0xFFFF) | in_.imm << 16;
        }
        Token value = mixed(in_.bits, in_.op == thumb::Op::Adc || in_.op == thumb::Op::Sbc ? flags() : 0);
        for (unsigned number = 0; number < thumb::pc_reg; ++number) {
            value = (in_.reads >> number & 1U) != 0 ? mixed(value, reg(number)) : value;
        }
        return value;
    }

    const thumb::Instruction& in_;
    Cells& cells_;
    std::optional<Token> guard_;
};

} // namespace

std::optional<Move> step_thumb(const Program& program, Address address, Cells& cells) {
    const std::span bytes = program.bytes_at(address);
    const auto half = [&](std::size_t at) {
        return static_cast<std::uint16_t>(at + 1 < bytes.size() ? bytes[at] | bytes[at + 1] << 8 : 0);
    };
    const std::uint32_t bits = thumb::starts_wide(half(0)) ? std::uint32_t{half(0)} << 16 | half(2) : half(0);
    // A cell that has not been written holds more than eight bits.
    const Token it = ThumbStep::it_state(cells);
    const thumb::Instruction instruction = thumb::decode(address, bits, {static_cast<std::uint8_t>(it > 0xFF ? 0 : it)},
                                                         {.main = true, .dsp = true, .v8 = true});
    using enum thumb::TimingClass;
    const thumb::TimingClass timing = instruction.timing;
    const bool direct = timing == Branch || timing == BranchLink || timing == CompareBranch;
    const bool computed = !direct && (instruction.flow == thumb::Flow::Jump || instruction.flow == thumb::Flow::Call);
    if (bytes.size() < instruction.length || computed || timing == Sleep || timing == Trap || instruction.uses_fpu()) {
        return std::nullopt;
    }
    return ThumbStep(instruction, cells).run(program);
}

} // namespace everycycle::analyzer::dry_run
