#pragma once

#include "mcs51/chip.hpp"
#include "mcs51/code.hpp"

namespace everycycle::sim::mcs51 {

/// The CPU joined to its code and its SFRs: the state that firmware and a debugger see. It does not run anything.
class Processor {
public:
    Processor(Machine& machine, Terminals& terminals, Spec derivative);

    void reset();

    [[nodiscard]] Address pc() const { return cpu.slot->address; }
    /// Within the selected bank.
    void jump(std::uint16_t offset) { cpu.slot = cpu.slots + offset; }
    void select_bank(unsigned bank);
    /// For a slot of the selected bank. False if it holds no instruction.
    bool decode(Slot& slot) { return slot.decoded || code.decode(*view_, slot); }
    [[nodiscard]] bool has_code_at_pc() const;

    /// Before and after an instruction that uses an SFR: they move its value to and from its cell.
    void load_sfr(std::uint8_t address, bool latch);
    void store_sfr(std::uint8_t address);
    /// Null for an SFR of the CPU itself.
    Register* peripheral_sfr(std::uint8_t address);

    [[nodiscard]] std::vector<RegisterValue> registers() const;
    /// Any but the program counter.
    bool set_register(std::string_view name, std::uint32_t value);
    bool peek(Address address, std::span<std::uint8_t> bytes);
    bool poke(Address address, std::span<const std::uint8_t> bytes);

    const Spec spec;
    Cpu cpu;
    Code code;
    Chip chip;

private:
    void select_banks();
    void select_data_pointer();
    std::uint8_t peek_direct(std::uint8_t address);
    void poke_direct(std::uint8_t address, std::uint8_t value);

    Code::View* view_ = nullptr;
    Setting xdata_page_;
    Setting data_pointer_;
    Setting code_bank_;
    Setting constant_bank_;
    Setting movx_stretch_;
    /// Where DPL and DPH show the data pointer in use: the other one.
    std::uint16_t other_data_pointer_ = 0;
};

} // namespace everycycle::sim::mcs51
