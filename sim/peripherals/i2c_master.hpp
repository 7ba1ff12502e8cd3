#pragma once

#include "peripherals/chip.hpp"

namespace everycycle::sim {

/// The timing of an I2C master, without its registers: one thing at a time on the wires.
class I2cMaster {
public:
    enum class Phase : std::uint8_t { Start, Address, Write, Read, Stop };
    struct Outcome {
        Phase phase = Phase::Start;
        /// Of an address.
        bool acknowledged = true;
        /// Of a read.
        std::uint8_t byte = 0;
    };

    /// `on_done` is called from an event, and may begin the next phase.
    I2cMaster(Block& block, std::function<void(const Outcome&)> on_done)
        : parts_(block.site().chip.part_bus(block.site().name, PartBus::Kind::I2c)),
          done_(block.clock(), [this, notify = std::move(on_done)](Ticks) { notify(Outcome{outcome_}); }) {}

    [[nodiscard]] bool is_busy() const { return done_.is_set(); }
    void abort() { done_.cancel(); }

    /// `period` is that of SCL, in ticks of the block's clock. An address has its read bit at the bottom.
    void begin(Phase phase, Ticks period, std::uint8_t byte = 0) {
        outcome_ = {phase};
        if (phase == Phase::Address) {
            outcome_.acknowledged = parts_.address(byte >> 1U, (byte & 1U) != 0);
        } else if (phase == Phase::Write) {
            parts_.write(byte);
        } else if (phase == Phase::Read) {
            outcome_.byte = parts_.read();
        }
        const Ticks bits = phase == Phase::Start || phase == Phase::Stop ? 1 : 9;
        done_.set_in(bits * std::max<Ticks>(period, 1));
    }

private:
    PartBus& parts_;
    Outcome outcome_;
    Alarm done_;
};

} // namespace everycycle::sim
