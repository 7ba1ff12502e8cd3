#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

/// bxCAN on a bus where somebody acknowledges and nobody speaks. In loop-back mode, FIFO 0 receives every frame.
class Can final : public Block {
public:
    explicit Can(Site site) : Block(std::move(site), registers()) {}

    [[nodiscard]] std::string awaited_input() const override {
        return has(IER, FMPIE0 | FMPIE1) && !has(BTR, LBKM) ? "a message on " + site().name + " (which is not modelled)"
                                                            : std::string{};
    }

private:
    enum : Address {
        MCR = 0x00,
        MSR = 0x04,
        TSR = 0x08,
        RF0R = 0x0C,
        IER = 0x14,
        BTR = 0x1C,
        TI0R = 0x180,
        RI0R = 0x1B0,
        mailbox_bytes = 0x10
    };
    enum : std::uint32_t {
        // MCR, and their acknowledgements in MSR.
        INRQ = bit(0),
        SLEEP = bit(1),
        RESET = bit(15),
        bus_idle = 0xC00,
        // TSR has a byte for each mailbox.
        RQCP = bit(0),
        TXOK = bit(1),
        all_rqcp = 0x010101,
        TME0 = bit(26),
        RFOM = bit(5),
        TMEIE = bit(0),
        FMPIE0 = bit(1),
        FMPIE1 = bit(4),
        LBKM = bit(30),
        TXRQ = bit(0),
        RTR = bit(1),
        IDE = bit(2),
    };
    static constexpr unsigned mailboxes = 3;
    using Frame = std::array<std::uint32_t, 4>;

    static std::vector<Register> registers() {
        return {{MCR, "MCR", 0x10000 | SLEEP}, {MSR, "MSR", 0, 0},        {TSR, "TSR", 0, 0},
                {RF0R, "RF0R", 0, 0},          {0x10, "RF1R", 0, 0},      {IER, "IER"},
                {0x18, "ESR", 0, 0},           {BTR, "BTR", 0x01230000},  {TI0R, "TI0R"},
                {RI0R, "RI0R", 0, 0},          {0x200, "FMR", 0x2A1C0E01}};
    }

    static Address mailbox(unsigned index) { return TI0R + mailbox_bytes * index; }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        const std::size_t word = (offset - RI0R) / 4;
        return word < 4 && !received_.empty() ? received_.front()[word] : reg(offset);
    }

    void on_write(const Write& write) override {
        if (write.offset == MCR && write.sets(RESET)) {
            reset();
        } else if (write.offset == TSR) {
            set_bits(TSR, (write.bits & all_rqcp) * 0xF, false);
        } else if (write.offset == RF0R && write.sets(RFOM) && !received_.empty()) {
            received_.pop_front();
        } else if (const unsigned index = (write.offset - TI0R) / mailbox_bytes;
                   index < mailboxes && write.offset == mailbox(index) && write.raises(TXRQ)) {
            set_bits(TSR, (RQCP | TXOK) << (8 * index), false);
            std::erase(queued_, index);
            queued_.push_back(index);
        }
        update();
    }

    void on_reset() override {
        sent_.cancel();
        queued_.clear();
        received_.clear();
        update();
    }

    /// With the gap that follows it, and without stuff bits.
    [[nodiscard]] Ticks duration(Address box) const {
        const Ticks data_bytes = has(box, RTR) ? 0 : std::min(reg(box + 4) & 15U, 8U);
        const Ticks quanta = 3 + bits_of(reg(BTR), 19, 16) + bits_of(reg(BTR), 22, 20);
        return ((has(box, IDE) ? 67 : 47) + 8 * data_bytes) * quanta * (bits_of(reg(BTR), 9, 0) + 1);
    }

    void finish() {
        const unsigned index = queued_.front();
        const Address box = mailbox(index);
        queued_.pop_front();
        set_bits(box, TXRQ, false);
        reg(TSR) |= (RQCP | TXOK) << (8 * index);
        if (!has(BTR, LBKM)) {
            chip().assume_or_stall("a node on " + site().name + " acknowledges every frame",
                                   "CAN nodes cannot be described");
        } else if (received_.size() < mailboxes) {
            received_.push_back({reg(box), reg(box + 4) & 15U, reg(box + 8), reg(box + 12)});
        }
        update();
    }

    void update() {
        reg(MSR) = bus_idle | (has(MCR, INRQ) ? INRQ : reg(MCR) & SLEEP);
        if (!has(MCR, INRQ | SLEEP) && !queued_.empty() && !sent_.is_set()) {
            sent_.set_in(duration(mailbox(queued_.front())));
        }
        for (unsigned index = mailboxes; index-- > 0;) {
            set_bits(TSR, TME0 << index, !has(mailbox(index), TXRQ));
            if (!has(mailbox(index), TXRQ)) {
                put({TSR, 25, 24}, index);
            }
        }
        reg(RF0R) = static_cast<std::uint32_t>(received_.size());
        transmit_interrupt_.set(has(IER, TMEIE) && has(TSR, all_rqcp));
        receive_interrupt_.set(has(IER, FMPIE0) && !received_.empty());
    }

    /// Mailboxes, in the order in which they were asked to send.
    std::deque<unsigned> queued_;
    std::deque<Frame> received_;
    Alarm sent_{clock(), [this](Ticks) { finish(); }};
    Output transmit_interrupt_ = interrupt_output(0);
    Output receive_interrupt_ = interrupt_output(1);
};

} // namespace

Made make_can(Site site) { return std::make_unique<Can>(std::move(site)); }

} // namespace everycycle::sim::st
