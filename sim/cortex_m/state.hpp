#pragma once

#include "cortex_m/registers.hpp"

namespace everycycle::sim::cortex_m {

/// The manual's SYSm numbers. Those below Msp are the views of xPSR.
enum class SpecialRegister : std::uint8_t {
    Xpsr = 3,
    Msp = 8,
    Psp = 9,
    Msplim = 10,
    Psplim = 11,
    Primask = 16,
    Basepri = 17,
    BasepriMax = 18,
    Faultmask = 19,
    Control = 20,
};

enum class Sleep : std::uint8_t { Awake, UntilInterrupt, UntilEvent };

/// The special registers, and those fields of the system control block that steer execution, as after a reset.
struct Controls {
    /// The exception being handled; 0 in thread mode. `State::set_ipsr` changes it.
    std::uint16_t ipsr = 0;
    bool primask = false;
    bool faultmask = false;
    std::uint8_t basepri = 0;
    bool npriv = false;
    /// r[13] is the process stack pointer.
    bool spsel = false;
    bool fpca = false;
    /// The stack pointer that is not in r[13].
    Address banked_sp = 0;
    Address msplim = 0;
    Address psplim = 0;
    /// The event register of WFE.
    bool event = false;
    Sleep sleep = Sleep::Awake;

    Address vtor = 0;
    std::uint32_t scr = 0;
    std::uint32_t ccr = stkalign;
    std::uint32_t cfsr = 0;
    std::uint32_t hfsr = 0;
    Address bfar = 0;
    std::uint32_t cpacr = 0;
    std::uint32_t fpccr = aspen | lspen;
    Address fpcar = 0;
    std::uint32_t fpdscr = 0;

    static constexpr std::uint32_t sleeponexit = 1U << 1, sleepdeep = 1U << 2, sevonpend = 1U << 4;
    static constexpr std::uint32_t nonbasethrdena = 1U << 0, usersetmpend = 1U << 1, unalign_trp = 1U << 3,
                                   div_0_trp = 1U << 4, bfhfnmign = 1U << 8, stkalign = 1U << 9;
    static constexpr std::uint32_t lspact = 1U << 0, lspen = 1U << 30, aspen = 1U << 31;
};

/// All the processor's registers, with the rules that tie the special ones to those that an engine sees.
class State : public Controls {
public:
    State(Registers& core_registers, const MachineSpec& spec);
    /// A copy of `other` whose core registers are these.
    State(Registers& core_registers, const State& other);
    void reset();

    [[nodiscard]] bool privileged() const { return ipsr != 0 || !npriv; }
    [[nodiscard]] bool masks_interrupts() const { return primask || faultmask || basepri != 0; }

    void set_ipsr(unsigned number) {
        ipsr = number;
        regs.handler_mode = number != 0;
    }
    [[nodiscard]] std::uint32_t xpsr() const;
    /// The flags, ITSTATE and T, but not the exception number.
    void set_xpsr(std::uint32_t value);

    /// As a debugger sees them: privilege is not checked.
    [[nodiscard]] std::uint32_t read(SpecialRegister which) const;
    void write(SpecialRegister which, std::uint32_t value);
    /// MRS and MSR.
    [[nodiscard]] std::uint32_t move_from(std::uint32_t sysm) const;
    void move_to(std::uint32_t sysm, unsigned mask, std::uint32_t value);
    /// CPS, with its bits disable, 0, 0, I and F.
    void change_masks(std::uint32_t bits);

    [[nodiscard]] Address stack_pointer(bool process) const { return process == spsel ? regs.r[sp_reg] : banked_sp; }
    void select_stack(bool process);

    [[nodiscard]] bool fpu_enabled() const;
    /// Brings `Registers::fpu_ready` up to date.
    void refresh_fpu();

    Registers& regs;
    const Features features;
    /// The bits of a priority that the chip keeps.
    const std::uint8_t priority_mask;

private:
    void set_apsr(std::uint32_t value, unsigned mask);

    Address reset_vtor_;
};

} // namespace everycycle::sim::cortex_m
