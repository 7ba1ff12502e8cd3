#include "peripherals/dma_channel.hpp"
#include "peripherals/nxp/models.hpp"
#include "peripherals/register_list.hpp"

#include <algorithm>
#include <deque>

namespace everycycle::sim::nxp {
namespace {

/// Arm's PL080. A channel is paced by the peripheral whose register it reads or writes.
class Gpdma final : public Block {
public:
    explicit Gpdma(Site site)
        : Block(std::move(site), RegisterList{{Status, "INTSTAT", 0, 0},
                                              {Finished, "INTTCSTAT", 0, 0},
                                              {FinishedClear, "INTTCCLEAR", 0, 0},
                                              {Failed, "INTERRSTAT", 0, 0},
                                              {FailedClear, "INTERRCLR", 0, 0},
                                              {RawFinished, "RAWINTTCSTAT", 0, 0},
                                              {RawFailed, "RAWINTERRSTAT", 0, 0},
                                              {Enabled, "ENBLDCHNS", 0, 0},
                                              {MainConfig, "CONFIG"}}
                                     .array(channels, {Source, "SRCADDR{}"}, stride)
                                     .array(channels, {Destination, "DESTADDR{}"}, stride)
                                     .array(channels, {Link, "LLI{}"}, stride)
                                     .array(channels, {Control, "CONTROL{}"}, stride)
                                     .array(channels, {Config, "CONFIG{}"}, stride)
                                     .take()),
          interrupt_(interrupt_output()) {
        for (unsigned channel = 0; channel < channels; ++channel) {
            movers_.emplace_back(chip(), [this, channel](DmaChannel::Notice notice) { on_notice(channel, notice); });
        }
    }

private:
    enum : Address {
        Status = 0x00,
        Finished = 0x04,
        FinishedClear = 0x08,
        Failed = 0x0C,
        FailedClear = 0x10,
        RawFinished = 0x14,
        RawFailed = 0x18,
        Enabled = 0x1C,
        MainConfig = 0x30,
        Source = 0x100,
        Destination = 0x104,
        Link = 0x108,
        Control = 0x10C,
        Config = 0x110
    };
    static constexpr unsigned channels = 8;
    static constexpr Address stride = 0x20;
    static constexpr std::uint32_t enabled = bit(0);
    static constexpr std::uint32_t items_left = 0xFFF;

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        if (offset >= Control && (offset - Control) % stride == 0 && movers_[(offset - Control) / stride].is_active()) {
            return (reg(offset) & ~items_left) | movers_[(offset - Control) / stride].remaining();
        }
        return reg(offset);
    }

    void on_reset() override { on_write({.offset = MainConfig}); }

    void on_write(const Write& write) override {
        if (write.offset == FinishedClear || write.offset == FailedClear) {
            set_bits(write.offset == FinishedClear ? RawFinished : RawFailed, write.bits, false);
        }
        for (unsigned channel = 0; channel < channels; ++channel) {
            const bool wanted = has(MainConfig, enabled) && has(Config + stride * channel, enabled);
            if (wanted && !movers_[channel].is_active()) {
                start(channel);
            } else if (!wanted && movers_[channel].is_active()) {
                reg(Control + stride * channel) = value(Control + stride * channel);
                movers_[channel].stop();
            }
        }
        update();
    }

    void start(unsigned channel) {
        const Address at = stride * channel;
        const std::uint32_t control = reg(Control + at);
        const auto width = [](std::uint32_t code) { return static_cast<Width>(bit(std::min(code, 2U))); };
        const DmaChannel::End source{reg(Source + at), width(bits_of(control, 20, 18)), (control & bit(26)) != 0};
        const DmaChannel::End destination{reg(Destination + at), width(bits_of(control, 23, 21)),
                                          (control & bit(27)) != 0};
        const std::uint32_t flow = bits_of(reg(Config + at), 12, 11);
        const bool to_peripheral = flow == 1;
        if (has(Control + at, items_left)) {
            movers_[channel].start({.peripheral = to_peripheral ? destination : source,
                                    .memory = to_peripheral ? source : destination,
                                    .to_peripheral = to_peripheral,
                                    .items = control & items_left,
                                    .unpaced = flow == 0},
                                   {});
        }
    }

    void on_notice(unsigned channel, DmaChannel::Notice notice) {
        if (notice == DmaChannel::Notice::Half) {
            return;
        }
        const Address at = stride * channel;
        const bool failed = notice == DmaChannel::Notice::Error;
        reg(RawFailed) |= failed ? bit(channel) : 0;
        reg(RawFinished) |= !failed && has(Control + at, bit(31)) ? bit(channel) : 0;
        set_bits(Control + at, items_left, false);
        const Address next = failed ? 0 : reg(Link + at) & ~3U;
        set_bits(Config + at, enabled, next != 0);
        if (next != 0) {
            for (Address word = 0; word < 16; word += 4) {
                reg(Source + at + word) = chip().machine().bus().peek(next + word, Width::Word).value_or(0);
            }
            start(channel);
        }
        update();
    }

    void update() {
        for (unsigned channel = 0; channel < channels; ++channel) {
            const Address config = Config + stride * channel;
            set_bits(Enabled, bit(channel), has(config, enabled));
            set_bits(Failed, bit(channel), has(RawFailed, bit(channel)) && has(config, bit(14)));
            set_bits(Finished, bit(channel), has(RawFinished, bit(channel)) && has(config, bit(15)));
        }
        reg(Status) = reg(Finished) | reg(Failed);
        interrupt_.set(reg(Status) != 0);
    }

    std::deque<DmaChannel> movers_;
    Output interrupt_;
};

} // namespace

std::unique_ptr<Block> make_dma(Site site) { return std::make_unique<Gpdma>(std::move(site)); }

} // namespace everycycle::sim::nxp
