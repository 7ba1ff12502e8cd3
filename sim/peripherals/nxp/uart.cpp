#include "peripherals/uart.hpp"
#include "peripherals/nxp/models.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace everycycle::sim::nxp {
namespace {

/// A 16550 with a fractional divider.
class Uart16550 final : public Block {
public:
    explicit Uart16550(Site site)
        : Block(std::move(site), {{Data, "RBR/THR/DLL", 0, 0},
                                  {Enables, "IER/DLM", 0, 0},
                                  {Identity, "IIR/FCR", 0, 0xC9},
                                  {LineControl, "LCR"},
                                  {LineStatus, "LSR", 0, 0},
                                  {0x1C, "SCR"},
                                  {0x20, "ACR"},
                                  {Fraction, "FDR", 0x10},
                                  {TransmitEnable, "TER", 0x80}}),
          line_(*this, [this](Uart::Notice notice) { on_notice(notice); }), interrupt_(interrupt_output()),
          transmit_request_(&net("tx")), receive_request_(&net("rx")) {}

    [[nodiscard]] std::string awaited_input() const override { return line_.awaited_input(); }
    [[nodiscard]] Net* dma_request(Address /*offset*/, bool writing) const override {
        return &net(writing ? "tx" : "rx");
    }

private:
    enum : Address {
        Data = 0x00,
        Enables = 0x04,
        Identity = 0x08,
        LineControl = 0x0C,
        LineStatus = 0x14,
        Fraction = 0x28,
        TransmitEnable = 0x30
    };
    enum Cause : std::uint8_t {
        None = 0x1,
        HoldingEmpty = 0x2,
        DataReady = 0x4,
        LineError = 0x6,
        CharacterTimeout = 0xC
    };
    static constexpr std::uint32_t on_data = bit(0);
    static constexpr std::uint32_t on_empty = bit(1);
    static constexpr std::uint32_t on_error = bit(2);
    static constexpr std::uint32_t overrun = bit(1);
    static constexpr std::uint32_t dma_mode = bit(3);
    static constexpr std::size_t depth = 16;

    [[nodiscard]] bool shows_divisor() const { return has(LineControl, bit(7)); }

    [[nodiscard]] Cause cause() const {
        if (has(Enables, on_error) && has(LineStatus, overrun)) {
            return LineError;
        }
        if (has(Enables, on_data) && line_.received() >= std::array{1U, 4U, 8U, 14U}[bits_of(reg(Identity), 7, 6)]) {
            return DataReady;
        }
        if (has(Enables, on_data) && line_.received() != 0 && is_idle_) {
            return CharacterTimeout;
        }
        return has(Enables, on_empty) && has_emptied_ ? HoldingEmpty : None;
    }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        const bool holding_empty = line_.waiting_to_send() == 0;
        switch (offset) {
        case Data: return shows_divisor() ? divisor_[0] : line_.data();
        case Enables: return shows_divisor() ? divisor_[1] : reg(Enables);
        case Identity: return cause() | (has(Identity, 1) ? 0xC0U : 0U);
        case LineStatus:
            return reg(LineStatus) | (line_.received() != 0 ? bit(0) : 0) | (holding_empty ? bit(5) : 0) |
                   (holding_empty && !line_.is_sending() ? bit(6) : 0);
        default: return reg(offset);
        }
    }

    [[nodiscard]] bool steady(Address offset) const override {
        switch (offset) {
        case Data: return line_.received() == 0;
        case Identity: return cause() != HoldingEmpty;
        case LineStatus: return line_.look_is_steady() && !has(LineStatus, overrun);
        default: return true;
        }
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == Data && !shows_divisor()) {
            line_.take();
        } else if (offset == Identity && cause() == HoldingEmpty) {
            has_emptied_ = false;
        } else if (offset == LineStatus) {
            reg(LineStatus) = 0;
            line_.look();
        }
        update();
    }

    void on_reset() override {
        divisor_ = {1, 0};
        has_emptied_ = written_ = is_idle_ = configured_ = false;
        line_.reset();
        update();
    }

    void on_write(const Write& write) override {
        const auto byte = static_cast<std::uint8_t>(write.bits);
        if (write.offset <= Enables && shows_divisor()) {
            divisor_[write.offset / 4] = byte;
        } else if (write.offset == Enables) {
            has_emptied_ = has_emptied_ || ((byte & ~reg(Enables) & on_empty) != 0 && line_.waiting_to_send() == 0);
            reg(Enables) = write.bits;
        } else if (write.offset == Identity && write.sets(bit(1))) {
            while (line_.received() != 0) {
                line_.take();
            }
        }
        configured_ = configured_ || (write.offset == LineControl && !shows_divisor());
        set_up();
        if (write.offset == Data && !shows_divisor()) {
            line_.transmit(byte);
            has_emptied_ = false;
            written_ = true;
        }
        update();
    }

    void set_up() {
        const std::uint32_t format = reg(LineControl);
        const Ticks bits = 1 + 5 + bits_of(format, 1, 0) + bits_of(format, 3, 3) + 1 + bits_of(format, 2, 2);
        const Ticks divisor = std::max(divisor_[1] << 8U | divisor_[0], 1);
        const Ticks multiplier = std::max(bits_of(reg(Fraction), 7, 4), 1U);
        // The receiver has no switch, so it takes no input until it has been given a format.
        line_.set_up({.frame = bits * 16 * divisor * (multiplier + bits_of(reg(Fraction), 3, 0)) / multiplier,
                      .transmitter = has(TransmitEnable, bit(7)),
                      .receiver = configured_,
                      .listening = has(Enables, on_data) || receive_request_.is_heard(),
                      .transmit_depth = depth,
                      .receive_depth = depth});
    }

    void on_notice(Uart::Notice notice) {
        if (notice == Uart::Notice::Sent) {
            // Once for each time that the FIFO has been written and has run dry.
            has_emptied_ = has_emptied_ || (line_.waiting_to_send() == 0 && std::exchange(written_, false));
        } else {
            is_idle_ = notice == Uart::Notice::Idle;
            reg(LineStatus) |= notice == Uart::Notice::Overrun ? overrun : 0;
        }
        update();
    }

    void update() {
        interrupt_.set(cause() != None);
        transmit_request_.set(has(Identity, dma_mode) && line_.waiting_to_send() < depth);
        receive_request_.set(has(Identity, dma_mode) && line_.received() != 0);
    }

    Uart line_;
    Output interrupt_;
    Output transmit_request_;
    Output receive_request_;
    std::array<std::uint8_t, 2> divisor_{};
    bool configured_ = false;
    bool has_emptied_ = false;
    bool written_ = false;
    bool is_idle_ = false;
};

} // namespace

std::unique_ptr<Block> make_uart(Site site) { return std::make_unique<Uart16550>(std::move(site)); }

} // namespace everycycle::sim::nxp
