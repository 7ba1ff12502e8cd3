#pragma once

#include "cortex_m/system/nvic.hpp"

namespace everycycle::sim::cortex_m {

/// The system timer. It works its count out when it is read.
class SysTick final : public WordDevice {
public:
    static constexpr AddressRange range{0xE000'E010, 0xE000'E01F};

    SysTick(Scheduler& scheduler, Nvic& nvic, const CortexMSpec& spec);
    void reset() override;

    std::uint32_t read(Address offset, Width width) override;
    [[nodiscard]] bool is_steady(Address offset) const override;

    /// Deep sleep stops its clock.
    void set_clocked(bool clocked);
    [[nodiscard]] bool will_interrupt() const { return (control_ & tickint) != 0 && zero_.due() != never; }

private:
    static constexpr std::uint32_t enable = 1U << 0, tickint = 1U << 1, clksource = 1U << 2, countflag = 1U << 16;

    [[nodiscard]] std::uint32_t word(Address offset) const override;
    void write_word(Address offset, WordWrite write) override;

    [[nodiscard]] bool counting() const { return clocked_ && (control_ & enable) != 0; }
    [[nodiscard]] Cycles tick_length() const { return (control_ & clksource) != 0 ? 1 : divider_; }
    [[nodiscard]] std::uint32_t count() const;
    void catch_up();
    void schedule();
    void reach_zero();

    Scheduler& scheduler_;
    Nvic& nvic_;
    std::uint8_t divider_;
    Event zero_;
    bool clocked_ = true;
    std::uint32_t control_ = 0;
    std::uint32_t reload_ = 0;
    /// The count at the cycle `counted_at_`.
    std::uint32_t count_ = 0;
    Cycles counted_at_ = 0;
};

} // namespace everycycle::sim::cortex_m
