#include "peripherals/register_list.hpp"
#include "peripherals/rp2040/models.hpp"

#include <array>
#include <deque>

namespace everycycle::sim::rp2040 {
namespace {

class MicrosecondTimer final : public Block {
public:
    explicit MicrosecondTimer(Site site)
        : Block(std::move(site), RegisterList{{LatchedHigh, "TIMEHR", 0, 0},
                                              {LatchingLow, "TIMELR", 0, 0},
                                              {Armed, "ARMED", 0, 0, 0, 0xF},
                                              {High, "TIMERAWH", 0, 0},
                                              {Low, "TIMERAWL", 0, 0},
                                              {0x2C, "DBGPAUSE", 7},
                                              {Flags, "INTR", 0, 0, 0, 0xF},
                                              {Enables, "INTE"},
                                              {Forced, "INTF"},
                                              {Status, "INTS", 0, 0}}
                                     .array(alarm_count, {AlarmTime, "ALARM{}"})
                                     .take()),
          counter_(clock(), [](Counter::Count) {}) {
        for (unsigned index = 0; index < alarm_count; ++index) {
            interrupts_[index] = interrupt_output(index);
            alarms_.emplace_back(
                clock(), [this, index](Ticks) { fire(bit(index)); }, Event::Effect::InterruptOnly);
        }
    }

private:
    enum : Address {
        LatchedHigh = 0x08,
        LatchingLow = 0x0C,
        AlarmTime = 0x10,
        Armed = 0x20,
        High = 0x24,
        Low = 0x28,
        Flags = 0x34,
        Enables = 0x38,
        Forced = 0x3C,
        Status = 0x40
    };
    static constexpr unsigned alarm_count = 4;

    static bool is_count(Address offset) { return offset == Low || offset == LatchingLow || offset == High; }
    [[nodiscard]] bool steady(Address offset) const override {
        return !is_count(offset) || (offset != LatchingLow && counter_.is_steady());
    }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return is_count(offset) ? static_cast<std::uint32_t>(counter_.count() >> (offset == High ? 32U : 0U))
                                : reg(offset);
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == LatchingLow) {
            reg(LatchedHigh) = value(High);
        } else if (is_count(offset)) {
            counter_.watch();
        }
    }

    void on_reset() override {
        counter_.reset();
        counter_.run(true);
        update();
    }

    void on_write(const Write& write) override {
        if (write.offset >= AlarmTime && write.offset < Armed) {
            const unsigned index = (write.offset - AlarmTime) / 4;
            reg(Armed) |= bit(index);
            alarms_[index].set_in(write.after - value(Low));
        }
        update();
    }

    void fire(std::uint32_t alarm) {
        reg(Armed) &= ~alarm;
        reg(Flags) |= alarm;
        update();
    }

    void update() {
        reg(Status) = (reg(Flags) & reg(Enables)) | reg(Forced);
        for (unsigned index = 0; index < alarm_count; ++index) {
            interrupts_[index].set(has(Status, bit(index)));
            if (!has(Armed, bit(index))) {
                alarms_[index].cancel();
            }
        }
    }

    Counter counter_;
    std::deque<Alarm> alarms_;
    std::array<Output, alarm_count> interrupts_;
};

} // namespace

std::unique_ptr<Block> make_timer(Site site) { return std::make_unique<MicrosecondTimer>(std::move(site)); }

} // namespace everycycle::sim::rp2040
