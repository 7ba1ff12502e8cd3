#pragma once

#include "cortex_m/system/word_device.hpp"
#include "machine/machine.hpp"

namespace everycycle::sim::cortex_m {

/// The registers of the memory protection unit. Its regions are not enforced, which the report says.
class Mpu final : public WordDevice {
public:
    static constexpr AddressRange range{0xE000'ED90, 0xE000'EDBB};

    Mpu(Machine& machine, bool v8);
    void reset() override;

private:
    [[nodiscard]] std::uint32_t word(Address offset) const override;
    void write_word(Address offset, WordWrite write) override;
    /// The region that RBAR, RASR or RLAR, or one of their aliases, refers to.
    [[nodiscard]] unsigned region_at(Address offset) const;

    struct Region {
        std::uint32_t base = 0;
        std::uint32_t attributes = 0;
    };

    Machine& machine_;
    bool v8_;
    std::uint32_t control_ = 0;
    unsigned selected_ = 0;
    std::vector<Region> regions_;
};

} // namespace everycycle::sim::cortex_m
