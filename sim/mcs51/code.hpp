#pragma once

#include "machine/machine.hpp"
#include "mcs51/cpu.hpp"
#include "mcs51/spec.hpp"

#include <bitset>
#include <map>

namespace everycycle::sim::mcs51 {

/// Code memory with its banks, the instructions decoded from it, and what they have cost.
class Code {
public:
    static constexpr std::size_t space_size = 0x10000;

    struct Image {
        Image() { bytes.fill(0xFF); }
        std::array<std::uint8_t, space_size> bytes{};
        std::bitset<space_size> loaded;
    };
    /// Code space while one bank is selected: the bank's own bytes, and common code everywhere else.
    struct View : Image {
        /// The few past the end repeat the first addresses, for an instruction that runs over the top.
        std::vector<Slot> slots;
    };

    Code(const Machine& machine, const Spec& spec);

    /// For flat addresses of code. What was never written reads as erased flash.
    [[nodiscard]] std::uint8_t read(Address address) const;
    void write(Address address, std::span<const std::uint8_t> bytes);
    /// The instruction at a flat address.
    [[nodiscard]] std::optional<Instruction> instruction_at(Address address) const;

    /// True for a direct address that handlers use with nothing done before or after.
    [[nodiscard]] bool is_plain_cell(std::uint8_t address) const;

    /// It stays at its place for as long as this object lives.
    View& view(unsigned bank);
    /// False if the slot holds no instruction.
    bool decode(View& view, Slot& slot);
    /// Drops all that is decoded, because something that it was made from has changed.
    void forget();
    void set_movx_stretch(std::uint8_t cycles);

    void add_cycles(Address address, Cause cause, Cycles cycles);
    [[nodiscard]] std::vector<InstructionCost> costs();
    void clear_costs();

private:
    void refresh(unsigned bank, View& view) const;
    void bind_operands(Slot& slot, const Instruction& instruction) const;
    void mark_crossings(const View& view, Slot& slot, const Instruction& instruction) const;
    void settle_counts();

    const Machine& machine_;
    const Spec& spec_;
    Image common_;
    std::map<unsigned, Image> banks_;
    std::map<unsigned, View> views_;
    std::vector<Slot*> decoded_;
    std::map<Address, InstructionCost> settled_;
    std::uint8_t movx_stretch_ = 0;
};

} // namespace everycycle::sim::mcs51
