#pragma once

#include "machine/trace.hpp"

#include <array>
#include <bit>
#include <cstdint>

namespace everycycle::sim::mcs51 {

/// An index into `Cpu::cells`: internal RAM, then a page for the SFRs.
using Cell = std::uint16_t;
constexpr Cell direct_cell(std::uint8_t address) { return address < 0x80 ? address : 0x100 + address; }

inline constexpr Cell sp_cell = direct_cell(0x81);
inline constexpr Cell dpl_cell = direct_cell(0x82);
inline constexpr Cell dph_cell = direct_cell(0x83);
inline constexpr Cell psw_cell = direct_cell(0xD0);
inline constexpr Cell acc_cell = direct_cell(0xE0);
inline constexpr Cell b_cell = direct_cell(0xF0);

namespace psw {
inline constexpr std::uint8_t carry = 0x80;
inline constexpr std::uint8_t auxiliary_carry = 0x40;
inline constexpr std::uint8_t bank_select = 0x18;
inline constexpr std::uint8_t overflow = 0x04;
inline constexpr std::uint8_t parity = 0x01;
} // namespace psw

struct Cpu;
struct Slot;
/// Executes a slot's instruction, which starts at `now`, and goes on to the next slot's handler until `Cpu::stop_at`.
using Handler = void (*)(Cpu& cpu, Slot* slot, Cycles now);

/// One address of code: the instruction that starts there, decoded, and its counts.
struct Slot {
    Handler handler = nullptr;
    std::uint64_t executions = 0;
    /// Counted for conditional branches only.
    std::uint64_t taken = 0;
    Address address = 0;
    /// Each a `Cell`, a register's number or a constant. For JMP @A+DPTR, the ends of its own partition cell.
    std::array<std::uint16_t, 2> operands{};
    std::uint16_t target = 0;
    std::uint8_t bit_mask = 0;
    std::uint8_t cycles = 0;
    /// Index into `forms`.
    std::uint8_t row = 0;
    /// The addresses of the SFRs that are more than a cell, or 0.
    std::uint8_t sfr_read = 0;
    std::uint8_t sfr_written = 0;
    bool decoded : 1 = false;
    /// The read is the first half of a write, so a port gives its latch and not its pins.
    bool reads_latch : 1 = false;
    bool jump_crosses : 1 = false;
    bool fall_crosses : 1 = false;
    bool breakpoint : 1 = false;
    /// It selects a code bank, or stands for a stubbed function.
    bool intercepted : 1 = false;
};

/// All that the handlers work on.
struct Cpu {
    using Cells = std::array<std::uint8_t, 0x200>;

    /// The cell of a peripheral's SFR means something only while an instruction uses it.
    Cells cells{};
    /// The address of R0.
    std::uint8_t register_bank = 0;
    /// The high byte of the address of MOVX @Ri.
    std::uint8_t xdata_page = 0;
    /// What a conditional branch costs more when it is taken.
    std::uint8_t taken_cycles = 0;
    /// The low byte of the selected data pointer.
    Cell data_pointer = dpl_cell;
    /// The 64 K slots of the selected code bank, and the bytes that MOVC reads.
    Slot* slots = nullptr;
    const std::uint8_t* constants = nullptr;

    Cycles stop_at = 0;
    /// Has room for an event in every cycle until `stop_at`.
    TraceEvent* trace = nullptr;
    /// Where and when the handlers stopped.
    Slot* slot = nullptr;
    Cycles now = 0;

    std::array<std::uint8_t, 0x10000> xdata{};

    std::uint8_t& a() { return cells[acc_cell]; }
    std::uint8_t& sp() { return cells[sp_cell]; }
    std::uint8_t& r(unsigned number) { return cells[register_bank + number]; }
    [[nodiscard]] std::uint16_t dptr() const { return cells[data_pointer] | cells[data_pointer + 1U] << 8; }
    void set_dptr(unsigned value) {
        std::uint8_t* const pointer = &cells[data_pointer];
        pointer[0] = value;
        pointer[1] = value >> 8;
    }

    /// Parity is worked out only here.
    [[nodiscard]] std::uint8_t psw() const {
        return (cells[psw_cell] & ~psw::parity) | std::popcount(cells[acc_cell]) % 2;
    }
    void set_psw(std::uint8_t value) {
        cells[psw_cell] = value;
        register_bank = value & psw::bank_select;
    }

    void push_address(std::uint16_t address) {
        const std::uint8_t below = sp();
        sp() = below + 2;
        cells[(below + 1) & 0xFF] = address;
        cells[(below + 2) & 0xFF] = address >> 8;
    }
    std::uint16_t pop_address() {
        const std::uint8_t top = sp();
        sp() = top - 2;
        return cells[top] << 8 | cells[(top - 1) & 0xFF];
    }
};

} // namespace everycycle::sim::mcs51
