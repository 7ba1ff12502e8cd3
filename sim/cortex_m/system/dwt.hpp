#pragma once

#include "cortex_m/system/word_device.hpp"
#include "machine/scheduler.hpp"

namespace everycycle::sim::cortex_m {

/// DWT_CTRL and DWT_CYCCNT.
class Dwt final : public WordDevice {
public:
    static constexpr AddressRange range{0xE000'1000, 0xE000'1007};

    /// The cores without the Main Extension have no cycle counter.
    Dwt(const Scheduler& scheduler, bool has_counter) : scheduler_(scheduler), has_counter_(has_counter) {}

    void reset() override { control_ = count_ = 0; }
    [[nodiscard]] bool is_steady(Address offset) const override { return offset < cyccnt || !counting(); }

private:
    static constexpr Address cyccnt = 4;

    [[nodiscard]] bool counting() const { return (control_ & 1U) != 0; }
    [[nodiscard]] std::uint32_t count() const { return count_ + (counting() ? scheduler_.now() - counted_at_ : 0); }

    [[nodiscard]] std::uint32_t word(Address offset) const override { return offset == cyccnt ? count() : control_; }
    void write_word(Address offset, WordWrite write) override {
        if (has_counter_) {
            count_ = count();
            counted_at_ = scheduler_.now();
            std::uint32_t& target = offset == cyccnt ? count_ : control_;
            target = write.over(target);
        }
    }

    const Scheduler& scheduler_;
    bool has_counter_;
    std::uint32_t control_ = 0;
    /// The count at the cycle `counted_at_`.
    std::uint32_t count_ = 0;
    Cycles counted_at_ = 0;
};

} // namespace everycycle::sim::cortex_m
