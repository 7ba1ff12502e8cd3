#include "program/arm7_image.hpp"

#include "arm7/encoding.hpp"
#include "arm7/interrupts.hpp"
#include "program/builder.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

constexpr unsigned arm7_vectors = 8;

sim::arm7::Instruction arm_instruction_at(const Program& program, Address address) {
    return sim::arm7::decode(address, program.word_at(address).value_or(0), false);
}

bool is_unconditional(const sim::arm7::Instruction& instruction) {
    return instruction.condition == sim::arm7::Condition::Always && instruction.op != sim::arm7::Op::Undefined;
}

bool is_vector(const sim::arm7::Instruction& instruction) {
    return is_unconditional(instruction) && instruction.flow == sim::arm7::Flow::Jump;
}

template <typename Test> unsigned count_first_words(const Program& program, Address address, Test test) {
    unsigned count = 0;
    for (unsigned index = 0; index < arm7_vectors; ++index) {
        count += test(arm_instruction_at(program, address + 4 * index)) ? 1 : 0;
    }
    return count;
}

std::optional<Address> target_of(const Program& program, const sim::arm7::Instruction& vector) {
    return vector.is_literal_load() ? program.word_at(vector.pc_value() + vector.imm) : vector.imm;
}

/// The roundest address at which the image holds the handler that its reset vector loads.
Address linked_base(const Program& binary) {
    const Segment& image = binary.segments.front();
    const sim::arm7::Instruction reset = arm_instruction_at(binary, image.address);
    const Address handler = reset.is_literal_load() ? target_of(binary, reset).value_or(0) : 0;
    for (Address alignment = 1U << 28U; alignment >= 0x400; alignment /= 2) {
        if (handler % alignment < image.bytes.size()) {
            return handler - handler % alignment;
        }
    }
    return 0;
}

Program with_vectors_named(Program program, Address table) {
    using enum sim::arm7::Exception;
    const auto owns_table = [&](const Function& each) {
        return std::ranges::any_of(each.extents, [&](AddressRange extent) { return extent.contains(table); });
    };
    const auto reset =
        std::ranges::find(program.functions, target_of(program, arm_instruction_at(program, table)), &Function::entry);
    if (reset != program.functions.end() && std::ranges::none_of(program.functions, owns_table)) {
        reset->extents.insert(reset->extents.begin(), {table, table + 3});
    }
    ProgramBuilder builder{std::move(program)};
    for (const sim::arm7::Exception exception : {Swi, PrefetchAbort, DataAbort, Irq, Fiq}) {
        // The core runs them from address 0 on, wherever the image has them.
        const Address vector = vector_of(exception);
        if (is_vector(arm_instruction_at(builder.program(), table + vector))) {
            builder.add_function(
                {.name = "<" + sim::arm7::Interrupts::name_of(static_cast<unsigned>(exception)) + " vector>",
                 .entry = vector,
                 .extents = {{vector, vector + 3}},
                 .rank = FunctionDraft::Rank::Described,
                 .module = "<vectors>"});
        }
    }
    return std::move(builder).finish();
}

/// GCC's Thumb code calls through a register by a BL to a BX, which it puts after the caller and gives no symbol.
Program with_call_pads_named(Program program) {
    std::vector<AddressRange> owned;
    for (const Function& function : program.functions) {
        owned.insert(owned.end(), function.extents.begin(), function.extents.end());
    }
    std::ranges::sort(owned);
    const auto is_pad = [&](Address address) {
        const auto owner = std::ranges::lower_bound(owned, address, {}, &AddressRange::last);
        return (owner == owned.end() || !owner->contains(address)) && program.in_second_encoding(address) &&
               sim::arm7::decode(address, sim::arm7::word_in(program.bytes_at(address)), true).op == sim::arm7::Op::Bx;
    };
    std::vector<FunctionDraft> pads;
    for (const Function& function : program.functions) {
        const Address first = function.extents.empty() ? function.entry : function.extents.back().last + 1;
        Address end = first;
        while (is_pad(end)) {
            end += 2;
        }
        if (end != first) {
            pads.push_back({.name = "__call_via_register_from_" + function.name,
                            .entry = first,
                            .extents = {{first, end - 1}},
                            .module = "<veneers>"});
        }
    }
    ProgramBuilder builder{std::move(program)};
    for (FunctionDraft& pad : pads) {
        builder.add_function(std::move(pad));
    }
    return std::move(builder).finish();
}

/// Most ARM instructions have the condition "always", and few pairs of Thumb instructions look as if they had.
bool looks_like_thumb(const Program& program, AddressRange range) {
    unsigned words = 0;
    unsigned unconditional = 0;
    for (std::uint64_t at = range.first; at + 3 <= range.last && words < 2 * arm7_vectors; at += 4, ++words) {
        unconditional += program.word_at(at).value_or(0) >> 28U == 0xE ? 1 : 0;
    }
    return range.first % 4 != 0 || 4 * unconditional <= words;
}

/// By function, or without names in short stretches.
void guess_thumb_code(Program& program) {
    constexpr Address stretch = 32;
    std::vector<AddressRange> parts;
    for (const Function& function : program.functions) {
        parts.insert(parts.end(), function.extents.begin(), function.extents.end());
    }
    for (const Segment& segment : program.segments) {
        for (std::uint64_t at = segment.address; program.functions.empty() && at + stretch <= segment.end();
             at += stretch) {
            parts.push_back({static_cast<Address>(at), static_cast<Address>(at + stretch - 1)});
        }
    }
    std::ranges::sort(parts);
    for (const AddressRange part : parts) {
        if (looks_like_thumb(program, part)) {
            add_thumb_code(program, part);
        }
    }
}

} // namespace

bool has_arm7_vectors(const Program& program, Address address) {
    return address % 4 == 0 && (is_vector(arm_instruction_at(program, address)) ||
                                count_first_words(program, address, is_vector) >= arm7_vectors / 2);
}

std::optional<Address> arm7_vector_target(const Program& program, Address vector) {
    const sim::arm7::Instruction jump = arm_instruction_at(program, vector);
    return is_vector(jump) && (jump.is_literal_load() || jump.is_direct_branch()) ? target_of(program, jump)
                                                                                  : std::nullopt;
}

bool recognise_arm7_image(Program& program) {
    Segment& first = program.segments.front();
    if (first.address % 4 != 0 || !is_unconditional(arm_instruction_at(program, first.address)) ||
        count_first_words(program, first.address, is_unconditional) <= arm7_vectors / 2) {
        return false;
    }
    program.architecture = Architecture::Arm7;
    if (const Address base = program.floating ? linked_base(program) : 0; base != 0) {
        first.address = base;
        program.floating = false;
    }
    if (!program.floating) {
        program.vector_table = first.address;
    }
    return true;
}

Program completed_for_arm7(Program program) {
    if (program.architecture != Architecture::Arm7) {
        return program;
    }
    if (program.second_encoding.empty() && program.lines.empty()) {
        guess_thumb_code(program);
    }
    program = with_call_pads_named(std::move(program));
    const Address table = program.vector_table.value_or(0);
    return !program.functions.empty() && has_arm7_vectors(program, table)
               ? with_vectors_named(std::move(program), table)
               : std::move(program);
}

double share_of_calls_to_entries(const Program& program) {
    constexpr unsigned fewest_calls = 4;
    unsigned calls = 0;
    unsigned to_entries = 0;
    for (const Function& function : program.functions) {
        for (const AddressRange extent : function.extents) {
            const bool thumb = looks_like_thumb(program, extent);
            const std::span bytes = program.bytes_at(extent.first);
            for (std::size_t offset = 0; offset < std::min(bytes.size(), extent.size()); offset += thumb ? 2 : 4) {
                const auto call =
                    sim::arm7::decode(extent.first + offset, sim::arm7::word_in(bytes.subspan(offset)), thumb);
                if (call.op == sim::arm7::Op::Bl && !program.bytes_at(call.imm).empty()) {
                    ++calls;
                    to_entries += std::ranges::binary_search(program.functions, call.imm, {}, &Function::entry) ? 1 : 0;
                }
            }
        }
    }
    return calls < fewest_calls ? 1 : 1.0 * to_entries / calls;
}

void add_thumb_code(Program& program, AddressRange range) {
    std::vector<AddressRange>& ranges = program.second_encoding;
    if (!ranges.empty() && range.first <= std::uint64_t{ranges.back().last} + 1) {
        ranges.back().last = std::max(ranges.back().last, range.last);
    } else {
        ranges.push_back(range);
    }
}

} // namespace everycycle::analyzer
