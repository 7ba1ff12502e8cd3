#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim::nordic {
namespace {

class Saadc final : public TaskBlock {
public:
    explicit Saadc(Site site)
        : TaskBlock(std::move(site), RegisterList{{Start, "TASKS_START"},
                                                  {Sample, "TASKS_SAMPLE"},
                                                  {Stop, "TASKS_STOP"},
                                                  {Calibrate, "TASKS_CALIBRATEOFFSET"},
                                                  {Started, "EVENTS_STARTED"},
                                                  {End, "EVENTS_END"},
                                                  {Done, "EVENTS_DONE"},
                                                  {ResultDone, "EVENTS_RESULTDONE"},
                                                  {Calibrated, "EVENTS_CALIBRATEDONE"},
                                                  {Stopped, "EVENTS_STOPPED"},
                                                  {Status, "STATUS", 0, 0},
                                                  {Enable, "ENABLE"},
                                                  {Resolution, "RESOLUTION", 1, 3},
                                                  {Oversample, "OVERSAMPLE", 0, 0xF},
                                                  {SampleRate, "SAMPLERATE"},
                                                  {Buffer, "RESULT.PTR"},
                                                  {Buffer + 4, "RESULT.MAXCNT", 0, 0x7FFF},
                                                  {Amount, "RESULT.AMOUNT", 0, 0}}
                                         .array(channels, {AboveLimit, "EVENTS_CH[{}].LIMITH"}, 8)
                                         .array(channels, {BelowLimit, "EVENTS_CH[{}].LIMITL"}, 8)
                                         .array(channels, {Positive, "CH[{}].PSELP"}, 16)
                                         .array(channels, {Negative, "CH[{}].PSELN"}, 16)
                                         .array(channels, {Config, "CH[{}].CONFIG", 0x2'0000}, 16)
                                         .array(channels, {Limit, "CH[{}].LIMIT", 0x7FFF'8000}, 16)),
          converted_(clock(), [this](Ticks due) { finish_scan(due); }),
          calibrated_(clock(), [this](Ticks) { signal(Calibrated); }) {
        // AIN0 to AIN7, then VDD.
        auto& inputs = chip().terminals().analog[this->site().name];
        inputs.resize(8);
        inputs.emplace_back(supply_volts);
    }

private:
    enum : Address {
        Start = 0x000,
        Sample = 0x004,
        Stop = 0x008,
        Calibrate = 0x00C,
        Started = 0x100,
        End = 0x104,
        Done = 0x108,
        ResultDone = 0x10C,
        Calibrated = 0x110,
        Stopped = 0x114,
        AboveLimit = 0x118,
        BelowLimit = 0x11C,
        Status = 0x400,
        Enable = 0x500,
        Positive = 0x510,
        Negative = 0x514,
        Config = 0x518,
        Limit = 0x51C,
        Resolution = 0x5F0,
        Oversample = 0x5F4,
        SampleRate = 0x5F8,
        Buffer = 0x62C,
        Amount = 0x634,
    };
    static constexpr unsigned channels = 8;
    static constexpr double supply_volts = 3.3;
    static constexpr Ticks microsecond = 16;
    static constexpr std::uint32_t differential = bit(20);
    static constexpr std::uint32_t burst = bit(24);
    static constexpr std::uint32_t own_timer = bit(12);

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == Status ? (converted_.is_set() ? 1 : 0) : reg(offset);
    }

    void on_reset() override {
        buffer_.reset();
        converted_.cancel();
        calibrated_.cancel();
    }

    void on_task(Address task) override {
        if (!has(Enable, 1)) {
            return;
        }
        if (task == Start) {
            buffer_ = DmaBuffer{*this, Buffer};
            reg(Amount) = oversampled_ = 0;
            signal(Started);
        } else if (task == Sample && !converted_.is_set()) {
            converted_.set_in(scan_ticks());
        } else if (task == Calibrate) {
            calibrated_.set_in(100 * microsecond);
        } else if (task == Stop) {
            converted_.cancel();
            end_buffer();
            signal(Stopped);
        }
    }

    [[nodiscard]] Ticks scan_ticks() const {
        constexpr std::array<Ticks, 8> acquisition_us{3, 5, 10, 15, 20, 40, 40, 40};
        constexpr Ticks conversion_us = 2;
        Ticks total = 0;
        for (unsigned channel = 0; channel < channels; ++channel) {
            const std::uint32_t config = reg(Config + 16 * channel);
            if (reg(Positive + 16 * channel) != 0) {
                total += (acquisition_us[bits_of(config, 18, 16)] + conversion_us)
                         << ((config & burst) != 0 ? reg(Oversample) : 0);
            }
        }
        return std::max<Ticks>(total * microsecond, 1);
    }

    void finish_scan(Ticks due) {
        if (has(SampleRate, own_timer)) {
            converted_.set_at(due + std::max<Ticks>(bits_of(reg(SampleRate), 10, 0), scan_ticks()));
        }
        for (unsigned channel = 0; channel < channels; ++channel) {
            if (reg(Positive + 16 * channel) != 0) {
                signal(Done);
                if (has(Config + 16 * channel, burst) || ++oversampled_ % bit(reg(Oversample)) == 0) {
                    deliver(channel, measure(channel));
                }
            }
        }
    }

    std::int16_t measure(unsigned channel) {
        constexpr std::array gains{1 / 6.0, 1 / 5.0, 1 / 4.0, 1 / 3.0, 1 / 2.0, 1.0, 2.0, 4.0};
        const std::uint32_t config = reg(Config + 16 * channel);
        const double full_scale = ((config & bit(12)) != 0 ? supply_volts / 4 : 0.6) / gains[bits_of(config, 10, 8)];
        const unsigned bits = 8 + 2 * reg(Resolution) - ((config & differential) != 0 ? 1 : 0);
        const auto input = [&](Address select) {
            const std::uint32_t pin = reg(select + 16 * channel);
            return pin == 0 ? 0 : chip().convert(site().name, pin - 1, bits, full_scale);
        };
        return static_cast<std::int16_t>(input(Positive) - ((config & differential) != 0 ? input(Negative) : 0));
    }

    void deliver(unsigned channel, std::int16_t result) {
        const std::uint32_t limits = reg(Limit + 16 * channel);
        if (result > static_cast<std::int16_t>(limits >> 16U)) {
            signal(AboveLimit + 8 * channel);
        } else if (result < static_cast<std::int16_t>(limits)) {
            signal(BelowLimit + 8 * channel);
        }
        if (buffer_ && buffer_->left() != 0) {
            dma_write(buffer_->next(Width::Half), Width::Half, static_cast<std::uint16_t>(result));
            reg(Amount) = buffer_->done();
        }
        signal(ResultDone);
        if (buffer_ && buffer_->left() == 0) {
            end_buffer();
        }
    }

    void end_buffer() {
        if (std::exchange(buffer_, std::nullopt)) {
            signal(End);
        }
    }

    std::optional<DmaBuffer> buffer_;
    std::uint32_t oversampled_ = 0;
    Alarm converted_;
    Alarm calibrated_;
};

} // namespace

std::unique_ptr<Block> make_saadc(Site site) { return std::make_unique<Saadc>(std::move(site)); }

} // namespace everycycle::sim::nordic
