#include "program/elf/line_program.hpp"

#include "program/elf/cursor.hpp"

#include <dwarf.h>
#include <utility>

namespace everycycle::analyzer::elf {
namespace {

/// The state machine of DWARF 5, section 6.2, with only the registers that a profile needs.
class LineMachine {
public:
    using Sink = std::function<void(const LineSequence&)>;

    LineMachine(Cursor header, std::uint32_t version, const Sink& sink) : sink_{sink} {
        instruction_length_ = header.byte();
        header.take(version >= 4 ? 1 : 0); // operations per instruction
        is_statement_ = starts_as_statement_ = header.byte() != 0;
        line_base_ = (header.byte() ^ 0x80) - 0x80; // signed
        line_range_ = header.byte();
        operand_counts_.resize(header.byte());
        if (line_range_ == 0 || operand_counts_.empty()) {
            throw header.damage();
        }
        for (std::uint8_t& count : std::span{operand_counts_}.subspan(1)) {
            count = header.byte();
        }
    }

    void step(Cursor& code) {
        const std::uint8_t opcode = code.byte();
        if (opcode >= operand_counts_.size()) {
            address_ += special_advance(opcode);
            source_.line += line_base_ + static_cast<int>((opcode - operand_counts_.size()) % line_range_);
            start_row();
            return;
        }
        switch (opcode) {
        case 0: step_extended(code.take(code.varying())); break;
        case DW_LNS_copy: start_row(); break;
        case DW_LNS_advance_pc: address_ += code.varying() * instruction_length_; break;
        case DW_LNS_advance_line: source_.line += code.varying(true); break;
        case DW_LNS_set_file: source_.file = code.varying(); break;
        case DW_LNS_set_column: column_ = code.varying(); break;
        case DW_LNS_negate_stmt: is_statement_ = !is_statement_; break;
        case DW_LNS_const_add_pc: address_ += special_advance(255); break;
        case DW_LNS_fixed_advance_pc: address_ += code.fixed(2); break;
        default:
            for (unsigned operand = 0; operand < operand_counts_[opcode]; ++operand) {
                code.varying();
            }
        }
    }

private:
    [[nodiscard]] Address special_advance(std::uint8_t opcode) const {
        return static_cast<Address>((opcode - operand_counts_.size()) / line_range_) * instruction_length_;
    }

    void step_extended(Cursor operation) {
        const std::uint8_t opcode = operation.empty() ? 0 : operation.byte();
        if (opcode == DW_LNE_set_address) {
            address_ = operation.fixed(4) & ~1U;
        } else if (opcode == DW_LNE_end_sequence) {
            end_row();
            if (std::exchange(is_plain_, true)) {
                sequence_.statements.clear();
            }
            if (!sequence_.rows.empty()) {
                sink_(sequence_);
            }
            sequence_.rows.clear();
            sequence_.statements.clear();
            is_statement_ = starts_as_statement_;
            address_ = 0;
            source_ = first_line;
            column_ = 0;
        }
    }

    void start_row() {
        end_row();
        sequence_.rows.push_back({{address_, address_}, source_});
        if (is_statement_) {
            sequence_.statements.push_back({address_, source_, column_});
        }
        is_plain_ = is_plain_ && is_statement_;
    }

    /// Of several rows at one address, the last describes the instruction.
    void end_row() {
        if (!sequence_.rows.empty() && sequence_.rows.back().range.first < address_) {
            sequence_.rows.back().range.last = address_ - 1;
        } else if (!sequence_.rows.empty()) {
            sequence_.rows.pop_back();
        }
    }

    static constexpr SourceLine first_line{1, 1};

    const Sink& sink_;
    std::uint8_t instruction_length_;
    bool starts_as_statement_;
    int line_base_;
    std::uint8_t line_range_;
    /// For each standard opcode; the special ones follow.
    std::vector<std::uint8_t> operand_counts_;

    Address address_ = 0;
    SourceLine source_ = first_line;
    std::uint32_t column_ = 0;
    bool is_statement_ = true;
    LineSequence sequence_;
    bool is_plain_ = true;
};

} // namespace

void run_line_program(std::string_view bytes, const std::function<void(const LineSequence&)>& take_sequence) {
    Cursor section{bytes, "a table of lines"};
    Cursor unit = section.take(section.fixed(4));
    const std::uint32_t version = unit.fixed(2);
    unit.take(version >= 5 ? 2 : 0); // the sizes of an address and of a segment selector
    LineMachine machine{unit.take(unit.fixed(4)), version, take_sequence};
    while (!unit.empty()) {
        machine.step(unit);
    }
}

} // namespace everycycle::analyzer::elf
