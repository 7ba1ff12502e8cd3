#include "peripherals/uart.hpp"
#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim::nordic {
namespace {

class NordicUart final : public TaskBlock {
public:
    explicit NordicUart(Site site)
        : TaskBlock(std::move(site),
                    {{StartRx, "TASKS_STARTRX"},
                     {StopRx, "TASKS_STOPRX"},
                     {StartTx, "TASKS_STARTTX"},
                     {StopTx, "TASKS_STOPTX"},
                     {FlushRx, "TASKS_FLUSHRX"},
                     {RxReady, "EVENTS_RXDRDY"},
                     {EndRx, "EVENTS_ENDRX"},
                     {TxReady, "EVENTS_TXDRDY"},
                     {EndTx, "EVENTS_ENDTX"},
                     {Error, "EVENTS_ERROR"},
                     {RxTimeout, "EVENTS_RXTO"},
                     {RxStarted, "EVENTS_RXSTARTED"},
                     {TxStarted, "EVENTS_TXSTARTED"},
                     {TxStopped, "EVENTS_TXSTOPPED"},
                     {ErrorSource, "ERRORSRC", 0, 0, 0, 0xF},
                     {Enable, "ENABLE"},
                     {0x508, "PSEL.RTS", ~0U},
                     {0x50C, "PSEL.TXD", ~0U},
                     {0x510, "PSEL.CTS", ~0U},
                     {0x514, "PSEL.RXD", ~0U},
                     {RxData, "RXD", 0, 0},
                     {TxData, "TXD"},
                     {BaudRate, "BAUDRATE", 0x0400'0000},
                     {RxBuffer, "RXD.PTR"},
                     {RxBuffer + 4, "RXD.MAXCNT", 0, 0xFFFF},
                     {RxAmount, "RXD.AMOUNT", 0, 0},
                     {TxBuffer, "TXD.PTR"},
                     {TxBuffer + 4, "TXD.MAXCNT", 0, 0xFFFF},
                     {TxAmount, "TXD.AMOUNT", 0, 0},
                     {Config, "CONFIG"}},
                    {{5, EndRx, StartRx}, {6, EndRx, StopRx}}),
          line_(*this, [this](Uart::Notice notice) { on_notice(notice); }),
          rx_woken_(clock(), [this](Ticks) { store_received(); }), tx_woken_(clock(), [this](Ticks) { send_next(); }) {}

    [[nodiscard]] std::string awaited_input() const override { return line_.awaited_input(); }

private:
    enum : Address {
        StartRx = 0x000,
        StopRx = 0x004,
        StartTx = 0x008,
        StopTx = 0x00C,
        FlushRx = 0x02C,
        RxReady = 0x108,
        EndRx = 0x110,
        TxReady = 0x11C,
        EndTx = 0x120,
        Error = 0x124,
        RxTimeout = 0x144,
        RxStarted = 0x14C,
        TxStarted = 0x150,
        TxStopped = 0x158,
        ErrorSource = 0x480,
        Enable = 0x500,
        RxData = 0x518,
        TxData = 0x51C,
        BaudRate = 0x524,
        RxBuffer = 0x534,
        RxAmount = 0x53C,
        TxBuffer = 0x544,
        TxAmount = 0x54C,
        Config = 0x56C,
    };

    [[nodiscard]] bool uses_dma() const { return reg(Enable) == 8; }
    [[nodiscard]] bool is_enabled() const { return reg(Enable) == 4 || uses_dma(); }

    /// BAUDRATE is added to a phase of 32 bits with each tick.
    [[nodiscard]] Ticks frame() const {
        const Ticks bits = 10 + (bits_of(reg(Config), 3, 1) == 7 ? 1 : 0) + bits_of(reg(Config), 4, 4);
        return (bits << 32U) / std::max(reg(BaudRate), 1U);
    }

    void set_up() {
        line_.set_up({.frame = frame(),
                      .transmitter = is_enabled() && transmitting_,
                      .receiver = is_enabled() && receiving_,
                      .listening = interrupts_on(RxReady) || interrupts_on(EndRx),
                      .receive_depth = uses_dma() ? 4U : 6U});
    }

    void on_reset() override {
        transmitting_ = receiving_ = false;
        tx_ = rx_ = std::nullopt;
        rx_woken_.cancel();
        tx_woken_.cancel();
        line_.reset();
    }

    void on_interest() override { set_up(); }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == RxData ? line_.data() : reg(offset);
    }
    [[nodiscard]] bool steady(Address offset) const override {
        return offset == RxData ? line_.received() == 0
                                : (offset != RxReady && offset != EndRx) || line_.look_is_steady();
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == RxReady || offset == EndRx) {
            line_.look();
        } else if (offset == RxData && !uses_dma()) {
            line_.take();
            if (line_.received() != 0) {
                signal(RxReady);
            }
        }
    }

    void on_setting(const Write& write) override {
        if (write.offset == TxData && !uses_dma()) {
            line_.transmit(static_cast<std::uint8_t>(write.bits));
        }
        set_up();
    }

    void on_task(Address task) override {
        if (!is_enabled()) {
            return;
        }
        if (task == StartRx || task == StopRx) {
            receiving_ = task == StartRx;
        } else if (task == StartTx || task == StopTx) {
            transmitting_ = task == StartTx;
        }
        set_up();
        if (uses_dma()) {
            on_dma_task(task);
        }
        if (task == StopRx) {
            signal(RxTimeout);
        }
    }

    void on_dma_task(Address task) {
        if (task == StartTx) {
            tx_ = DmaBuffer{*this, TxBuffer};
            tx_woken_.set_in(1);
            signal(TxStarted);
        } else if (task == StopTx && !tx_) {
            signal(TxStopped);
        } else if (task == StartRx || task == FlushRx) {
            rx_ = DmaBuffer{*this, RxBuffer};
            flushing_ = task == FlushRx;
            rx_woken_.set_in(1);
            if (!flushing_) {
                signal(RxStarted);
            }
        } else if (task == StopRx && rx_) {
            end_receiving();
        }
    }

    void on_notice(Uart::Notice notice) {
        if (notice == Uart::Notice::Sent) {
            signal(TxReady);
            send_next();
        } else if (notice == Uart::Notice::Received && (uses_dma() || line_.received() == 1)) {
            signal(RxReady);
            store_received();
        } else if (notice == Uart::Notice::Overrun) {
            reg(ErrorSource) |= 1;
            signal(Error);
        }
    }

    void send_next() {
        if (!tx_ || line_.is_sending()) {
            return;
        }
        if (transmitting_ && tx_->left() != 0) {
            line_.transmit(dma_read(tx_->next()));
            return;
        }
        const bool stopped = !transmitting_;
        reg(TxAmount) = std::exchange(tx_, std::nullopt)->done();
        signal(EndTx);
        if (stopped) {
            signal(TxStopped);
        }
    }

    void store_received() {
        for (; rx_ && rx_->left() != 0 && line_.received() != 0; line_.take()) {
            dma_write(rx_->next(), Width::Byte, line_.data());
        }
        if (rx_ && (flushing_ || (rx_->left() == 0 && rx_->done() != 0))) {
            end_receiving();
        }
    }

    void end_receiving() {
        reg(RxAmount) = std::exchange(rx_, std::nullopt)->done();
        signal(EndRx);
    }

    Uart line_;
    bool transmitting_ = false;
    bool receiving_ = false;
    bool flushing_ = false;
    std::optional<DmaBuffer> tx_;
    std::optional<DmaBuffer> rx_;
    /// A task acts on the next tick, so that a chain of shortcuts takes time.
    Alarm rx_woken_;
    Alarm tx_woken_;
};

} // namespace

std::unique_ptr<Block> make_uart(Site site) { return std::make_unique<NordicUart>(std::move(site)); }

} // namespace everycycle::sim::nordic
