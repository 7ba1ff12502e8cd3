#include "peripherals/i2c_master.hpp"
#include "peripherals/nxp/models.hpp"

#include <algorithm>

namespace everycycle::sim::nxp {
namespace {

/// The master's half of the state machine: each time that firmware clears SI, it takes one step.
class I2c final : public Block {
public:
    explicit I2c(Site site)
        : Block(std::move(site), {{Control, "CONSET", 0, 0},
                                  {Status, "STAT", Idle, 0},
                                  {Data, "DAT", 0, 0xFF},
                                  {0x0C, "ADR0"},
                                  {HighTime, "SCLH", 4, 0xFFFF},
                                  {LowTime, "SCLL", 4, 0xFFFF},
                                  {ControlClear, "CONCLR", 0, 0}}),
          wires_(*this, [this](const I2cMaster::Outcome& outcome) { finish_step(outcome); }),
          interrupt_(interrupt_output()) {}

private:
    enum : Address { Control = 0x00, Status = 0x04, Data = 0x08, HighTime = 0x10, LowTime = 0x14, ControlClear = 0x18 };
    enum State : std::uint8_t {
        Started = 0x08,
        Restarted = 0x10,
        WriteAcknowledged = 0x18,
        WriteRefused = 0x20,
        ByteSent = 0x28,
        ByteRefused = 0x30,
        ReadAcknowledged = 0x40,
        ReadRefused = 0x48,
        ByteReceived = 0x50,
        LastByteReceived = 0x58,
        Idle = 0xF8
    };
    using Phase = I2cMaster::Phase;
    static constexpr std::uint32_t acknowledges = bit(2);
    static constexpr std::uint32_t flag = bit(3);
    static constexpr std::uint32_t stop = bit(4);
    static constexpr std::uint32_t start = bit(5);
    static constexpr std::uint32_t enabled = bit(6);

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == Status ? (has(Control, flag) ? std::uint32_t{state_} : std::uint32_t{Idle}) : reg(offset);
    }

    void on_reset() override {
        state_ = Idle;
        wires_.abort();
        interrupt_.set(false);
    }

    void on_write(const Write& write) override {
        if (write.offset == Control) {
            set_bits(Control, write.bits & (acknowledges | stop | start | enabled), true);
        } else if (write.offset == ControlClear) {
            set_bits(Control, write.bits & (acknowledges | flag | start | enabled), false);
        }
        if (!has(Control, enabled)) {
            set_bits(Control, stop, false);
            on_reset();
        }
        begin_step();
    }

    void begin_step() {
        interrupt_.set(has(Control, flag));
        if (!has(Control, enabled) || has(Control, flag) || wires_.is_busy() ||
            (state_ == Idle && !has(Control, start | stop))) {
            return;
        }
        wires_.begin(next_phase(), std::max(reg(HighTime) + reg(LowTime), 8U), static_cast<std::uint8_t>(reg(Data)));
    }

    [[nodiscard]] Phase next_phase() const {
        if (has(Control, stop)) {
            return Phase::Stop;
        }
        // After a start the address goes out whatever STA says.
        if (state_ == Started || state_ == Restarted) {
            return Phase::Address;
        }
        if (has(Control, start)) {
            return Phase::Start;
        }
        return state_ >= ReadAcknowledged ? Phase::Read : Phase::Write;
    }

    void finish_step(const I2cMaster::Outcome& outcome) {
        switch (outcome.phase) {
        case Phase::Start: state_ = state_ == Idle ? Started : Restarted; break;
        case Phase::Address:
            state_ = has(Data, 1) ? (outcome.acknowledged ? ReadAcknowledged : ReadRefused)
                                  : (outcome.acknowledged ? WriteAcknowledged : WriteRefused);
            break;
        case Phase::Write: state_ = state_ == WriteAcknowledged || state_ == ByteSent ? ByteSent : ByteRefused; break;
        case Phase::Read:
            reg(Data) = outcome.byte;
            state_ = has(Control, acknowledges) ? ByteReceived : LastByteReceived;
            break;
        case Phase::Stop:
            state_ = Idle;
            set_bits(Control, stop, false);
            break;
        }
        set_bits(Control, flag, state_ != Idle);
        begin_step();
    }

    I2cMaster wires_;
    Output interrupt_;
    State state_ = Idle;
};

} // namespace

std::unique_ptr<Block> make_i2c(Site site) { return std::make_unique<I2c>(std::move(site)); }

} // namespace everycycle::sim::nxp
