#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

/// Its registers are always in step with the bus, so RSF and RTOFF are always set.
class RtcV1 final : public Block {
public:
    explicit RtcV1(Site site)
        : Block(std::move(site), {{CRH, "CRH", 0, 7},
                                  {CRL, "CRL", RSF | RTOFF, CNF, SECF | ALRF},
                                  {PRLH, "PRLH", 0, 0xF},
                                  {PRLL, "PRLL", 0x8000, half},
                                  {DIVH, "DIVH", 0, 0},
                                  {DIVL, "DIVL", 0, 0},
                                  {CNTH, "CNTH", 0, half},
                                  {CNTL, "CNTL", 0, half},
                                  {ALRH, "ALRH", half, half},
                                  {ALRL, "ALRL", half, half}}) {}

private:
    enum : Address {
        CRH = 0x00,
        CRL = 0x04,
        PRLH = 0x08,
        PRLL = 0x0C,
        DIVH = 0x10,
        DIVL = 0x14,
        CNTH = 0x18,
        CNTL = 0x1C,
        ALRH = 0x20,
        ALRL = 0x24
    };
    enum : std::uint32_t { SECF = bit(0), ALRF = bit(1), RSF = bit(3), CNF = bit(4), RTOFF = bit(5), half = 0xFFFF };

    [[nodiscard]] std::uint32_t both(Address high) const { return reg(high) << 16U | reg(high + 4); }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        if (offset < DIVH || offset > CNTL) {
            return reg(offset);
        }
        const auto whole =
            static_cast<std::uint32_t>(offset < CNTH ? both(PRLH) - counter_.prescaler_count() : counter_.count());
        return offset % 8 == 0 ? whole >> 16U : whole & half;
    }

    [[nodiscard]] bool steady(Address offset) const override {
        return offset < DIVH || offset > CNTL || (offset >= CNTH && counter_.is_steady());
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == CNTH || offset == CNTL) {
            counter_.watch();
        }
    }

    void on_write(const Write& write) override {
        if (write.offset >= PRLH && write.offset <= CNTL) {
            const std::uint32_t high = write.offset == CNTH ? write.after : value(CNTH);
            const std::uint32_t low = write.offset == CNTL ? write.after : value(CNTL);
            counter_.restart(high << 16U | low, both(PRLH) + Ticks{1});
        }
        plan(counter_.count());
    }

    void on_reset() override {
        counter_.restart(0, both(PRLH) + Ticks{1});
        counter_.run(true);
        plan(0);
    }

    /// The flag rises as the counter leaves the alarm's value.
    [[nodiscard]] Counter::Count next_alarm(Counter::Count after) const {
        return after + static_cast<std::uint32_t>(both(ALRH) - after) + 1;
    }

    void on_second(Counter::Count count) {
        reg(CRL) |= SECF;
        if (next_alarm(count - 1) == count) {
            reg(CRL) |= ALRF;
            alarm_.pulse();
        }
        plan(count);
    }

    void plan(Counter::Count after) {
        const bool alarm_is_set = both(ALRH) != 0xFFFFFFFF;
        counter_.set_alarm(!has(CRL, SECF) ? after + 1 : alarm_is_set ? next_alarm(after) : never);
        interrupt_.set(has(CRL, reg(CRH)));
    }

    Counter counter_{clock(), [this](Counter::Count count) { on_second(count); }};

    Output interrupt_ = interrupt_output();
    Output alarm_{&net("alarm")};
};

} // namespace

Made make_rtc_v1(Site site) { return std::make_unique<RtcV1>(std::move(site)); }

} // namespace everycycle::sim::st
