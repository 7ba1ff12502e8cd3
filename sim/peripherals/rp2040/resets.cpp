#include "peripherals/rp2040/models.hpp"

namespace everycycle::sim::rp2040 {
namespace {

/// The three pages after a peripheral's own: a write there flips, sets or clears bits of the register.
class AtomicAliases final : public Device {
public:
    static constexpr Address page = 0x1000;

    AtomicAliases(Bus& bus, Address base) : bus_(bus), base_(base) {}

    std::uint32_t read(Address offset, Width width) override {
        return bus_.read(base_ + offset % page, width).value_or(0);
    }
    [[nodiscard]] std::uint32_t peek(Address offset, Width width) const override {
        return bus_.peek(base_ + offset % page, width).value_or(0);
    }
    void reset() override {}

    void write(Address offset, Width width, std::uint32_t bits) override {
        // Its flags are cleared by a 1, whichever way that is written.
        constexpr Address timer_flags = 0x4005'4034;
        const Address address = base_ + offset % page;
        const std::uint32_t old = peek(offset, width);
        const std::uint32_t changed = offset < page ? old ^ bits : offset < 2 * page ? old | bits : old & ~bits;
        bus_.write(address, width, address == timer_flags ? bits : changed);
    }

private:
    Bus& bus_;
    Address base_;
};

class Resets final : public Block {
public:
    explicit Resets(Site site)
        : Block(std::move(site), {{Held, "RESET", all, all}, {0x4, "WDSEL"}, {Done, "RESET_DONE", 0, 0}}) {
        constexpr Address apb = 0x4000'0000;
        constexpr Address apb_stride = 0x4000;
        for (Address base = apb; base < apb + 28 * apb_stride; base += apb_stride) {
            add_aliases(base);
        }
        // DMA, USB and the two PIOs.
        for (const Address base : {0x5000'0000, 0x5011'0000, 0x5020'0000, 0x5030'0000}) {
            add_aliases(base);
        }
    }

private:
    enum : Address { Held = 0x0, Done = 0x8 };
    static constexpr std::uint32_t all = low_bits(25);

    void add_aliases(Address base) {
        Machine& machine = chip().machine();
        machine.add_device({base + AtomicAliases::page, base + 4 * AtomicAliases::page - 1},
                           std::make_unique<AtomicAliases>(machine.bus(), base));
    }

    void on_write(const Write& /*write*/) override { reg(Done) = ~reg(Held) & all; }
};

} // namespace

std::unique_ptr<Block> make_resets(Site site) { return std::make_unique<Resets>(std::move(site)); }

} // namespace everycycle::sim::rp2040
