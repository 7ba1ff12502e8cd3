#include "target/cortex_m/clock_follower.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// Stands in front of SysTick's reload register.
class ReloadTap final : public sim::Device {
public:
    static constexpr AddressRange range{0xE000'E014, 0xE000'E017};

    ReloadTap(sim::Machine& machine, Address variable)
        : machine_(machine), systick_(*machine.bus().device_at(range.first)), variable_(variable) {}

    std::uint32_t read(Address offset, sim::Width width) override { return peek(offset, width); }
    [[nodiscard]] std::uint32_t peek(Address offset, sim::Width width) const override {
        return systick_.peek(reload + offset, width);
    }
    void write(Address offset, sim::Width width, std::uint32_t value) override {
        systick_.write(reload + offset, width, value);
        const Hertz rate{machine_.bus().peek(variable_, sim::Width::Word).value_or(0)};
        if (rate >= slowest && rate <= fastest && rate != machine_.clock().rate()) {
            machine_.clock().set_rate(rate);
            machine_.assume({.text = "once SysTick is set up, the clock runs at the firmware's SystemCoreClock"});
        }
    }
    [[nodiscard]] bool is_steady(Address /*offset*/) const override { return true; }
    void reset() override {}

private:
    static constexpr Address reload = 4;
    /// Outside these, the firmware has worked the rate out from registers that are not modelled.
    static constexpr Hertz slowest{1'000'000}, fastest{1'000'000'000};

    sim::Machine& machine_;
    sim::Device& systick_;
    Address variable_;
};

} // namespace

void follow_system_core_clock(sim::Machine& machine, const Program& program) {
    const auto symbol = std::ranges::find(program.symbols, "SystemCoreClock", &Symbol::name);
    if (symbol != program.symbols.end()) {
        machine.add_device(ReloadTap::range, std::make_unique<ReloadTap>(machine, symbol->address));
    }
}

} // namespace everycycle::analyzer
