#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <utility>

namespace everycycle::sim::nordic {
namespace {

class Watchdog final : public TaskBlock {
public:
    explicit Watchdog(Site site)
        : TaskBlock(std::move(site), RegisterList{{Start, "TASKS_START"},
                                                  {Timeout, "EVENTS_TIMEOUT"},
                                                  {Running, "RUNSTATUS", 0, 0},
                                                  {Awaited, "REQSTATUS", 1, 0},
                                                  {Period, "CRV", ~0U},
                                                  {Enabled, "RREN", 1},
                                                  {Config, "CONFIG", 1}}
                                         .array(8, {Reload, "RR[{}]", 0, 0})),
          expired_(clock(), [this](Ticks) { expire(); }),
          bitten_(clock(), [this](Ticks) { chip().watchdog_reset(*this, ResetCause::Watchdog); }) {}

private:
    enum : Address {
        Start = 0x000,
        Timeout = 0x100,
        Running = 0x400,
        Awaited = 0x404,
        Period = 0x504,
        Enabled = 0x508,
        Config = 0x50C,
        Reload = 0x600
    };
    static constexpr std::uint32_t reload_key = 0x6E52'4635;
    static constexpr std::uint32_t runs_in_sleep = 1;

    void on_reset() override {
        expired_.cancel();
        bitten_.cancel();
    }

    void on_task(Address task) override {
        if (task == Start && std::exchange(reg(Running), 1) == 0) {
            reload();
        }
    }

    void on_setting(const Write& write) override {
        if (has(Running, 1) && write.offset >= Period && write.offset <= Config) {
            reg(write.offset) = write.before;
        } else if (has(Running, 1) && write.offset >= Reload && write.bits == reload_key) {
            set_bits(Awaited, bit((write.offset - Reload) / 4), false);
            if (reg(Awaited) == 0) {
                reload();
            }
        }
    }

    void reload() {
        reg(Awaited) = reg(Enabled);
        expired_.set_in(Ticks{reg(Period)} + 1);
    }

    void expire() {
        if (!has(Config, runs_in_sleep)) {
            chip().machine().assume(
                {.text = "the watchdog " + site().name + ", which is set to pause during sleep, never runs out"});
            return;
        }
        signal(Timeout);
        bitten_.set_in(interrupts_on(Timeout) ? 2 : 0);
    }

    Alarm expired_;
    Alarm bitten_;
};

} // namespace

std::unique_ptr<Block> make_watchdog(Site site) { return std::make_unique<Watchdog>(std::move(site)); }

} // namespace everycycle::sim::nordic
