#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

class IndependentWatchdog final : public Block {
public:
    explicit IndependentWatchdog(Site site)
        : Block(std::move(site), {{KR, "KR", 0, 0},
                                  {PR, "PR", 0, 7},
                                  {RLR, "RLR", largest, largest},
                                  {0x0C, "SR", 0, 0},
                                  {WINR, "WINR", largest, largest}}) {}

private:
    enum : Address { KR = 0x00, PR = 0x04, RLR = 0x08, WINR = 0x10 };
    enum : std::uint32_t { largest = 0xFFF, reload_key = 0xAAAA, start_key = 0xCCCC };

    void on_write(const Write& write) override {
        const bool reloads = write.offset == KR && write.bits == reload_key;
        if (reloads && counter_.running() && loaded_ - counter_.count() > reg(WINR)) {
            bite();
        } else if (write.offset == KR && write.bits == start_key && !counter_.running()) {
            counter_.run(true);
            load(loaded_);
        } else if (reloads || write.offset == WINR) {
            load(reg(RLR));
        } else if (write.offset == PR) {
            load(loaded_ - counter_.count());
        }
    }

    void on_reset() override {
        counter_.reset();
        loaded_ = largest;
    }

    void load(Counter::Count count) {
        loaded_ = count;
        counter_.set_alarm(never);
        counter_.restart(0, 4U << std::min(reg(PR), 6U));
        counter_.set_alarm(count + 1);
    }

    void bite() { chip().watchdog_reset(*this, ResetCause::Watchdog); }

    Counter counter_{clock(), [this](Counter::Count) { bite(); }, Event::Effect::Lasting};
    Counter::Count loaded_ = largest;
};

class WindowWatchdog final : public Block {
public:
    explicit WindowWatchdog(Site site)
        : Block(std::move(site), {{CR, "CR", T, T}, {CFR, "CFR", T}, {SR, "SR", 0, 0, EWIF}}) {}

private:
    enum : Address { CR = 0x00, CFR = 0x04, SR = 0x08 };
    enum : std::uint32_t { T = 0x7F, WDGA = bit(7), EWI = bit(9), EWIF = bit(0), last_chance = 0x40 };

    [[nodiscard]] std::uint32_t count_from(std::uint32_t cr) const {
        return static_cast<std::uint32_t>(cr - counter_.count()) & T;
    }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == CR ? (reg(CR) & WDGA) | count_from(reg(CR)) : reg(offset);
    }
    [[nodiscard]] bool steady(Address offset) const override { return offset != CR || !counter_.running(); }

    void on_write(const Write& write) override {
        const bool too_early = write.offset == CR && counter_.running() && count_from(write.before) > (reg(CFR) & T);
        if (write.offset != SR) {
            reg(CR) = write.offset == CR ? write.after | (write.bits & WDGA) : value(CR);
            // WDGTB has moved from one generation to the next, and its other place reads as 0.
            counter_.restart(0, 4096U << (bits_of(reg(CFR), 8, 7) | bits_of(reg(CFR), 13, 11)));
            counter_.run(has(CR, WDGA));
            counter_.set_alarm(has(CR, WDGA) && has(CR, last_chance) ? (reg(CR) & T) - last_chance : never);
        }
        if (too_early || (has(CR, WDGA) && !has(CR, last_chance))) {
            bite();
        }
        interrupt_.set(has(SR, EWIF) && has(CFR, EWI));
    }

    void on_reset() override {
        counter_.reset();
        interrupt_.set(false);
    }

    void on_alarm(Counter::Count count) {
        if ((reg(CR) & T) - count < last_chance) {
            bite();
            return;
        }
        reg(SR) |= EWIF;
        interrupt_.set(has(CFR, EWI));
        counter_.set_alarm(count + 1);
    }

    void bite() { chip().watchdog_reset(*this, ResetCause::WindowWatchdog); }

    Counter counter_{clock(), [this](Counter::Count count) { on_alarm(count); }, Event::Effect::Lasting};
    Output interrupt_ = interrupt_output();
};

} // namespace

Made make_independent_watchdog(Site site) { return std::make_unique<IndependentWatchdog>(std::move(site)); }

Made make_window_watchdog(Site site) { return std::make_unique<WindowWatchdog>(std::move(site)); }

} // namespace everycycle::sim::st
