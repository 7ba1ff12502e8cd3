#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <random>

namespace everycycle::sim::nordic {
namespace {

class RandomGenerator final : public TaskBlock {
public:
    explicit RandomGenerator(Site site)
        : TaskBlock(std::move(site),
                    {{Start, "TASKS_START"},
                     {Stop, "TASKS_STOP"},
                     {Ready, "EVENTS_VALRDY"},
                     {Config, "CONFIG"},
                     {Value, "VALUE", 0, 0}},
                    {{0, Ready, Stop}}),
          ready_(
              chip().microseconds(), [this](Ticks due) { produce(due); }, Event::Effect::InterruptOnly) {}

private:
    enum : Address { Start = 0x000, Stop = 0x004, Ready = 0x100, Config = 0x504, Value = 0x508 };

    /// Longer with bias correction.
    [[nodiscard]] Ticks period_us() const { return has(Config, 1) ? 120 : 30; }
    void on_reset() override { ready_.cancel(); }

    void on_task(Address task) override {
        if (task == Start && !ready_.is_set()) {
            chip().machine().assume({.text = site().name + " gives the same numbers in every run"});
            ready_.set_in(period_us());
        } else if (task == Stop) {
            ready_.cancel();
        }
    }

    void produce(Ticks due) {
        reg(Value) = random_() >> 8U & 0xFFU;
        ready_.set_at(due + period_us());
        signal(Ready);
    }

    std::minstd_rand random_;
    Alarm ready_;
};

class Thermometer final : public TaskBlock {
public:
    explicit Thermometer(Site site)
        : TaskBlock(std::move(site), {{Start, "TASKS_START"},
                                      {Stop, "TASKS_STOP"},
                                      {Ready, "EVENTS_DATARDY"},
                                      {QuarterDegrees, "TEMP", 0, 0}}),
          ready_(chip().microseconds(), [this](Ticks) {
              reg(QuarterDegrees) = 25 * 4;
              signal(Ready);
          }) {}

private:
    enum : Address { Start = 0x000, Stop = 0x004, Ready = 0x100, QuarterDegrees = 0x508 };
    static constexpr Ticks measurement_us = 36;

    void on_reset() override { ready_.cancel(); }

    void on_task(Address task) override {
        if (task == Start) {
            chip().machine().assume({.text = site().name + " measures 25 °C"});
            ready_.set_in(measurement_us);
        } else if (task == Stop) {
            ready_.cancel();
        }
    }

    Alarm ready_;
};

} // namespace

std::unique_ptr<Block> make_random_generator(Site site) { return std::make_unique<RandomGenerator>(std::move(site)); }
std::unique_ptr<Block> make_thermometer(Site site) { return std::make_unique<Thermometer>(std::move(site)); }

} // namespace everycycle::sim::nordic
