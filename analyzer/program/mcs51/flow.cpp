#include "program/mcs51/flow.hpp"

#include "mcs51/address.hpp"
#include "program/mcs51/dialect.hpp"

#include <algorithm>
#include <unordered_set>

namespace everycycle::analyzer::mcs51 {
namespace {

using sim::mcs51::Instruction;
using sim::mcs51::Operation;

std::optional<Instruction> instruction_at(const Program& program, Address address) {
    return sim::mcs51::decode(address, program.bytes_at(address), dialect_of(program).mode);
}

/// A 16-bit address as code at `from` sees it: in its own bank, or else in common code.
Address seen_from(const Program& program, Address from, std::uint16_t offset) {
    const Address in_same_bank = from - sim::mcs51::offset_of(from) + offset;
    return program.bytes_at(in_same_bank).empty() ? sim::mcs51::code_address(offset) : in_same_bank;
}

Address target_of(const Program& program, Address address, const Instruction& instruction) {
    return program.architecture == Architecture::Mcs251
               ? *instruction.target
               : seen_from(program, address, sim::mcs51::offset_of(*instruction.target));
}

/// Keil's ?C?CCASE and its kin pop their return address, which is that of a table.
bool takes_table(const Program& program, Address callee) {
    constexpr std::array<std::uint8_t, 4> pop_dph_pop_dpl{0xD0, 0x83, 0xD0, 0x82};
    const std::span<const std::uint8_t> code = program.bytes_at(callee);
    return code.size() >= pop_dph_pop_dpl.size() && std::ranges::equal(code.first<4>(), pop_dph_pop_dpl);
}

/// Such a table has rows of an address and a value of 1, 2 or 4 bytes, then a zero and the default's address.
std::vector<Address> case_targets(const Program& program, Address table) {
    constexpr std::size_t longest_table = 256 * 6;
    const std::span<const std::uint8_t> bytes = program.bytes_at(table);
    const auto word = [&](std::size_t at) { return static_cast<std::uint16_t>(bytes[at] << 8 | bytes[at + 1]); };
    for (const std::size_t row : {3, 4, 6}) {
        std::vector<Address> targets;
        for (std::size_t at = 0; at + 4 <= std::min(bytes.size(), longest_table); at += row) {
            targets.push_back(seen_from(program, table, word(word(at) == 0 ? at + 2 : at)));
            if (program.bytes_at(targets.back()).empty()) {
                break;
            }
            if (word(at) == 0) {
                return targets;
            }
        }
    }
    return {};
}

/// The jumps that follow a JMP @A+DPTR.
std::vector<Address> jump_table_rows(const Program& program, Address table) {
    std::vector<Address> rows;
    for (Address row = table; row - table < 256 && jump_target(program, row);
         row += instruction_at(program, row)->length) {
        rows.push_back(row);
    }
    return rows;
}

/// Where control goes on in the same routine.
std::vector<Address> successors(const Program& program, Address address, const Instruction& instruction) {
    const sim::mcs51::Form& form = instruction.form();
    const Address next = address + instruction.length;
    if (!instruction.target) {
        return form.operation == Operation::Jmp
                   ? jump_table_rows(program, next)
                   : std::vector<Address>(form.always_branches() && !form.is_call() ? 0 : 1, next);
    }
    const Address target = target_of(program, address, instruction);
    if (form.is_call()) {
        return takes_table(program, target) ? case_targets(program, next) : std::vector{next};
    }
    return form.is_conditional() ? std::vector{next, target} : std::vector{target};
}

} // namespace

Reach follow_flow(const Program& program, Address start, AddressRange span, Calls calls) {
    Reach reach{.last = start - 1};
    std::unordered_set<Address> seen{start};
    for (std::vector pending{start}; !pending.empty();) {
        const Address address = pending.back();
        pending.pop_back();
        const std::optional<Instruction> instruction = instruction_at(program, address);
        if (!instruction) {
            ++reach.dead_ends;
            continue;
        }
        reach.instructions.push_back({address, address + instruction->length - 1});
        reach.last = std::max(reach.last, std::min(span.last, reach.instructions.back().last));
        const sim::mcs51::Form& form = instruction->form();
        std::vector<Address> next = successors(program, address, *instruction);
        reach.returns = reach.returns || form.is_return();
        reach.incomplete = reach.incomplete || (next.empty() && !form.is_return() && !form.is_call());
        if (form.is_call() && instruction->target) {
            (calls == Calls::Followed ? next : reach.calls).push_back(target_of(program, address, *instruction));
        }
        for (const Address successor : next) {
            if (seen.insert(successor).second) {
                (span.contains(successor) ? pending : reach.exits).push_back(successor);
            }
        }
    }
    return reach;
}

std::optional<Address> jump_target(const Program& program, Address address) {
    const std::optional<Instruction> instruction = instruction_at(program, address);
    if (!instruction || !instruction->target || !instruction->form().always_branches() ||
        instruction->form().is_call()) {
        return std::nullopt;
    }
    return target_of(program, address, *instruction);
}

std::vector<Address> vector_jumps(const Program& program) {
    const std::uint16_t last_vector = 8 * (program.architecture == Architecture::Mcs251 ? 127 : 31) + 3;
    std::vector<Address> vectors;
    for (std::uint16_t offset = 0; offset <= last_vector; offset += offset == 0 ? 3 : 8) {
        const std::optional<Address> target = jump_target(program, sim::mcs51::code_address(offset));
        if (target && !program.bytes_at(*target).empty()) {
            vectors.push_back(sim::mcs51::code_address(offset));
        }
    }
    return vectors;
}

bool on_instruction_boundary(const Program& program, Address from, Address to) {
    while (from < to) {
        const std::optional<Instruction> instruction = instruction_at(program, from);
        if (!instruction) {
            return false;
        }
        from += instruction->length;
    }
    return from == to;
}

} // namespace everycycle::analyzer::mcs51
