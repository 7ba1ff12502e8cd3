#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <algorithm>

namespace everycycle::sim::nordic {
namespace {

class ClockAndPower final : public TaskBlock {
public:
    explicit ClockAndPower(Site site)
        : TaskBlock(std::move(site), {{HfStart, "TASKS_HFCLKSTART"},
                                      {HfStop, "TASKS_HFCLKSTOP"},
                                      {LfStart, "TASKS_LFCLKSTART"},
                                      {LfStop, "TASKS_LFCLKSTOP"},
                                      {Calibrate, "TASKS_CAL"},
                                      {TimerStart, "TASKS_CTSTART"},
                                      {TimerStop, "TASKS_CTSTOP"},
                                      {HfStarted, "EVENTS_HFCLKSTARTED"},
                                      {LfStarted, "EVENTS_LFCLKSTARTED"},
                                      {Calibrated, "EVENTS_DONE"},
                                      {TimedOut, "EVENTS_CTTO"},
                                      {TimerStarted, "EVENTS_CTSTARTED"},
                                      {TimerStopped, "EVENTS_CTSTOPPED"},
                                      {ResetReason, "RESETREAS", 0, 0, 0, ~0U},
                                      {HfRun, "HFCLKRUN", 0, 0},
                                      {HfStatus, "HFCLKSTAT", running, 0},
                                      {LfRun, "LFCLKRUN", 0, 0},
                                      {LfStatus, "LFCLKSTAT", 0, 0},
                                      {LfSourceCopy, "LFCLKSRCCOPY", 0, 0},
                                      {SystemOff, "SYSTEMOFF"},
                                      {LfSource, "LFCLKSRC"},
                                      {Retained, "GPREGRET"},
                                      {Retained2, "GPREGRET2"},
                                      {Interval, "CTIV"}}),
          lfclk_(chip().clock("lfclk")), hf_started_(chip().microseconds(),
                                                     [this](Ticks) {
                                                         reg(HfStatus) = running | 1;
                                                         signal(HfStarted);
                                                     }),
          lf_started_(chip().microseconds(),
                      [this](Ticks) {
                          reg(LfStatus) = running | reg(LfSourceCopy);
                          lfclk_.set_rate(Hertz{32'768});
                          signal(LfStarted);
                      }),
          calibrated_(chip().microseconds(), [this](Ticks) { signal(Calibrated); }),
          timed_out_(chip().microseconds(), [this](Ticks) { signal(TimedOut); }) {}

    void reset() override {
        const ResetCause cause = chip().take_reset_cause();
        const std::uint32_t reasons = reg(ResetReason) | (cause == ResetCause::Watchdog ? bit(1) : bit(2));
        const std::pair retained{reg(Retained), reg(Retained2)};
        TaskBlock::reset();
        if (cause != ResetCause::PowerOn) {
            reg(ResetReason) = reasons;
        }
        if (cause == ResetCause::Software) {
            std::tie(reg(Retained), reg(Retained2)) = retained;
        }
        for (const Address task : {HfStop, LfStop}) {
            on_task(task);
        }
        calibrated_.cancel();
        timed_out_.cancel();
    }

private:
    enum : Address {
        HfStart = 0x000,
        HfStop = 0x004,
        LfStart = 0x008,
        LfStop = 0x00C,
        Calibrate = 0x010,
        TimerStart = 0x014,
        TimerStop = 0x018,
        HfStarted = 0x100,
        LfStarted = 0x104,
        Calibrated = 0x10C,
        TimedOut = 0x110,
        TimerStarted = 0x128,
        TimerStopped = 0x12C,
        ResetReason = 0x400,
        HfRun = 0x408,
        HfStatus = 0x40C,
        LfRun = 0x414,
        LfStatus = 0x418,
        LfSourceCopy = 0x41C,
        SystemOff = 0x500,
        LfSource = 0x518,
        Retained = 0x51C,
        Retained2 = 0x520,
        Interval = 0x538,
    };
    static constexpr std::uint32_t running = bit(16);
    static constexpr Ticks hf_start_up_us = 360;
    /// The RC oscillator, the crystal, and the clock synthesised from HFCLK.
    static constexpr std::array<Ticks, 4> lf_start_up_us{600, 250'000, 100, 100};
    static constexpr Ticks calibration_us = 17'000;
    static constexpr Ticks interval_unit_us = 250'000;

    void on_task(Address task) override {
        switch (task) {
        case HfStart:
            reg(HfRun) = 1;
            if (!hf_started_.is_set()) {
                hf_started_.set_in(has(HfStatus, 1) ? 0 : hf_start_up_us);
            }
            break;
        case HfStop:
            reg(HfRun) = 0;
            reg(HfStatus) = running;
            hf_started_.cancel();
            break;
        case LfStart: start_low_frequency(); break;
        case LfStop:
            reg(LfRun) = reg(LfStatus) = 0;
            lf_started_.cancel();
            lfclk_.set_rate({});
            break;
        case Calibrate: calibrated_.set_in(calibration_us); break;
        case TimerStart:
            timed_out_.set_in(std::max(bits_of(reg(Interval), 6, 0), 1U) * interval_unit_us);
            signal(TimerStarted);
            break;
        case TimerStop:
            timed_out_.cancel();
            signal(TimerStopped);
            break;
        default: break;
        }
    }

    void start_low_frequency() {
        const std::uint32_t source = bits_of(reg(LfSource), 1, 0);
        if (lf_started_.is_set() && source == reg(LfSourceCopy)) {
            return;
        }
        reg(LfRun) = 1;
        reg(LfSourceCopy) = source;
        lf_started_.set_in(reg(LfStatus) == (running | source) ? 0 : lf_start_up_us[source]);
    }

    void on_setting(const Write& write) override {
        if (write.offset == SystemOff && write.sets(1)) {
            chip().machine().stop({.reason = StopReason::Halted,
                                   .address = chip().machine().core().pc(),
                                   .message = "the firmware has switched the chip off (System OFF)"});
        }
    }

    ClockDomain& lfclk_;
    Alarm hf_started_;
    Alarm lf_started_;
    Alarm calibrated_;
    Alarm timed_out_;
};

} // namespace

std::unique_ptr<Block> make_clock(Site site) { return std::make_unique<ClockAndPower>(std::move(site)); }

} // namespace everycycle::sim::nordic
