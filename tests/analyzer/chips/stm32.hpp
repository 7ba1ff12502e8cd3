#pragma once

#include "analyzer/chips/probed_chip.hpp"

// Addresses and expected values are those of the reference manuals: RM0091 (F0), RM0008 (F1), RM0316 (F3),
// RM0090 (F4) and RM0444 (G0). After a reset, every bus runs at the core's rate.
namespace everycycle::analyzer {

class Stm32 : public ProbedChip {
protected:
    explicit Stm32(const std::string& target) : ProbedChip(target, 0x2000'0000) {}

    void switch_on(std::initializer_list<Address> enable_registers) {
        for (const Address address : enable_registers) {
            write({{address, ~0U}});
        }
    }
    void write_byte(Address address, std::uint8_t byte) {
        ASSERT_TRUE(machine.bus().write(address, sim::Width::Byte, byte));
    }
    [[nodiscard]] std::uint64_t rate() const { return machine.clock().rate().value; }
    [[nodiscard]] bool is_quiet() const { return machine.scheduler().next_event() == never; }
    [[nodiscard]] std::string assumed() const {
        std::string texts;
        for (const sim::Assumption& assumption : machine.assumptions()) {
            texts += assumption.text + '\n';
        }
        return texts;
    }
};

struct Stm32F0 : Stm32 {
    Stm32F0() : Stm32("stm32f072") { switch_on({0x4002'1018, 0x4002'101C}); }
};
struct Stm32F1 : Stm32 {
    Stm32F1() : Stm32("stm32f103") { switch_on({0x4002'1018, 0x4002'101C}); }
};
struct Stm32F3 : Stm32 {
    Stm32F3() : Stm32("stm32f303") { switch_on({0x4002'1014, 0x4002'1018, 0x4002'101C}); }
};
struct Stm32F4 : Stm32 {
    Stm32F4() : Stm32("stm32f407") { switch_on({0x4002'3830, 0x4002'3840, 0x4002'3844}); }
};
struct Stm32G0 : Stm32 {
    Stm32G0() : Stm32("stm32g071") { switch_on({0x4002'103C, 0x4002'1040}); }
};

} // namespace everycycle::analyzer
