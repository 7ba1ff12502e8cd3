#include "program/vector_table.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

constexpr Address vector_table_alignment = 128;
/// Boot headers that come before the table are smaller than this.
constexpr Address furthest_vector_table = 64 << 10;
/// On-chip RAM. A function's last instructions, before a pool of function pointers, do not read as an address in it.
constexpr AddressRange likely_stacks{0x0100'0000, 0x3FFF'FFFF};

bool is_initial_stack(std::optional<std::uint32_t> word) {
    // No chip has RAM for a stack this low or in the system space, whereas 8051 code and text often read that way.
    constexpr AddressRange peripherals{0x4000'0000, 0x5FFF'FFFF};
    return word && *word % 4 == 0 && *word >= 0x0001'0000 && *word < 0xE000'0000 && !peripherals.contains(*word);
}

bool is_handler(const Program& program, std::optional<std::uint32_t> word) {
    return word && *word % 2 == 1 && !program.bytes_at(*word - 1).empty();
}

bool has_stack_and_reset(const Program& program, Address table) {
    return is_initial_stack(program.word_at(table)) && is_handler(program, program.word_at(table + 4));
}

/// The binary is at address 0.
std::optional<Address> base_from_vectors(const Program& raw_binary, Address table) {
    constexpr Address core_vectors = 16;
    const Address reset = raw_binary.word_at(table + 4).value_or(0);
    if (!is_initial_stack(raw_binary.word_at(table)) || reset % 2 == 0 || reset >= 0xA000'0000) {
        return std::nullopt;
    }
    // Further in, chance would often look like a stack and a reset vector, so the HardFault vector must be near too.
    const Address hard_fault = raw_binary.word_at(table + 12).value_or(0);
    if (table != 0 && (hard_fault % 2 == 0 || hard_fault >> 20 != reset >> 20)) {
        return std::nullopt;
    }
    // Words that lie far from the reset handler are handlers in RAM, a checksum, or code after a short table.
    const auto size = static_cast<Address>(raw_binary.segments.front().bytes.size());
    Address highest = reset;
    for (Address vector = 2; vector < core_vectors; ++vector) {
        const Address handler = raw_binary.word_at(table + 4 * vector).value_or(0);
        if (handler % 2 == 1 && handler > highest && handler - reset < size) {
            highest = handler;
        }
    }
    // The roundest address that puts the handlers inside the image.
    for (Address alignment = 1U << 24; alignment >= 0x400; alignment /= 2) {
        const Address base = reset & ~(alignment - 1);
        if (highest - base < size && reset - base > table + 8) {
            return base;
        }
    }
    return std::nullopt;
}

} // namespace

std::optional<Address> find_vector_table(const Program& program) {
    for (const Segment& segment : program.segments) {
        if (has_stack_and_reset(program, segment.address)) {
            return segment.address;
        }
        // Among other bytes it takes more to convince: a likely stack, and handlers for NMI and HardFault too.
        const auto end = std::min(segment.end(), std::uint64_t{segment.address} + furthest_vector_table);
        for (auto at = std::uint64_t{segment.address | (vector_table_alignment - 1)} + 1; at < end;
             at += vector_table_alignment) {
            const auto table = static_cast<Address>(at);
            if (has_stack_and_reset(program, table) && likely_stacks.contains(*program.word_at(table)) &&
                is_handler(program, program.word_at(table + 8)) && is_handler(program, program.word_at(table + 12))) {
                return table;
            }
        }
    }
    return std::nullopt;
}

std::optional<Address> linked_address(const Program& raw_binary) {
    // The RP2040's second boot stage comes before the table, and so does MCUboot's header.
    for (const Address table : {0, 0x100, 0x200}) {
        if (const auto base = base_from_vectors(raw_binary, table)) {
            return base;
        }
    }
    return std::nullopt;
}

} // namespace everycycle::analyzer
