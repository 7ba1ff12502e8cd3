#pragma once

#include "cortex_m/instruction.hpp"

#include <array>

namespace everycycle::sim::cortex_m {

/// The state that ordinary instructions work on. Whenever an engine is not executing, this is the only copy.
struct Registers {
    /// r[13] is the stack pointer in use, and r[15] the address of the next instruction.
    std::array<std::uint32_t, 16> r{};
    bool n = false;
    bool z = false;
    bool c = false;
    bool v = false;
    bool q = false;
    std::uint8_t ge = 0;
    ItState it;
    /// EPSR.T. While it is clear, the next instruction faults.
    bool thumb = true;
    /// An FP instruction can run with no more ado: the FPU is enabled, CONTROL.FPCA is as it must be, and no lazy
    /// save is due. Otherwise see `Cpu::prepare_fpu`.
    bool fpu_ready = false;
    /// IPSR is not 0.
    bool handler_mode = false;
    /// The local monitor is in its exclusive state. As on the real cores, it holds no address.
    bool exclusive = false;
    /// MSPLIM or PSPLIM, whichever guards r[13].
    std::uint32_t stack_limit = 0;
    std::uint32_t fpscr = 0;
    alignas(8) std::array<std::uint32_t, 32> s{};

    [[nodiscard]] constexpr bool holds(Condition condition) const {
        const std::array<bool, 8> even{z, c, n, v, c && !z, n == v, !z && n == v, true};
        const auto index = static_cast<unsigned>(condition);
        return even[index / 2] != (index % 2 != 0);
    }
    bool operator==(const Registers&) const = default;
};

} // namespace everycycle::sim::cortex_m
