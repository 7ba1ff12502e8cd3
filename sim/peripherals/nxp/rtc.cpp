#include "peripherals/nxp/models.hpp"
#include "peripherals/register_list.hpp"

#include <algorithm>
#include <chrono>

namespace everycycle::sim::nxp {
namespace {

class Calendar final : public Block {
public:
    explicit Calendar(Site site)
        : Block(std::move(site), RegisterList{{Flags, "ILR", 0, 0, 0, 3},
                                              {Control, "CCR"},
                                              {OnIncrement, "CIIR"},
                                              {AlarmMask, "AMR", 0xFF},
                                              {Time0, "CTIME0", 0, 0},
                                              {Time1, "CTIME1", 0, 0},
                                              {Time2, "CTIME2", 0, 0},
                                              {Second, "SEC", 0, 0x3F},
                                              {Minute, "MIN", 0, 0x3F},
                                              {Hour, "HRS", 0, 0x1F},
                                              {Day, "DOM", 0, 0x1F},
                                              {Weekday, "DOW", 0, 7},
                                              {YearDay, "DOY", 0, 0x1FF},
                                              {Month, "MONTH", 0, 0xF},
                                              {Year, "YEAR", 0, 0xFFF},
                                              {0x5C, "RTC_AUX", 0x10, 0, 0, 0x10},
                                              {AlarmTime, "ASEC"},
                                              {0x64, "AMIN"},
                                              {0x68, "AHRS"},
                                              {0x6C, "ADOM"},
                                              {0x70, "ADOW"},
                                              {0x74, "ADOY"},
                                              {0x78, "AMON"},
                                              {0x7C, "AYRS"}}
                                     .array(5, {0x44, "GPREG{}"})
                                     .take()),
          second_(
              clock(), [this](Ticks due) { tick(due); }, Event::Effect::InterruptOnly),
          interrupt_(interrupt_output()) {}

private:
    enum : Address {
        Flags = 0x00,
        Control = 0x08,
        OnIncrement = 0x0C,
        AlarmMask = 0x10,
        Time0 = 0x14,
        Time1 = 0x18,
        Time2 = 0x1C,
        Second = 0x20,
        Minute = 0x24,
        Hour = 0x28,
        Day = 0x2C,
        Weekday = 0x30,
        YearDay = 0x34,
        Month = 0x38,
        Year = 0x3C,
        AlarmTime = 0x60
    };
    static constexpr Ticks ticks_per_second = 32'768;
    static constexpr unsigned counters = 8;

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        switch (offset) {
        case Time0: return reg(Second) | reg(Minute) << 8U | reg(Hour) << 16U | reg(Weekday) << 24U;
        case Time1: return reg(Day) | reg(Month) << 8U | reg(Year) << 16U;
        case Time2: return reg(YearDay);
        default: return reg(offset);
        }
    }

    void on_write(const Write& /*write*/) override {
        if ((reg(Control) & 3) != 1) {
            second_.cancel();
        } else if (!second_.is_set()) {
            second_.set_in(ticks_per_second);
        }
        interrupt_.set(reg(Flags) != 0);
    }

    /// True if it wraps.
    bool increment(Address counter, std::uint32_t first, std::uint32_t last) {
        reg(Flags) |= has(OnIncrement, bit((counter - Second) / 4)) ? 1 : 0;
        const bool wraps = reg(counter) >= last;
        reg(counter) = wraps ? first : reg(counter) + 1;
        return wraps;
    }

    void tick(Ticks due) {
        second_.set_at(due + ticks_per_second);
        if (increment(Second, 0, 59) && increment(Minute, 0, 59) && increment(Hour, 0, 23)) {
            next_day();
        }
        bool matches = (reg(AlarmMask) & 0xFF) != 0xFF;
        for (unsigned index = 0; index < counters; ++index) {
            matches = matches && (has(AlarmMask, bit(index)) || reg(Second + 4 * index) == reg(AlarmTime + 4 * index));
        }
        reg(Flags) |= matches && !matched_ ? 2 : 0;
        matched_ = matches;
        interrupt_.set(reg(Flags) != 0);
    }

    void next_day() {
        // Every fourth year is a leap year to this clock.
        const std::chrono::year year{2000 + static_cast<int>(reg(Year) % 4)};
        increment(Weekday, 0, 6);
        increment(YearDay, 1, year.is_leap() ? 366 : 365);
        const auto last_day = year / std::chrono::month{std::clamp(reg(Month), 1U, 12U)} / std::chrono::last;
        if (increment(Day, 1, static_cast<unsigned>(last_day.day())) && increment(Month, 1, 12)) {
            increment(Year, 0, 0xFFF);
        }
    }

    Alarm second_;
    Output interrupt_;
    bool matched_ = false;
};

} // namespace

std::unique_ptr<Block> make_rtc(Site site) { return std::make_unique<Calendar>(std::move(site)); }

} // namespace everycycle::sim::nxp
