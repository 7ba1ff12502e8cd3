#include "peripherals/nordic/master_protocol.hpp"

namespace everycycle::sim::nordic {
namespace {

class SpiProtocol final : public MasterProtocol {
public:
    using MasterProtocol::MasterProtocol;

    void reset() override {
        done.cancel();
        outgoing_.clear();
        incoming_.clear();
    }

    void on_task(Address task) override {
        if (uses_dma && task == Start && !done.is_set()) {
            tx = open_buffer(TxBuffer);
            rx = open_buffer(RxBuffer);
            take_bits(8 * Ticks{std::max(tx.left(), rx.left())});
            block.signal(Started);
        } else if (uses_dma && task == Stop) {
            done.cancel();
            block.signal(Stopped);
        }
    }

    void on_data_written(std::uint8_t byte) override {
        if (!uses_dma && outgoing_.size() < depth) {
            outgoing_.push_back(byte);
            shift_next();
        }
    }

    void on_data_read() override {
        if (!incoming_.empty()) {
            incoming_.erase(incoming_.begin());
            offer_received();
            shift_next();
        }
    }

private:
    /// TXD and RXD are double-buffered.
    static constexpr std::size_t depth = 2;

    void shift_next() {
        if (!done.is_set() && !outgoing_.empty() && incoming_.size() < depth) {
            take_bits(8);
        }
    }

    void offer_received() {
        if (!incoming_.empty()) {
            block.reg(RxData) = incoming_.front();
            block.signal(Ready);
        }
    }

    void finish_step() override {
        if (uses_dma) {
            finish_transfer();
            return;
        }
        incoming_.push_back(bus.exchange(outgoing_.front()));
        outgoing_.erase(outgoing_.begin());
        shift_next();
        if (incoming_.size() == 1) {
            offer_received();
        }
    }

    void finish_transfer() {
        while (tx.left() != 0 || rx.left() != 0) {
            const std::uint8_t answer = bus.exchange(tx.left() != 0 ? block.dma_read(tx.next())
                                                                    : static_cast<std::uint8_t>(block.reg(OverRead)));
            if (rx.left() != 0) {
                block.dma_write(rx.next(), Width::Byte, answer);
            }
        }
        block.reg(TxAmount) = tx.done();
        block.reg(RxAmount) = rx.done();
        for (const Address event : {EndTx, EndRx, End}) {
            block.signal(event);
        }
    }

    std::vector<std::uint8_t> outgoing_;
    std::vector<std::uint8_t> incoming_;
};

} // namespace

std::unique_ptr<MasterProtocol> make_spi_protocol(TaskBlock& block, PartBus& bus, bool uses_dma) {
    return std::make_unique<SpiProtocol>(block, bus, uses_dma);
}

} // namespace everycycle::sim::nordic
