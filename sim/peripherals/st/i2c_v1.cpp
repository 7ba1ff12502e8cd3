#include "peripherals/i2c_master.hpp"
#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

class I2cV1 final : public Block {
public:
    explicit I2cV1(Site site)
        : Block(std::move(site), {{CR1, "CR1", 0, 0xFFFF},
                                  {CR2, "CR2", 0, 0x1F3F},
                                  {0x08, "OAR1"},
                                  {0x0C, "OAR2"},
                                  {DR, "DR", 0, 0xFF},
                                  {SR1, "SR1", 0, 0, AF},
                                  {SR2, "SR2", 0, 0},
                                  {CCR, "CCR", 0, 0xCFFF},
                                  {0x20, "TRISE", 2}}) {}

    [[nodiscard]] Net* dma_request(Address offset, bool writing) const override {
        return offset == DR ? &net(writing ? "tx" : "rx") : nullptr;
    }

private:
    using Phase = I2cMaster::Phase;
    enum : Address { CR1 = 0x00, CR2 = 0x04, DR = 0x10, SR1 = 0x14, SR2 = 0x18, CCR = 0x1C };
    enum : std::uint32_t {
        PE = bit(0),
        START = bit(8),
        STOP = bit(9),
        SWRST = bit(15),
        ITERREN = bit(8),
        ITEVTEN = bit(9),
        ITBUFEN = bit(10),
        DMAEN = bit(11),
        SB = bit(0),
        ADDR = bit(1),
        BTF = bit(2),
        RXNE = bit(6),
        TXE = bit(7),
        AF = bit(10),
        MSL = bit(0),
        BUSY = bit(1),
        TRA = bit(2),
        DUTY = bit(14),
        FS = bit(15),
    };
    enum class Data : std::uint8_t { None, Sending, Receiving };

    [[nodiscard]] Ticks period() const {
        return Ticks{bits_of(reg(CCR), 11, 0)} * (!has(CCR, FS) ? 2 : has(CCR, DUTY) ? 25 : 3);
    }

    [[nodiscard]] bool steady(Address offset) const override {
        return offset == SR1   ? !has(SR1, ADDR) || address_seen_
               : offset == SR2 ? !address_seen_
                               : offset != DR || !has(SR1, RXNE | BTF);
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == SR1) {
            address_seen_ = has(SR1, ADDR);
            return;
        }
        if (offset == SR2 && std::exchange(address_seen_, false)) {
            set_bits(SR1, ADDR, false);
        } else if (offset == DR) {
            set_bits(SR1, BTF, false);
            set_bits(SR1, RXNE, held_.has_value());
            reg(DR) = std::exchange(held_, std::nullopt).value_or(reg(DR));
        }
        advance();
    }

    void on_write(const Write& write) override {
        if (write.offset == CR1 && write.raises(SWRST)) {
            reset();
            reg(CR1) = SWRST;
        } else if (write.offset == CR1 && !has(CR1, PE)) {
            on_reset();
        } else if (write.offset == DR && has(SR1, SB)) {
            // A byte that was clocked in after the last one wanted must not start the next transfer.
            set_bits(SR1, SB | RXNE | BTF, false);
            held_.reset();
            master_.begin(Phase::Address, period(), static_cast<std::uint8_t>(write.after));
            reading_ = write.sets(1);
        } else if (write.offset == DR) {
            set_bits(SR1, TXE | BTF, false);
        }
        advance();
    }

    void on_reset() override {
        master_.abort();
        set_bits(CR1, START | STOP, false);
        reg(SR1) = reg(SR2) = 0;
        data_ = Data::None;
        held_.reset();
        address_seen_ = false;
        advance();
    }

    void on_done(const I2cMaster::Outcome& outcome) {
        switch (outcome.phase) {
        case Phase::Start:
            set_bits(CR1, START, false);
            reg(SR1) |= SB;
            reg(SR2) = MSL | BUSY;
            break;
        case Phase::Address:
            reg(SR1) |= !outcome.acknowledged ? AF : reading_ ? ADDR : ADDR | TXE;
            set_bits(SR2, TRA, outcome.acknowledged && !reading_);
            data_ = !outcome.acknowledged ? Data::None : reading_ ? Data::Receiving : Data::Sending;
            break;
        case Phase::Write: set_bits(SR1, BTF, has(SR1, TXE)); break;
        case Phase::Read:
            if (has(SR1, RXNE)) {
                held_ = outcome.byte;
                reg(SR1) |= BTF;
            } else {
                reg(DR) = outcome.byte;
                reg(SR1) |= RXNE;
            }
            break;
        case Phase::Stop:
            set_bits(CR1, STOP, false);
            reg(SR2) = 0;
            break;
        }
        advance();
    }

    void begin_condition(Phase phase) {
        set_bits(SR1, SB | TXE | (data_ == Data::Sending ? BTF : 0U), false);
        data_ = Data::None;
        reg(SR2) |= BUSY;
        master_.begin(phase, period());
    }

    void begin_next_phase() {
        // A receiver clocks a first byte in even if STOP was asked for before ADDR was cleared.
        const bool owes_byte = data_ == Data::Receiving && std::exchange(reading_, false);
        if (has(CR1, STOP) && !owes_byte) {
            begin_condition(Phase::Stop);
        } else if (has(CR1, START) && !owes_byte) {
            begin_condition(Phase::Start);
        } else if (data_ == Data::Sending && !has(SR1, TXE)) {
            reg(SR1) |= TXE;
            master_.begin(Phase::Write, period(), static_cast<std::uint8_t>(reg(DR)));
        } else if (data_ == Data::Receiving && !held_) {
            master_.begin(Phase::Read, period());
        }
    }

    void advance() {
        const bool stretched = has(SR1, ADDR) && (data_ == Data::Receiving || !has(CR1, STOP));
        if (has(CR1, PE) && !master_.is_busy() && !stretched) {
            begin_next_phase();
        }
        event_interrupt_.set(has(CR2, ITEVTEN) && has(SR1, SB | ADDR | BTF | (has(CR2, ITBUFEN) ? TXE | RXNE : 0U)));
        error_interrupt_.set(has(CR2, ITERREN) && has(SR1, AF));
        transmit_request_.set(has(CR2, DMAEN) && has(SR1, TXE) && !has(SR1, ADDR));
        receive_request_.set(has(CR2, DMAEN) && has(SR1, RXNE));
    }

    I2cMaster master_{*this, [this](const I2cMaster::Outcome& outcome) { on_done(outcome); }};
    Data data_ = Data::None;
    /// From a read address until its first byte begins.
    bool reading_ = false;
    /// SR1 has been read with ADDR set, so a read of SR2 clears it.
    bool address_seen_ = false;
    /// A byte that waits in the shift register.
    std::optional<std::uint8_t> held_;
    Output event_interrupt_ = interrupt_output(0);
    Output error_interrupt_ = interrupt_output(1);
    Output transmit_request_{&net("tx")};
    Output receive_request_{&net("rx")};
};

} // namespace

Made make_i2c_v1(Site site) { return std::make_unique<I2cV1>(std::move(site)); }

} // namespace everycycle::sim::st
