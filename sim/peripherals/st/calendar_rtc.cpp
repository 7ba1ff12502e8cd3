#include "peripherals/st/blocks.hpp"

#include <algorithm>
#include <chrono>

namespace everycycle::sim::st {
namespace {

/// Its registers are always in step with the bus and ready to be written, so RSF and the write flags are always set.
class CalendarRtc final : public Block {
public:
    CalendarRtc(Site site, bool is_v3) : Block(std::move(site), registers(is_v3 ? v3 : v2)), at_(is_v3 ? v3 : v2) {}

private:
    struct Layout {
        Address cr, ssr, alarm_a, alarm_b, flags;
        /// The place of ALRAF, which ALRBF and WUTF follow. CR has their enables from bit 8, and their interrupt
        /// enables from bit 12.
        unsigned first_flag;
    };
    enum : Address { TR = 0x00, DR = 0x04, ISR = 0x0C, PRER = 0x10, WUTR = 0x14, MISR = 0x54, SCR = 0x5C };
    enum : std::uint32_t {
        WRITABLE = 7,
        INITS = bit(4),
        RSF = bit(5),
        INITF = bit(6),
        INIT = bit(7),
        FMT = bit(6),
        PM = bit(22)
    };
    enum Source : unsigned { alarm_a, alarm_b, wakeup };
    static constexpr Layout v2{0x08, 0x28, 0x1C, 0x20, ISR, 8};
    static constexpr Layout v3{0x18, 0x08, 0x40, 0x48, 0x50, 0};
    static constexpr std::uint64_t day = 86'400;

    static std::vector<Register> registers(const Layout& at) {
        const bool is_v3 = at.flags != ISR;
        std::vector<Register> list{{TR, "TR", 0, 0x7F7F7F},
                                   {DR, "DR", 0x2101, 0xFFFF3F},
                                   {at.cr, "CR"},
                                   {at.ssr, "SSR", 0, 0},
                                   {ISR, is_v3 ? "ICSR" : "ISR", WRITABLE | RSF, INIT, 0x700},
                                   {PRER, "PRER", 0x7F00FF, 0x7F7FFF},
                                   {WUTR, "WUTR", 0xFFFF, 0xFFFF},
                                   {at.alarm_a, "ALRMAR"},
                                   {at.alarm_b, "ALRMBR"},
                                   {0x24, "WPR", 0, 0}};
        if (is_v3) {
            list.insert(list.end(), {{at.flags, "SR", 0, 0}, {MISR, "MISR", 0, 0}, {SCR, "SCR", 0, 0}});
        } else {
            list.push_back({0xCC, "BKP31R"});
        }
        return list;
    }

    static std::uint32_t to_bcd(std::uint64_t number) {
        return static_cast<std::uint32_t>(number / 10 * 16 + number % 10);
    }
    [[nodiscard]] unsigned from_bcd(Address offset, unsigned high, unsigned low) const {
        const std::uint32_t digits = bits_of(reg(offset), high, low);
        return digits / 16 * 10 + digits % 16;
    }

    [[nodiscard]] bool is_v3() const { return at_.flags != ISR; }
    [[nodiscard]] Ticks asynchronous() const { return bits_of(reg(PRER), 22, 16) + 1; }
    [[nodiscard]] Ticks synchronous() const { return bits_of(reg(PRER), 14, 0) + 1; }
    [[nodiscard]] bool shows_time(Address offset) const { return offset <= DR || offset == at_.ssr; }
    [[nodiscard]] bool enabled(Source source) const { return has(at_.cr, bit(8 + source)); }
    [[nodiscard]] std::uint32_t flag(Source source) const { return bit(at_.first_flag + source); }

    /// While the calendar runs, the registers keep the time that it started from.
    [[nodiscard]] std::uint64_t seconds_after_start_day(Counter::Count count) const {
        const unsigned hours =
            has(at_.cr, FMT) ? from_bcd(TR, 21, 16) % 12 + (has(TR, PM) ? 12 : 0) : from_bcd(TR, 21, 16);
        return hours * 3600 + from_bcd(TR, 14, 8) * 60 + from_bcd(TR, 6, 0) + count / synchronous();
    }

    [[nodiscard]] std::uint32_t time_at(Counter::Count count) const {
        const std::uint64_t seconds = seconds_after_start_day(count) % day;
        const std::uint64_t hours = seconds / 3600;
        const std::uint32_t clock_face =
            has(at_.cr, FMT) ? to_bcd((hours + 11) % 12 + 1) << 16U | (hours >= 12 ? PM : 0U) : to_bcd(hours) << 16U;
        return clock_face | to_bcd(seconds / 60 % 60) << 8U | to_bcd(seconds % 60);
    }

    [[nodiscard]] std::uint32_t date_at(Counter::Count count) const {
        const std::uint64_t days = seconds_after_start_day(count) / day;
        if (days == 0) {
            return reg(DR);
        }
        const auto month = std::chrono::year(2000 + static_cast<int>(from_bcd(DR, 23, 16))) /
                           static_cast<int>(std::clamp(from_bcd(DR, 12, 8), 1U, 12U));
        const std::chrono::year_month_day date =
            std::chrono::sys_days(month / 1) + std::chrono::days(from_bcd(DR, 5, 0) + days - 1);
        const auto weekday = static_cast<std::uint32_t>((bits_of(reg(DR), 15, 13) + days + 6) % 7 + 1);
        return to_bcd(static_cast<unsigned>(static_cast<int>(date.year())) % 100) << 16U | weekday << 13U |
               to_bcd(static_cast<unsigned>(date.month())) << 8U | to_bcd(static_cast<unsigned>(date.day()));
    }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        if (offset == at_.ssr) {
            return static_cast<std::uint32_t>(synchronous() - 1 - calendar_.count() % synchronous());
        }
        if (offset > DR || !calendar_.running()) {
            return reg(offset);
        }
        return offset == TR ? time_at(calendar_.count()) : date_at(calendar_.count());
    }

    [[nodiscard]] bool steady(Address offset) const override { return !shows_time(offset) || calendar_.is_steady(); }

    void on_read(Address offset, Width /*width*/) override {
        if (shows_time(offset)) {
            calendar_.watch();
        }
    }

    void on_write(const Write& write) override {
        if ((write.offset <= DR || write.offset == PRER) && !has(ISR, INIT)) {
            reg(write.offset) = write.before;
        } else if (write.offset == ISR && (write.raises(INIT) || write.lowers(INIT))) {
            std::tie(reg(TR), reg(DR)) = std::pair{value(TR), value(DR)};
            set_bits(ISR, INITF, has(ISR, INIT));
            set_bits(ISR, INITS, bits_of(reg(DR), 23, 16) != 0);
            calendar_.run(!has(ISR, INIT));
            calendar_.restart(0, asynchronous());
        } else if (write.offset == SCR && is_v3()) {
            set_bits(at_.flags, write.bits, false);
        } else if (write.offset == at_.cr && write.raises(bit(8 + wakeup))) {
            const std::uint32_t source = bits_of(write.after, 2, 0);
            const Ticks step = source < 4 ? 16U >> source : asynchronous() * synchronous();
            wakeups_.restart(0, step * (reg(WUTR) + Ticks{1} + (source >= 6 ? 0x10000 : 0)));
            wakeups_.run(true);
        }
        wakeups_.set_alarm(is_to_come(wakeup) ? wakeups_.count() + 1 : never);
        update(calendar_.count());
    }

    void on_reset() override {
        calendar_.restart(0, asynchronous());
        calendar_.run(true);
        update(0);
    }

    [[nodiscard]] bool alarm_matches(std::uint32_t alarm, Counter::Count count) const {
        const std::uint32_t date = date_at(count);
        const bool by_weekday = (alarm & bit(30)) != 0;
        const std::uint32_t now = time_at(count) | (by_weekday ? bits_of(date, 15, 13) | bit(6) : bits_of(date, 5, 0))
                                                       << 24U;
        // The top bit of each byte says that the byte does not matter.
        const std::uint32_t ignored = (alarm >> 7U & 0x01010101U) * 0xFF;
        return ((now ^ alarm) & ~ignored) == 0;
    }

    void on_second(Counter::Count count) {
        for (const Source alarm : {alarm_a, alarm_b}) {
            if (enabled(alarm) && alarm_matches(reg(alarm == alarm_a ? at_.alarm_a : at_.alarm_b), count)) {
                reg(at_.flags) |= flag(alarm);
            }
        }
        update(count);
    }

    void on_wakeup() {
        reg(at_.flags) |= flag(wakeup);
        signal();
    }

    [[nodiscard]] bool is_to_come(Source source) const { return enabled(source) && !has(at_.flags, flag(source)); }

    void update(Counter::Count count) {
        const bool ticks = is_to_come(alarm_a) || is_to_come(alarm_b);
        calendar_.set_alarm(ticks ? (count / synchronous() + 1) * synchronous() : never);
        signal();
    }

    void signal() {
        const std::uint32_t requests = reg(at_.flags) >> at_.first_flag & bits_of(reg(at_.cr), 14, 12);
        if (is_v3()) {
            reg(MISR) = requests;
        }
        alarm_.set((requests & (bit(alarm_a) | bit(alarm_b))) != 0);
        wakeup_.set((requests & bit(wakeup)) != 0);
        interrupt_.set(requests != 0);
    }

    Layout at_;
    Counter calendar_{clock(), [this](Counter::Count count) { on_second(count); }};
    /// Counts whole periods of the wake-up timer.
    Counter wakeups_{clock(), [this](Counter::Count) { on_wakeup(); }};

    Output interrupt_ = interrupt_output();
    Output alarm_{&net("alarm")};
    Output wakeup_{&net("wakeup")};
};

} // namespace

Made make_calendar_rtc(Site site, bool is_v3) { return std::make_unique<CalendarRtc>(std::move(site), is_v3); }

} // namespace everycycle::sim::st
