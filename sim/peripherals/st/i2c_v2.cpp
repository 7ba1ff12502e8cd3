#include "peripherals/i2c_master.hpp"
#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

class I2cV2 final : public Block {
public:
    explicit I2cV2(Site site)
        : Block(std::move(site), {{CR1, "CR1"},
                                  {CR2, "CR2", 0, ~std::uint32_t{START | STOP}},
                                  {0x08, "OAR1"},
                                  {0x0C, "OAR2"},
                                  {TIMINGR, "TIMINGR"},
                                  {0x14, "TIMEOUTR"},
                                  {ISR, "ISR", TXE, 0},
                                  {ICR, "ICR", 0, 0},
                                  {0x20, "PECR", 0, 0},
                                  {RXDR, "RXDR", 0, 0},
                                  {TXDR, "TXDR", 0, 0xFF}}) {}

    [[nodiscard]] Net* dma_request(Address offset, bool writing) const override {
        return offset == (writing ? TXDR : RXDR) ? &net(writing ? "tx" : "rx") : nullptr;
    }

private:
    using Phase = I2cMaster::Phase;
    enum : Address { CR1 = 0x00, CR2 = 0x04, TIMINGR = 0x10, ISR = 0x18, ICR = 0x1C, RXDR = 0x24, TXDR = 0x28 };
    enum : std::uint32_t {
        PE = bit(0),
        TXDMAEN = bit(14),
        RXDMAEN = bit(15),
        RD_WRN = bit(10),
        START = bit(13),
        STOP = bit(14),
        RELOAD = bit(24),
        AUTOEND = bit(25),
        // From TXIS to TC, CR1 has each flag's interrupt enable in the same place.
        TXE = bit(0),
        TXIS = bit(1),
        RXNE = bit(2),
        NACKF = bit(4),
        STOPF = bit(5),
        TC = bit(6),
        TCR = bit(7),
        BUSY = bit(15),
    };

    [[nodiscard]] Ticks period() const {
        // Each edge of SCL takes two to three clocks to be seen.
        constexpr Ticks synchronisation = 4;
        const std::uint32_t timing = reg(TIMINGR);
        return Ticks{bits_of(timing, 31, 28) + 1} * (bits_of(timing, 15, 8) + bits_of(timing, 7, 0) + 2) +
               synchronisation;
    }

    [[nodiscard]] bool steady(Address offset) const override { return offset != RXDR || !has(ISR, RXNE); }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == RXDR) {
            set_bits(ISR, RXNE, held_.has_value());
            reg(RXDR) = std::exchange(held_, std::nullopt).value_or(reg(RXDR));
            advance();
        }
    }

    void on_write(const Write& write) override {
        if (write.offset == CR2) {
            reg(CR2) |= write.bits & (START | STOP);
            if (has(ISR, TCR) && bits_of(write.after, 23, 16) != 0) {
                set_bits(ISR, TCR, false);
                remaining_ = bits_of(write.after, 23, 16);
            }
        } else if (write.offset == ICR) {
            set_bits(ISR, write.bits & (NACKF | STOPF), false);
        } else if (write.offset == ISR) {
            reg(ISR) |= write.bits & TXE;
        } else if (write.offset == TXDR) {
            set_bits(ISR, TXE, false);
        }
        if (has(CR1, PE)) {
            advance();
        } else {
            on_reset();
        }
    }

    void on_reset() override {
        master_.abort();
        set_bits(CR2, START | STOP, false);
        reg(ISR) = TXE;
        addressed_ = false;
        held_.reset();
        advance();
    }

    void on_done(const I2cMaster::Outcome& outcome) {
        if (outcome.phase == Phase::Start) {
            reading_ = has(CR2, RD_WRN);
            master_.begin(Phase::Address, period(),
                          static_cast<std::uint8_t>((reg(CR2) & 0xFEU) | (reading_ ? 1U : 0U)));
        } else if (outcome.phase == Phase::Address) {
            set_bits(CR2, START, false);
            addressed_ = outcome.acknowledged;
            remaining_ = bits_of(reg(CR2), 23, 16);
            if (!addressed_) {
                reg(ISR) |= NACKF;
                begin_condition(Phase::Stop);
            }
        } else if (outcome.phase == Phase::Read && has(ISR, RXNE)) {
            held_ = outcome.byte;
        } else if (outcome.phase == Phase::Read) {
            reg(RXDR) = outcome.byte;
            reg(ISR) |= RXNE;
        } else if (outcome.phase == Phase::Stop) {
            set_bits(CR2, STOP, false);
            reg(ISR) = (reg(ISR) & ~BUSY) | STOPF;
        }
        advance();
    }

    void begin_condition(Phase phase) {
        reg(ISR) = (reg(ISR) & ~(TC | TCR)) | BUSY;
        addressed_ = false;
        master_.begin(phase, period());
    }

    void begin_next_phase() {
        const bool finished = addressed_ && remaining_ == 0 && !held_;
        if (addressed_ &&
            (has(CR2, STOP) || (finished && has(CR2, AUTOEND) && !has(CR2, RELOAD) && !has(ISR, TC | TCR)))) {
            begin_condition(Phase::Stop);
        } else if (has(CR2, START) && (!addressed_ || finished)) {
            set_bits(CR2, STOP, false);
            begin_condition(Phase::Start);
        } else if (finished && !has(ISR, TC | TCR)) {
            reg(ISR) |= has(CR2, RELOAD) ? TCR : TC;
        } else if (addressed_ && remaining_ != 0 && (reading_ ? !held_ : !has(ISR, TXE))) {
            --remaining_;
            set_bits(ISR, reading_ ? 0U : TXE, true);
            master_.begin(reading_ ? Phase::Read : Phase::Write, period(), static_cast<std::uint8_t>(reg(TXDR)));
        }
    }

    void advance() {
        if (has(CR1, PE) && !master_.is_busy()) {
            begin_next_phase();
        }
        set_bits(ISR, TXIS, addressed_ && !reading_ && remaining_ != 0 && has(ISR, TXE));
        interrupt_.set(has(ISR, reg(CR1) & (TXIS | RXNE | NACKF | STOPF | TC)) || (has(ISR, TCR) && has(CR1, TC)));
        transmit_request_.set(has(CR1, TXDMAEN) && has(ISR, TXIS));
        receive_request_.set(has(CR1, RXDMAEN) && has(ISR, RXNE));
    }

    I2cMaster master_{*this, [this](const I2cMaster::Outcome& outcome) { on_done(outcome); }};
    bool addressed_ = false;
    bool reading_ = false;
    /// Of NBYTES, those that have not begun.
    unsigned remaining_ = 0;
    /// A byte that waits in the shift register.
    std::optional<std::uint8_t> held_;
    Output interrupt_ = interrupt_output();
    Output transmit_request_{&net("tx")};
    Output receive_request_{&net("rx")};
};

} // namespace

Made make_i2c_v2(Site site) { return std::make_unique<I2cV2>(std::move(site)); }

} // namespace everycycle::sim::st
