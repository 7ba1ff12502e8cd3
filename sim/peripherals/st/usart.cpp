#include "peripherals/st/blocks.hpp"
#include "peripherals/uart.hpp"

namespace everycycle::sim::st {
namespace {

class Usart final : public Block {
public:
    Usart(Site site, UsartKind kind)
        : Block(std::move(site), kind == UsartKind::V1 ? v1_registers() : v2_registers()), kind_(kind),
          at_(kind == UsartKind::V1 ? v1 : v2) {}

    [[nodiscard]] std::string awaited_input() const override { return uart_.awaited_input(); }

    [[nodiscard]] Net* dma_request(Address offset, bool writing) const override {
        return offset == (writing ? at_.tdr : at_.rdr) ? &net(writing ? "tx" : "rx") : nullptr;
    }

private:
    struct Layout {
        Address status, rdr, tdr, brr, cr1, cr2, cr3;
        std::uint32_t ue;
    };
    static constexpr Layout v1{0x00, 0x04, 0x04, 0x08, 0x0C, 0x10, 0x14, bit(13)};
    static constexpr Layout v2{0x1C, 0x24, 0x28, 0x0C, 0x00, 0x04, 0x08, bit(0)};
    enum : Address { RQR = 0x18, ICR = 0x20, PRESC = 0x2C };
    enum : std::uint32_t {
        // Status. From IDLE to TXE, CR1 has each flag's interrupt enable in the same place.
        ORE = bit(3),
        IDLE = bit(4),
        RXNE = bit(5),
        TC = bit(6),
        TXE = bit(7),
        TEACK = bit(21),
        REACK = bit(22),
        TXFE = bit(23),
        RXFF = bit(24),
        RXFT = bit(26),
        TXFT = bit(27),
        // CR1
        RE = bit(2),
        TE = bit(3),
        M0 = bit(12),
        OVER8 = bit(15),
        M1 = bit(28),
        FIFOEN = bit(29),
        TXFEIE = bit(30),
        RXFFIE = bit(31),
        // CR3
        DMAR = bit(6),
        DMAT = bit(7),
        OVRDIS = bit(12),
        TXFTIE = bit(23),
        RXFTIE = bit(28),
        // RQR
        RXFRQ = bit(3),
    };

    static std::vector<Register> v1_registers() {
        return {{v1.status, "SR", TXE | TC, 0, TC},
                {v1.rdr, "DR", 0, 0},
                {v1.brr, "BRR", 0, 0xFFFF},
                {v1.cr1, "CR1", 0, 0xFFFF},
                {v1.cr2, "CR2"},
                {v1.cr3, "CR3", 0, 0xFFF},
                {0x18, "GTPR"}};
    }

    static std::vector<Register> v2_registers() {
        return {{v2.cr1, "CR1"},    {v2.cr2, "CR2"},       {v2.cr3, "CR3"},    {v2.brr, "BRR", 0, 0xFFFFF},
                {0x10, "GTPR"},     {0x14, "RTOR"},        {RQR, "RQR", 0, 0}, {v2.status, "ISR", TXE | TC, 0},
                {ICR, "ICR", 0, 0}, {v2.rdr, "RDR", 0, 0}, {v2.tdr, "TDR"},    {PRESC, "PRESC"}};
    }

    [[nodiscard]] bool is_v1() const { return kind_ == UsartKind::V1; }
    [[nodiscard]] std::size_t depth() const { return has(at_.cr1, FIFOEN) ? 8 : 1; }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == at_.rdr ? uart_.data() : reg(offset);
    }

    [[nodiscard]] bool steady(Address offset) const override {
        if (offset == at_.rdr) {
            return !has(at_.status, RXNE | ORE | IDLE);
        }
        return offset != at_.status || uart_.look_is_steady();
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == at_.status) {
            uart_.look();
        } else if (offset == at_.rdr) {
            uart_.take();
            set_bits(at_.status, is_v1() ? ORE | IDLE : 0, false);
            update();
        }
    }

    void on_write(const Write& write) override {
        if (write.offset == at_.tdr) {
            set_bits(at_.status, TC, false);
            uart_.transmit(static_cast<std::uint8_t>(write.bits));
        } else if (write.offset == ICR) {
            set_bits(at_.status, write.bits & (ORE | IDLE | TC), false);
        } else if (is_v1() ? write.offset == at_.status : write.offset == RQR) {
            if (is_v1() ? !write.sets(RXNE) : write.sets(RXFRQ)) {
                uart_.take();
            }
        } else {
            set_up();
        }
        update();
    }

    void on_reset() override {
        uart_.reset();
        update();
    }

    [[nodiscard]] Ticks frame() const {
        constexpr std::array<unsigned, 4> stop_half_bits{2, 1, 4, 3};
        constexpr std::array<unsigned, 12> prescalers{1, 2, 4, 6, 8, 10, 12, 16, 32, 64, 128, 256};
        const unsigned data_bits = has(at_.cr1, M1) ? 7 : has(at_.cr1, M0) ? 9 : 8;
        const Ticks half_bits = 2 * (1 + data_bits) + stop_half_bits[bits_of(reg(at_.cr2), 13, 12)];
        const std::uint32_t brr = reg(at_.brr);
        const Ticks divisor = has(at_.cr1, OVER8) ? (brr >> 4U) * 8 + (brr & 7U) : brr;
        const Ticks prescaler =
            is_v1() ? 1 : prescalers[std::min<std::size_t>(reg(PRESC) & 0xFU, prescalers.size() - 1)];
        return half_bits * divisor * prescaler / (kind_ == UsartKind::LowPower ? 512 : 2);
    }

    void set_up() {
        const bool enabled = has(at_.cr1, at_.ue);
        const bool transmitter = enabled && has(at_.cr1, TE);
        const bool receiver = enabled && has(at_.cr1, RE);
        uart_.set_up({.frame = frame(),
                      .transmitter = transmitter,
                      .receiver = receiver,
                      .listening = has(at_.cr1, RXNE | RXFFIE) || has(at_.cr3, DMAR | RXFTIE),
                      .transmit_depth = depth(),
                      .receive_depth = depth()});
        set_bits(at_.status, TEACK, transmitter && !is_v1());
        set_bits(at_.status, REACK, receiver && !is_v1());
    }

    void on_notice(Uart::Notice notice) {
        using enum Uart::Notice;
        if (notice == Sent && !uart_.is_sending()) {
            reg(at_.status) |= TC;
        } else if (notice == Overrun && !has(at_.cr3, OVRDIS)) {
            reg(at_.status) |= ORE;
        } else if (notice == Idle) {
            reg(at_.status) |= IDLE;
        }
        update();
    }

    void update() {
        const std::size_t room = depth() - std::min(depth(), uart_.waiting_to_send());
        const bool fifo = has(at_.cr1, FIFOEN);
        const auto threshold = [this](unsigned low) {
            return std::array<std::size_t, 8>{1, 2, 4, 6, 7, 8, 8, 8}[bits_of(reg(at_.cr3), low + 2, low)];
        };
        set_bits(at_.status, TXE, room != 0);
        set_bits(at_.status, RXNE, uart_.received() != 0);
        set_bits(at_.status, TXFE, fifo && room == depth());
        set_bits(at_.status, RXFF, fifo && uart_.received() == depth());
        set_bits(at_.status, TXFT, fifo && room >= threshold(29));
        set_bits(at_.status, RXFT, fifo && uart_.received() >= threshold(25));

        const auto asks = [this](std::uint32_t flag, Address control, std::uint32_t enable) {
            return has(at_.status, flag) && has(control, enable);
        };
        interrupt_.set(has(at_.status, reg(at_.cr1) & (IDLE | RXNE | TC | TXE)) || asks(ORE, at_.cr1, RXNE) ||
                       asks(TXFE, at_.cr1, TXFEIE) || asks(RXFF, at_.cr1, RXFFIE) || asks(TXFT, at_.cr3, TXFTIE) ||
                       asks(RXFT, at_.cr3, RXFTIE));
        transmit_request_.set(asks(TXE, at_.cr3, DMAT));
        receive_request_.set(asks(RXNE, at_.cr3, DMAR));
    }

    UsartKind kind_;
    Layout at_;
    Uart uart_{*this, [this](Uart::Notice notice) { on_notice(notice); }};
    Output interrupt_ = interrupt_output();
    Output transmit_request_{&net("tx")};
    Output receive_request_{&net("rx")};
};

} // namespace

Made make_usart(Site site, UsartKind kind) { return std::make_unique<Usart>(std::move(site), kind); }

} // namespace everycycle::sim::st
