#include "peripherals/uart.hpp"
#include "peripherals/rp2040/models.hpp"

#include <algorithm>
#include <array>

namespace everycycle::sim::rp2040 {
namespace {

class Pl011 final : public Block {
public:
    explicit Pl011(Site site)
        : Block(std::move(site), {{Data, "UARTDR", 0, 0},
                                  {Flags, "UARTFR", 0, 0},
                                  {Divisor, "UARTIBRD", 0, 0xFFFF},
                                  {Fraction, "UARTFBRD", 0, 0x3F},
                                  {Format, "UARTLCR_H"},
                                  {Control, "UARTCR", 0x300},
                                  {Levels, "UARTIFLS", 0x12},
                                  {Mask, "UARTIMSC"},
                                  {Raw, "UARTRIS", 0, 0},
                                  {Masked, "UARTMIS", 0, 0},
                                  {Clear, "UARTICR", 0, 0},
                                  {0x48, "UARTDMACR"}}),
          line_(*this, [this](Uart::Notice notice) { on_notice(notice); }), interrupt_(interrupt_output()) {}

    [[nodiscard]] std::string awaited_input() const override { return line_.awaited_input(); }

private:
    enum : Address {
        Data = 0x00,
        Flags = 0x18,
        Divisor = 0x24,
        Fraction = 0x28,
        Format = 0x2C,
        Control = 0x30,
        Levels = 0x34,
        Mask = 0x38,
        Raw = 0x3C,
        Masked = 0x40,
        Clear = 0x44
    };
    static constexpr std::uint32_t received = bit(4);
    static constexpr std::uint32_t has_room = bit(5);
    static constexpr std::uint32_t timed_out = bit(6);
    static constexpr std::uint32_t overrun = bit(10);

    [[nodiscard]] std::size_t depth() const { return has(Format, bit(4)) ? 32 : 1; }
    [[nodiscard]] std::size_t level(unsigned shift) const {
        return depth() * std::array{1U, 2U, 4U, 6U, 7U}[std::min(reg(Levels) >> shift & 7, 4U)] / 8;
    }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == Data ? line_.data() : reg(offset);
    }
    [[nodiscard]] bool steady(Address offset) const override {
        return offset == Data ? line_.received() == 0 : offset != Flags || line_.look_is_steady();
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == Data) {
            line_.take();
            update();
        } else if (offset == Flags) {
            line_.look();
        }
    }

    void on_reset() override {
        line_.reset();
        update();
    }

    void on_write(const Write& write) override {
        if (write.offset == Data) {
            line_.transmit(static_cast<std::uint8_t>(write.bits));
        } else if (write.offset == Clear) {
            set_bits(Raw, write.bits, false);
        } else {
            const Ticks bits =
                1 + 5 + bits_of(reg(Format), 6, 5) + bits_of(reg(Format), 1, 1) + 1 + bits_of(reg(Format), 3, 3);
            const bool enabled = has(Control, 1);
            line_.set_up({.frame = bits * (64 * reg(Divisor) + reg(Fraction)) / 4,
                          .transmitter = enabled && has(Control, bit(8)),
                          .receiver = enabled && has(Control, bit(9)),
                          .listening = has(Mask, received | timed_out),
                          .transmit_depth = depth(),
                          .receive_depth = depth()});
        }
        update();
    }

    void on_notice(Uart::Notice notice) {
        reg(Raw) |= notice == Uart::Notice::Sent      ? has_room
                    : notice == Uart::Notice::Idle    ? timed_out
                    : notice == Uart::Notice::Overrun ? overrun
                                                      : 0;
        update();
    }

    void update() {
        set_bits(Flags, bit(3), line_.is_sending());
        set_bits(Flags, bit(4), line_.received() == 0);
        set_bits(Flags, bit(5), line_.waiting_to_send() >= depth());
        set_bits(Flags, bit(6), line_.received() >= depth());
        set_bits(Flags, bit(7), line_.waiting_to_send() == 0);
        set_bits(Raw, received, line_.received() >= std::max<std::size_t>(level(3), 1));
        set_bits(Raw, (line_.received() == 0 ? timed_out : 0) | (line_.waiting_to_send() > level(0) ? has_room : 0),
                 false);
        reg(Masked) = reg(Raw) & reg(Mask);
        interrupt_.set(reg(Masked) != 0);
    }

    Uart line_;
    Output interrupt_;
};

} // namespace

std::unique_ptr<Block> make_uart(Site site) { return std::make_unique<Pl011>(std::move(site)); }

} // namespace everycycle::sim::rp2040
