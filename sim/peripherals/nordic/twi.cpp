#include "peripherals/nordic/master_protocol.hpp"

#include <utility>

namespace everycycle::sim::nordic {
namespace {

/// Tasks leave requests, which take effect between bytes.
class TwiProtocol final : public MasterProtocol {
public:
    using MasterProtocol::MasterProtocol;

    void reset() override {
        done.cancel();
        start_.reset();
        release_bus();
    }

    void on_task(Address task) override {
        switch (task) {
        case StartRx: start_ = Phase::Receiving; break;
        case StartTx: start_ = Phase::Sending; break;
        case Stop: stop_ = true; break;
        case Suspend: suspend_ = true; break;
        case Resume: suspend_ = suspended_ = false; break;
        default: break;
        }
        advance();
    }

    void on_data_written(std::uint8_t byte) override {
        outgoing_ = byte;
        advance();
    }

    void on_data_read() override {
        unread_ = false;
        advance();
    }

private:
    enum class Phase : std::uint8_t { Idle, Sending, Receiving };
    enum class Step : std::uint8_t { Addressing, Byte, Stopping };
    static constexpr std::uint32_t address_not_acknowledged = bit(1);

    void release_bus() {
        phase_ = Phase::Idle;
        stop_ = suspend_ = suspended_ = false;
        outgoing_.reset();
    }

    void begin(Step step, Ticks bits) {
        step_ = step;
        take_bits(bits);
    }

    [[nodiscard]] bool has_byte_to_move() const {
        if (phase_ == Phase::Sending) {
            return uses_dma ? tx.left() != 0 : outgoing_.has_value();
        }
        return phase_ == Phase::Receiving && (uses_dma ? rx.left() != 0 : !unread_);
    }

    void advance() {
        if (done.is_set()) {
            return;
        }
        if (start_) {
            begin_addressing();
        } else if (stop_) {
            begin(Step::Stopping, 1);
        } else if (suspend_) {
            if (!std::exchange(suspended_, true)) {
                block.signal(Suspended);
            }
        } else if (has_byte_to_move()) {
            begin_byte();
        }
    }

    void begin_addressing() {
        phase_ = *std::exchange(start_, std::nullopt);
        suspend_ = suspended_ = unread_ = false;
        begin(Step::Addressing, 10);
        if (uses_dma) {
            const bool sending = phase_ == Phase::Sending;
            (sending ? tx : rx) = open_buffer(sending ? TxBuffer : RxBuffer);
            block.reg(sending ? TxAmount : RxAmount) = 0;
            block.signal(sending ? TxStarted : Started);
        }
    }

    void begin_byte() {
        begin(Step::Byte, 9);
        const bool sending = phase_ == Phase::Sending;
        if (!uses_dma) {
            block.signal(ByteBoundary);
        } else if ((sending ? tx : rx).left() == 1) {
            block.signal(sending ? LastTx : LastRx);
        }
    }

    void finish_step() override {
        if (step_ == Step::Byte) {
            finish_byte();
        } else if (step_ == Step::Stopping) {
            release_bus();
            block.signal(Stopped);
        } else if (!bus.address(block.reg(DeviceAddress) & 0x7F, phase_ == Phase::Receiving)) {
            phase_ = Phase::Idle;
            block.reg(ErrorSource) |= address_not_acknowledged;
            block.signal(Error);
        }
        advance();
    }

    void finish_byte() {
        if (uses_dma && phase_ == Phase::Sending) {
            bus.write(block.dma_read(tx.next()));
            block.reg(TxAmount) = tx.done();
        } else if (uses_dma) {
            block.dma_write(rx.next(), Width::Byte, bus.read());
            block.reg(RxAmount) = rx.done();
        } else if (phase_ == Phase::Sending) {
            bus.write(*std::exchange(outgoing_, std::nullopt));
            block.signal(Sent);
        } else {
            block.reg(RxData) = bus.read();
            unread_ = true;
            block.signal(Ready);
        }
    }

    Phase phase_ = Phase::Idle;
    Step step_ = Step::Stopping;
    std::optional<Phase> start_;
    bool stop_ = false;
    bool suspend_ = false;
    bool suspended_ = false;
    std::optional<std::uint8_t> outgoing_;
    bool unread_ = false;
};

} // namespace

std::unique_ptr<MasterProtocol> make_twi_protocol(TaskBlock& block, PartBus& bus, bool uses_dma) {
    return std::make_unique<TwiProtocol>(block, bus, uses_dma);
}

} // namespace everycycle::sim::nordic
