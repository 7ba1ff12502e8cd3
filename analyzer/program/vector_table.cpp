#include "program/vector_table.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

constexpr Address vector_table_alignment = 128;
/// Boot headers that come before the table are smaller than this.
constexpr Address furthest_vector_table = 64 << 10;

bool is_initial_stack(std::optional<std::uint32_t> word) {
    // No chip has RAM for a stack this low or in the system space, whereas 8051 code and text often read that way.
    return word && *word % 4 == 0 && *word >= 0x0001'0000 && *word < 0xE000'0000;
}

bool is_handler(const Program& program, std::optional<std::uint32_t> word) {
    return word && *word % 2 == 1 && !program.bytes_at(*word - 1).empty();
}

bool has_stack_and_reset(const Program& program, Address table) {
    return is_initial_stack(program.word_at(table)) && is_handler(program, program.word_at(table + 4));
}

} // namespace

std::optional<Address> find_vector_table(const Program& program) {
    for (const Segment& segment : program.segments) {
        if (has_stack_and_reset(program, segment.address)) {
            return segment.address;
        }
        // Among other bytes it takes more to convince: handlers for NMI and HardFault too.
        const auto end = std::min(segment.end(), std::uint64_t{segment.address} + furthest_vector_table);
        for (auto at = std::uint64_t{segment.address | (vector_table_alignment - 1)} + 1; at < end;
             at += vector_table_alignment) {
            const auto table = static_cast<Address>(at);
            if (has_stack_and_reset(program, table) && is_handler(program, program.word_at(table + 8)) &&
                is_handler(program, program.word_at(table + 12))) {
                return table;
            }
        }
    }
    return std::nullopt;
}

std::optional<Address> linked_address(const Program& raw_binary) {
    constexpr Address core_vectors = 16;
    const Segment& image = raw_binary.segments.front();
    const Address reset = raw_binary.word_at(image.address + 4).value_or(0);
    if (!is_initial_stack(raw_binary.word_at(image.address)) || reset % 2 == 0 || reset >= 0xA000'0000) {
        return std::nullopt;
    }
    // Words that lie far from the reset handler are handlers in RAM, a checksum, or code after a short table.
    const auto size = static_cast<Address>(image.bytes.size());
    Address highest = reset;
    for (Address vector = 2; vector < core_vectors; ++vector) {
        const Address handler = raw_binary.word_at(image.address + 4 * vector).value_or(0);
        if (handler % 2 == 1 && handler > highest && handler - reset < size) {
            highest = handler;
        }
    }
    // The roundest address that puts the handlers inside the image.
    for (Address alignment = 1U << 24; alignment >= 0x400; alignment /= 2) {
        const Address base = reset & ~(alignment - 1);
        if (highest - base < size && reset - base > 8) {
            return base;
        }
    }
    return std::nullopt;
}

} // namespace everycycle::analyzer
