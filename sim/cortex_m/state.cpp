#include "cortex_m/state.hpp"

#include "cortex_m/apsr.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

constexpr unsigned msr_ge = 1;
constexpr unsigned msr_nzcvq = 2;

} // namespace

State::State(Registers& core_registers, const MachineSpec& spec)
    : regs(core_registers), features(features_of(spec)),
      priority_mask(0xFF00U >> std::min<unsigned>(spec.cortex_m.priority_bits, features.main ? 8 : 2)),
      reset_vtor_(spec.cortex_m.vector_table) {}

State::State(Registers& core_registers, const State& other)
    : Controls(other), regs(core_registers), features(other.features), priority_mask(other.priority_mask),
      reset_vtor_(other.reset_vtor_) {}

void State::reset() {
    static_cast<Controls&>(*this) = {.vtor = reset_vtor_};
    if (!features.main) {
        ccr |= unalign_trp;
    }
    if (features.v8) {
        ccr |= nonbasethrdena;
    }
    regs = {};
    regs.r[lr_reg] = 0xFFFF'FFFF;
}

std::uint32_t State::xpsr() const {
    const std::uint32_t it = regs.it.bits;
    return apsr_of(regs) | (it & 3U) << 25 | flag_at(regs.thumb, 24) | (it >> 2) << 10 | ipsr;
}

void State::set_xpsr(std::uint32_t value) {
    set_apsr(value, msr_ge | msr_nzcvq);
    const ItState it{static_cast<std::uint8_t>((value >> 25 & 3U) | (value >> 8 & 0xFCU))};
    regs.it = features.main && it.active() ? it : ItState{};
    regs.thumb = flag_in(value, 24);
}

void State::set_apsr(std::uint32_t value, unsigned mask) {
    if ((mask & msr_nzcvq) != 0) {
        set_nzcvq(regs, value);
        regs.q = regs.q && features.main;
    }
    if ((mask & msr_ge) != 0 && features.dsp) {
        set_ge(regs, value);
    }
}

std::uint32_t State::read(SpecialRegister which) const {
    switch (which) {
    case SpecialRegister::Xpsr: return xpsr();
    case SpecialRegister::Msp: return stack_pointer(false);
    case SpecialRegister::Psp: return stack_pointer(true);
    case SpecialRegister::Msplim: return msplim;
    case SpecialRegister::Psplim: return psplim;
    case SpecialRegister::Primask: return flag_at(primask, 0);
    case SpecialRegister::Basepri:
    case SpecialRegister::BasepriMax: return basepri;
    case SpecialRegister::Faultmask: return flag_at(faultmask, 0);
    case SpecialRegister::Control: return flag_at(npriv, 0) | flag_at(spsel, 1) | flag_at(fpca, 2);
    }
    return 0;
}

void State::write(SpecialRegister which, std::uint32_t value) {
    const std::uint8_t priority = features.main ? value & priority_mask : 0;
    const Address limit = features.v8 ? value & ~7U : 0;
    switch (which) {
    case SpecialRegister::Xpsr: set_xpsr(value); break;
    case SpecialRegister::Msp: (spsel ? banked_sp : regs.r[sp_reg]) = value & ~3U; break;
    case SpecialRegister::Psp: (spsel ? regs.r[sp_reg] : banked_sp) = value & ~3U; break;
    case SpecialRegister::Msplim: msplim = limit; break;
    case SpecialRegister::Psplim: psplim = limit; break;
    case SpecialRegister::Primask: primask = flag_in(value, 0); break;
    case SpecialRegister::Basepri: basepri = priority; break;
    case SpecialRegister::BasepriMax:
        if (priority != 0 && (basepri == 0 || priority < basepri)) {
            basepri = priority;
        }
        break;
    case SpecialRegister::Faultmask: faultmask = features.main && flag_in(value, 0); break;
    case SpecialRegister::Control:
        npriv = flag_in(value, 0);
        fpca = features.fp && flag_in(value, 2);
        select_stack(ipsr == 0 && flag_in(value, 1));
        refresh_fpu();
        break;
    }
    regs.stack_limit = spsel ? psplim : msplim;
}

std::uint32_t State::move_from(std::uint32_t sysm) const {
    const auto which = static_cast<SpecialRegister>(sysm);
    if (which < SpecialRegister::Msp) {
        // Bit 0 adds IPSR and bit 2 leaves out APSR. EPSR reads as zero.
        return xpsr() & ((flag_in(sysm, 0) ? 0x1FFU : 0) | (flag_in(sysm, 2) ? 0 : 0xF80F'0000));
    }
    return privileged() || which == SpecialRegister::Control ? read(which) : 0;
}

void State::move_to(std::uint32_t sysm, unsigned mask, std::uint32_t value) {
    const auto which = static_cast<SpecialRegister>(sysm);
    if (which < SpecialRegister::Msp) {
        set_apsr(value, flag_in(sysm, 2) ? 0 : mask);
    } else if (privileged()) {
        write(which, value);
    }
}

void State::change_masks(std::uint32_t bits) {
    if (privileged() && flag_in(bits, 1)) {
        write(SpecialRegister::Primask, bits >> 4);
    }
    if (privileged() && flag_in(bits, 0)) {
        write(SpecialRegister::Faultmask, bits >> 4);
    }
}

void State::select_stack(bool process) {
    if (std::exchange(spsel, process) != process) {
        std::swap(regs.r[sp_reg], banked_sp);
        regs.stack_limit = spsel ? psplim : msplim;
    }
}

bool State::fpu_enabled() const {
    const std::uint32_t cp10 = cpacr >> 20 & 3U;
    return features.fp && (cp10 == 3 || (cp10 == 1 && privileged()));
}

void State::refresh_fpu() { regs.fpu_ready = fpu_enabled() && (fpccr & lspact) == 0 && (fpca || (fpccr & aspen) == 0); }

} // namespace everycycle::sim::cortex_m
