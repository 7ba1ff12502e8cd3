#pragma once

#include "cortex_m/registers.hpp"

namespace everycycle::sim::cortex_m {

constexpr std::uint32_t flag_at(bool flag, unsigned position) { return flag ? 1U << position : 0; }
constexpr bool flag_in(std::uint32_t value, unsigned position) { return (value >> position & 1U) != 0; }

constexpr std::uint32_t apsr_of(const Registers& regs) {
    return flag_at(regs.n, 31) | flag_at(regs.z, 30) | flag_at(regs.c, 29) | flag_at(regs.v, 28) | flag_at(regs.q, 27) |
           std::uint32_t{regs.ge} << 16;
}

constexpr void set_nzcvq(Registers& regs, std::uint32_t apsr) {
    regs.n = flag_in(apsr, 31);
    regs.z = flag_in(apsr, 30);
    regs.c = flag_in(apsr, 29);
    regs.v = flag_in(apsr, 28);
    regs.q = flag_in(apsr, 27);
}

constexpr void set_ge(Registers& regs, std::uint32_t apsr) { regs.ge = apsr >> 16 & 0xFU; }

} // namespace everycycle::sim::cortex_m
