#pragma once

#include "cortex_m/system/nvic.hpp"

#include <functional>

namespace everycycle::sim::cortex_m {

/// The system control block, with the FPU's control registers. Most of it is a view of `State` and the `Nvic`.
class Scb final : public WordDevice {
public:
    static constexpr AddressRange range{0xE000'ED00, 0xE000'EFFF};
    static constexpr Address stir_address = 0xE000'EF00;

    struct Listeners {
        std::function<void()> reset_requested;
        std::function<void()> traps_changed;
    };

    Scb(const MachineSpec& spec, State& state, Nvic& nvic, Listeners listeners);
    void reset() override;

private:
    [[nodiscard]] std::uint32_t word(Address offset) const override;
    void write_word(Address offset, WordWrite write) override;

    [[nodiscard]] std::uint32_t icsr() const;
    void write_icsr(WordWrite write);
    void write_aircr(WordWrite write);
    void write_ccr(WordWrite write);
    [[nodiscard]] std::uint32_t shcsr() const;
    void write_shcsr(WordWrite write);

    CoreModel model_;
    State& state_;
    Nvic& nvic_;
    Listeners listeners_;
    /// The registers that steer nothing here, such as cache control, and only read back.
    std::array<std::uint32_t, range.size() / 4> others_{};
};

} // namespace everycycle::sim::cortex_m
