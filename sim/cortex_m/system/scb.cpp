#include "cortex_m/system/scb.hpp"

#include "cortex_m/apsr.hpp"

#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

namespace scb {
constexpr Address cpuid = 0x00, icsr = 0x04, vtor = 0x08, aircr = 0x0C, scr = 0x10, ccr = 0x14, shpr1 = 0x18,
                  shpr2 = 0x1C, shpr3 = 0x20, shcsr = 0x24, cfsr = 0x28, hfsr = 0x2C, dfsr = 0x30, bfar = 0x38,
                  clidr = 0x78, ccsidr = 0x80, cpacr = 0x88, dhcsr = 0xF0, demcr = 0xFC, stir = 0x200, fpccr = 0x234,
                  fpcar = 0x238, fpdscr = 0x23C, mvfr0 = 0x240;
constexpr unsigned nmipendset = 31, pendsvset = 28, pendsvclr = 27, pendstset = 26, pendstclr = 25, isrpending = 22,
                   rettobase = 11;

struct StatusBit {
    unsigned bit;
    unsigned number;
};
using namespace exception;
constexpr std::array<StatusBit, 7> active_bits{{{0, mem_manage},
                                                {1, bus_fault},
                                                {3, usage_fault},
                                                {7, sv_call},
                                                {8, debug_monitor},
                                                {10, pend_sv},
                                                {11, sys_tick}}};
constexpr std::array<StatusBit, 4> pending_bits{{{12, usage_fault}, {13, mem_manage}, {14, bus_fault}, {15, sv_call}}};
constexpr std::array<StatusBit, 3> enable_bits{{{16, mem_manage}, {17, bus_fault}, {18, usage_fault}}};

constexpr std::uint32_t cpuid_of(CoreModel model) {
    switch (model) {
    case CoreModel::CortexM0: return 0x410C'C200;
    case CoreModel::CortexM0Plus: return 0x410C'C601;
    case CoreModel::CortexM4: return 0x410F'C241;
    case CoreModel::CortexM7: return 0x411F'C271;
    case CoreModel::CortexM23: return 0x411C'D200;
    case CoreModel::CortexM33: return 0x410F'D214;
    default: return 0x412F'C231;
    }
}
} // namespace scb

} // namespace

Scb::Scb(const MachineSpec& spec, State& state, Nvic& nvic, Listeners listeners)
    : model_(spec.core), state_(state), nvic_(nvic), listeners_(std::move(listeners)) {}

void Scb::reset() {
    others_ = {};
    // TRCENA, as a debug probe leaves it: firmware tests it before it prints through the ITM.
    others_[scb::demcr / 4] = 1U << 24;
    if (model_ == CoreModel::CortexM7) {
        // A data cache of 16 KiB in four ways, for the loops that clean it.
        others_[scb::clidr / 4] = 0x0900'0003;
        others_[scb::ccsidr / 4] = 0xF00F'E019;
    }
}

std::uint32_t Scb::word(Address offset) const {
    const Features& features = state_.features;
    switch (offset) {
    case scb::cpuid: return scb::cpuid_of(model_);
    case scb::icsr: return icsr();
    case scb::vtor: return model_ == CoreModel::CortexM0 ? 0 : state_.vtor;
    case scb::aircr: return 0xFA05'0000 | nvic_.prigroup() << 8;
    case scb::scr: return state_.scr;
    case scb::ccr: return state_.ccr;
    case scb::shpr1:
    case scb::shpr2:
    case scb::shpr3: return nvic_.priorities(exception::mem_manage + offset - scb::shpr1);
    case scb::shcsr: return shcsr();
    case scb::cfsr: return features.main ? state_.cfsr : 0;
    case scb::hfsr: return features.main ? state_.hfsr : 0;
    case scb::bfar: return features.main ? state_.bfar : 0;
    case scb::cpacr: return state_.cpacr;
    case scb::fpccr: return features.fp ? state_.fpccr : 0;
    case scb::fpcar: return state_.fpcar;
    case scb::fpdscr: return state_.fpdscr;
    case scb::mvfr0: return features.fp ? 0x1011'0021 | flag_at(features.fp_double, 9) : 0;
    case scb::dfsr:
    case scb::dhcsr: return 0;
    default: return others_[offset / 4];
    }
}

void Scb::write_word(Address offset, WordWrite write) {
    switch (offset) {
    case scb::icsr: write_icsr(write); break;
    case scb::vtor:
        if (model_ != CoreModel::CortexM0) {
            state_.vtor = write.over(state_.vtor) & ~0x7FU;
        }
        break;
    case scb::aircr: write_aircr(write); break;
    case scb::scr: state_.scr = write.over(state_.scr) & 0x16U; break;
    case scb::ccr: write_ccr(write); break;
    case scb::shpr1:
    case scb::shpr2:
    case scb::shpr3: nvic_.set_priorities(exception::mem_manage + offset - scb::shpr1, write); break;
    case scb::shcsr: write_shcsr(write); break;
    case scb::cfsr: state_.cfsr &= ~write.value; break;
    case scb::hfsr: state_.hfsr &= ~write.value; break;
    case scb::bfar: state_.bfar = write.over(state_.bfar); break;
    case scb::cpacr: state_.cpacr = state_.features.fp ? write.over(state_.cpacr) & 0x00F0'0000U : 0; break;
    case scb::stir: nvic_.set_pending(exception::first_irq + (write.value & 0x1FFU), true); break;
    case scb::fpccr: state_.fpccr = write.over(state_.fpccr); break;
    case scb::fpcar: state_.fpcar = write.over(state_.fpcar) & ~7U; break;
    case scb::fpdscr: state_.fpdscr = write.over(state_.fpdscr) & 0x07C0'0000U; break;
    default: others_[offset / 4] = write.over(others_[offset / 4]);
    }
    state_.refresh_fpu();
}

std::uint32_t Scb::icsr() const {
    using namespace scb;
    return flag_at(nvic_[nmi].pending, nmipendset) | flag_at(nvic_[pend_sv].pending, pendsvset) |
           flag_at(nvic_[sys_tick].pending, pendstset) | flag_at(nvic_.any_irq_pending(), isrpending) |
           nvic_.most_urgent() << 12 | flag_at(state_.features.main && nvic_.active_count() == 1, rettobase) |
           state_.ipsr;
}

void Scb::write_icsr(WordWrite write) {
    using namespace scb;
    if (write.sets(nmipendset)) {
        nvic_.set_pending(nmi, true);
    }
    if (write.sets(pendsvset) || write.sets(pendsvclr)) {
        nvic_.set_pending(pend_sv, write.sets(pendsvset));
    }
    if (write.sets(pendstset) || write.sets(pendstclr)) {
        nvic_.set_pending(sys_tick, write.sets(pendstset));
    }
}

void Scb::write_aircr(WordWrite write) {
    constexpr std::uint32_t vectkey = 0x05FA;
    constexpr unsigned vectreset = 0, sysresetreq = 2;
    if (write.value >> 16 != vectkey) {
        return;
    }
    if (state_.features.main) {
        nvic_.set_prigroup(write.value >> 8 & 7U);
    }
    if (write.sets(sysresetreq) || write.sets(vectreset)) {
        listeners_.reset_requested();
    }
}

void Scb::write_ccr(WordWrite write) {
    if (!state_.features.main) {
        return;
    }
    const std::uint32_t before = std::exchange(state_.ccr, write.over(state_.ccr));
    if (((before ^ state_.ccr) & (State::unalign_trp | State::div_0_trp)) != 0) {
        listeners_.traps_changed();
    }
}

std::uint32_t Scb::shcsr() const {
    std::uint32_t value = 0;
    const auto gather = [&](std::span<const scb::StatusBit> bits, bool Nvic::Source::*flag) {
        for (const auto [bit, number] : bits) {
            value |= flag_at(nvic_[number].*flag, bit);
        }
    };
    gather(scb::active_bits, &Nvic::Source::active);
    gather(scb::pending_bits, &Nvic::Source::pending);
    gather(scb::enable_bits, &Nvic::Source::enabled);
    return value;
}

void Scb::write_shcsr(WordWrite write) {
    if (!state_.features.main) {
        return;
    }
    const WordWrite whole{write.over(shcsr())};
    for (const auto [bit, number] : scb::active_bits) {
        if (whole.sets(bit) != nvic_[number].active) {
            whole.sets(bit) ? nvic_.activate(number) : nvic_.deactivate(number);
        }
    }
    for (const auto [bit, number] : scb::pending_bits) {
        nvic_.set_pending(number, whole.sets(bit));
    }
    for (const auto [bit, number] : scb::enable_bits) {
        nvic_.set_enabled(number, whole.sets(bit));
    }
}

} // namespace everycycle::sim::cortex_m
