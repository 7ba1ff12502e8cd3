#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

/// Its voltages go nowhere, but its triggers pace DMA.
class Dac final : public Block {
public:
    Dac(Site site, Triggers triggers, bool wide_selector)
        : Block(std::move(site), {{CR, "CR"},
                                  {SWTRIGR, "SWTRIGR", 0, 0},
                                  {DHR12R1, "DHR12R1"},
                                  {DHR12R2, "DHR12R2"},
                                  {DHR12RD, "DHR12RD"},
                                  {DOR1, "DOR1", 0, 0},
                                  {DOR1 + 4, "DOR2", 0, 0},
                                  {0x34, "SR", 0, 0}}),
          triggers_(std::move(triggers)), ten_(wide_selector ? 1 : 2) {}

    [[nodiscard]] Net* dma_request(Address offset, bool writing) const override {
        return writing && offset >= DHR12R1 && offset < DOR1
                   ? &net(offset >= DHR12R2 && offset < DHR12RD ? "ch2" : "ch1")
                   : nullptr;
    }

private:
    enum : Address { CR = 0x00, SWTRIGR = 0x04, DHR12R1 = 0x08, DHR12R2 = 0x14, DHR12RD = 0x20, DOR1 = 0x2C };
    enum : std::uint32_t { EN = bit(0), DMAEN = bit(12) };

    [[nodiscard]] std::uint32_t control(unsigned channel) const { return reg(CR) >> (16 * channel); }
    [[nodiscard]] bool is_triggered(unsigned channel) const { return (control(channel) & bit(ten_)) != 0; }

    void on_write(const Write& write) override {
        if (write.offset >= DHR12R1 && write.offset < DOR1) {
            hold((write.offset - DHR12R1) / 4, write.after);
        }
        for (unsigned channel = 0; channel < 2; ++channel) {
            if (!is_triggered(channel) || (write.offset == SWTRIGR && write.sets(bit(channel)))) {
                reg(DOR1 + 4 * channel) = held_[channel];
            }
            const bool listens = is_triggered(channel) && (control(channel) & EN) != 0;
            inputs_[channel].listen(listens ? triggers_[bits_of(control(channel), 5, ten_ + 1)] : nullptr);
        }
    }

    /// The holding registers come in threes: 12 bits right, 12 bits left, 8 bits; for each channel, then for both.
    void hold(unsigned index, std::uint32_t data) {
        const unsigned format = index % 3;
        const auto aligned = [format](std::uint32_t half) {
            return (format == 0 ? half : format == 1 ? half >> 4U : half << 4U) & 0xFFFU;
        };
        held_[index / 3 % 2] = aligned(data);
        if (index / 3 == 2) {
            held_[1] = aligned(data >> (format == 2 ? 8U : 16U));
        }
    }

    void on_reset() override {
        held_ = {};
        on_write({});
    }

    void on_trigger(unsigned channel, bool level) {
        if (level) {
            reg(DOR1 + 4 * channel) = held_[channel];
        }
        requests_[channel].set(level && (control(channel) & DMAEN) != 0);
    }

    Triggers triggers_;
    /// The place of TEN1, which TSEL1 follows.
    unsigned ten_;
    std::array<std::uint32_t, 2> held_{};
    std::array<Input, 2> inputs_{Input{[this](bool level) { on_trigger(0, level); }},
                                 Input{[this](bool level) { on_trigger(1, level); }}};
    std::array<Output, 2> requests_{Output{&net("ch1")}, Output{&net("ch2")}};
};

} // namespace

Made make_dac(Site site, Triggers triggers, bool wide_selector) {
    return std::make_unique<Dac>(std::move(site), std::move(triggers), wide_selector);
}

} // namespace everycycle::sim::st
