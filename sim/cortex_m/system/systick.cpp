#include "cortex_m/system/systick.hpp"

namespace everycycle::sim::cortex_m {

namespace {
namespace systick {
constexpr Address csr = 0x0, rvr = 0x4, cvr = 0x8;
/// CALIB's NOREF and SKEW.
constexpr std::uint32_t no_reference = 1U << 31, uncalibrated = 1U << 30;
} // namespace systick
} // namespace

SysTick::SysTick(Scheduler& scheduler, Nvic& nvic, const CortexMSpec& spec)
    : scheduler_(scheduler), nvic_(nvic), divider_(spec.systick_divider),
      zero_(
          scheduler, [this](Cycles) { reach_zero(); }, Event::Effect::InterruptOnly) {}

void SysTick::reset() {
    control_ = divider_ == 0 ? clksource : 0;
    reload_ = 0;
    count_ = 0;
    zero_.cancel();
}

std::uint32_t SysTick::count() const {
    const Cycles ticks = counting() ? scheduler_.now() / tick_length() - counted_at_ / tick_length() : 0;
    return ticks <= count_ ? count_ - ticks : reload_ - (ticks - count_ - 1) % (reload_ + 1);
}

void SysTick::catch_up() {
    count_ = count();
    counted_at_ = scheduler_.now();
}

void SysTick::schedule() {
    const bool noticed = (control_ & tickint) != 0 || (control_ & countflag) == 0;
    if (!counting() || !noticed || (count_ == 0 && reload_ == 0)) {
        zero_.cancel();
        return;
    }
    const Cycles ticks = count_ != 0 ? count_ : reload_ + 1;
    zero_.schedule_at((counted_at_ / tick_length() + ticks) * tick_length());
}

void SysTick::set_clocked(bool clocked) {
    catch_up();
    clocked_ = clocked;
    schedule();
}

void SysTick::reach_zero() {
    control_ |= countflag;
    if ((control_ & tickint) != 0) {
        nvic_.set_pending(exception::sys_tick, true);
    }
    catch_up();
    schedule();
}

std::uint32_t SysTick::read(Address offset, Width width) {
    const std::uint32_t value = peek(offset, width);
    if (offset < systick::rvr && (control_ & countflag) != 0) {
        control_ &= ~countflag;
        catch_up();
        schedule();
    }
    return value;
}

bool SysTick::is_steady(Address offset) const {
    switch (offset & ~3U) {
    case systick::csr: return (control_ & countflag) == 0;
    case systick::cvr: return !counting();
    default: return true;
    }
}

std::uint32_t SysTick::word(Address offset) const {
    switch (offset) {
    case systick::csr: return control_;
    case systick::rvr: return reload_;
    case systick::cvr: return count();
    default: return systick::uncalibrated | (divider_ == 0 ? systick::no_reference : 0);
    }
}

void SysTick::write_word(Address offset, WordWrite write) {
    catch_up();
    if (offset == systick::csr) {
        const std::uint32_t writable = enable | tickint | (divider_ == 0 ? 0 : clksource);
        control_ = (control_ & ~writable) | (write.over(control_) & writable);
    } else if (offset == systick::rvr) {
        reload_ = write.over(reload_) & 0x00FF'FFFFU;
    } else if (offset == systick::cvr) {
        count_ = 0;
        control_ &= ~countflag;
    }
    schedule();
}

} // namespace everycycle::sim::cortex_m
