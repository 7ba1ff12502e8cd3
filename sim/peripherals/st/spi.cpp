#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

class Spi final : public Block {
public:
    Spi(Site site, bool has_fifo, const ClockDomain& audio_clock)
        : Block(std::move(site), {{CR1, "CR1", 0, 0xFFFF},
                                  {CR2, "CR2", has_fifo ? 0x700U : 0, has_fifo ? 0x7FFFU : 0xF7},
                                  {SR, "SR", TXE, 0},
                                  {DR, "DR", 0, 0},
                                  {0x10, "CRCPR", 7},
                                  {0x14, "RXCRCR", 0, 0},
                                  {0x18, "TXCRCR", 0, 0},
                                  {I2SCFGR, "I2SCFGR"},
                                  {I2SPR, "I2SPR", 2}}),
          has_fifo_(has_fifo), audio_clock_(audio_clock) {}

    [[nodiscard]] std::string awaited_input() const override {
        return has(CR1, SPE) && !has(CR1, MSTR) ? "a master on " + site().name + " (which is not modelled)"
                                                : std::string{};
    }

    [[nodiscard]] Net* dma_request(Address offset, bool writing) const override {
        return offset == DR ? &net(writing ? "tx" : "rx") : nullptr;
    }

private:
    enum : Address { CR1 = 0x00, CR2 = 0x04, SR = 0x08, DR = 0x0C, I2SCFGR = 0x1C, I2SPR = 0x20 };
    enum : std::uint32_t {
        MSTR = bit(2),
        SPE = bit(6),
        RXONLY = bit(10),
        DFF = bit(11),
        BIDIOE = bit(14),
        BIDIMODE = bit(15),
        RXDMAEN = bit(0),
        TXDMAEN = bit(1),
        ERRIE = bit(5),
        RXNEIE = bit(6),
        TXEIE = bit(7),
        FRXTH = bit(12),
        RXNE = bit(0),
        TXE = bit(1),
        OVR = bit(6),
        BSY = bit(7),
        CHLEN = bit(0),
        DATLEN = 3U << 1U,
        I2S_RECEIVE = bit(8),
        I2S_MASTER = bit(9),
        I2SE = bit(10),
        I2SMOD = bit(11),
        MCKOE = bit(9),
    };
    /// Bytes in the order of memory: the low byte of a wide frame first.
    using Queue = std::vector<std::uint8_t>;

    [[nodiscard]] bool is_audio() const { return has(I2SCFGR, I2SMOD); }
    [[nodiscard]] bool is_master() const {
        return is_audio() ? has(I2SCFGR, I2SE) && has(I2SCFGR, I2S_MASTER) : has(CR1, SPE) && has(CR1, MSTR);
    }
    [[nodiscard]] bool only_sends() const {
        return is_audio() ? !has(I2SCFGR, I2S_RECEIVE) : has(CR1, BIDIMODE) && has(CR1, BIDIOE);
    }
    [[nodiscard]] bool only_receives() const { return !only_sends() && (is_audio() || has(CR1, RXONLY | BIDIMODE)); }

    [[nodiscard]] unsigned frame_bits() const {
        const unsigned size = bits_of(reg(CR2), 11, 8) + 1;
        return is_audio() || (!has_fifo_ && has(CR1, DFF)) ? 16 : has_fifo_ && size >= 4 ? size : 8;
    }
    [[nodiscard]] std::size_t frame_bytes() const { return frame_bits() > 8 ? 2 : 1; }
    [[nodiscard]] std::size_t capacity() const { return has_fifo_ ? 4 : frame_bytes(); }
    /// With a FIFO, a wide access packs two narrow frames.
    [[nodiscard]] std::size_t access_bytes(Width width) const {
        return has_fifo_ && width != Width::Byte ? 2 : frame_bytes();
    }

    [[nodiscard]] Ticks frame_ticks() const {
        if (!is_audio()) {
            return Ticks{frame_bits()} * (2U << bits_of(reg(CR1), 5, 3));
        }
        const Ticks divisor = 2 * bits_of(reg(I2SPR), 7, 0) + bits_of(reg(I2SPR), 8, 8);
        const Ticks per_channel = has(I2SPR, MCKOE) ? 128 : has(I2SCFGR, CHLEN | DATLEN) ? 32 : 16;
        const Ticks audio_ticks = divisor * per_channel / (has(I2SCFGR, DATLEN) ? 2 : 1);
        return std::max<Ticks>(
            audio_ticks * clock().rate().value / std::max<std::uint64_t>(audio_clock_.rate().value, 1), 1);
    }

    static std::uint32_t front(const Queue& queue, std::size_t bytes) {
        return (queue.empty() ? 0U : queue[0]) | (bytes > 1 && queue.size() > 1 ? std::uint32_t{queue[1]} << 8U : 0U);
    }
    static void pop(Queue& queue, std::size_t bytes) {
        queue.erase(queue.begin(), queue.begin() + static_cast<std::ptrdiff_t>(std::min(bytes, queue.size())));
    }
    /// False if there is no room.
    bool push(Queue& queue, std::uint32_t data, std::size_t bytes) const {
        const bool has_room = queue.size() + bytes <= capacity();
        for (std::size_t index = 0; has_room && index < bytes; ++index) {
            queue.push_back(static_cast<std::uint8_t>(data >> (8 * index)));
        }
        return has_room;
    }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == DR && !incoming_.empty() ? front(incoming_, 2) : reg(offset);
    }
    [[nodiscard]] bool steady(Address offset) const override {
        return offset == DR ? incoming_.empty() && !has(SR, OVR) : offset != SR || !clearing_overrun_;
    }

    void on_read(Address offset, Width width) override {
        if (offset == DR) {
            reg(DR) = value(DR);
            pop(incoming_, access_bytes(width));
            clearing_overrun_ = has(SR, OVR);
            update(clock().now());
        } else if (offset == SR && std::exchange(clearing_overrun_, false)) {
            set_bits(SR, OVR, false);
            update(clock().now());
        }
    }

    void on_write(const Write& write) override {
        if (write.offset == DR) {
            push(outgoing_, write.bits, access_bytes(write.width));
        }
        update(clock().now());
    }

    void on_reset() override {
        outgoing_.clear();
        incoming_.clear();
        clearing_overrun_ = false;
        shifted_.cancel();
        update(0);
    }

    void start_frame(Ticks start) {
        const std::uint32_t sent = only_receives() ? 0xFFFF : front(outgoing_, frame_bytes());
        pop(outgoing_, frame_bytes());
        answer_ = 0;
        for (std::size_t index = frame_bytes(); index-- > 0;) {
            answer_ = answer_ << 8U | parts_.exchange(static_cast<std::uint8_t>(sent >> (8 * index)));
        }
        shifted_.set_at(start + frame_ticks());
    }

    void finish_frame(Ticks end) {
        if (!only_sends() && !push(incoming_, answer_, frame_bytes())) {
            reg(SR) |= OVR;
        }
        update(end);
    }

    void update(Ticks now) {
        // A master that only receives clocks for ever, but after an overrun that changes nothing.
        if (is_master() && !shifted_.is_set() &&
            (only_receives() ? !has(SR, OVR) : outgoing_.size() >= frame_bytes())) {
            start_frame(now);
        }
        const bool receives = incoming_.size() >= (has_fifo_ && !has(CR2, FRXTH) ? 2U : 1U);
        const bool has_room = outgoing_.size() <= (has_fifo_ ? 2U : 0U);
        const auto level = [this](const Queue& queue) {
            return has_fifo_ ? std::min<std::uint32_t>(queue.size(), 3) : 0;
        };
        reg(SR) = (reg(SR) & OVR) | (receives ? RXNE : 0U) | (has_room ? TXE : 0U) | (shifted_.is_set() ? BSY : 0U) |
                  level(incoming_) << 9U | level(outgoing_) << 11U;
        interrupt_.set((receives && has(CR2, RXNEIE)) || (has_room && has(CR2, TXEIE)) ||
                       (has(SR, OVR) && has(CR2, ERRIE)));
        receive_request_.set(receives && has(CR2, RXDMAEN));
        transmit_request_.set(has_room && has(CR2, TXDMAEN));
    }

    bool has_fifo_;
    const ClockDomain& audio_clock_;
    PartBus& parts_ = chip().part_bus(site().name, PartBus::Kind::Spi);
    Queue outgoing_;
    Queue incoming_;
    std::uint32_t answer_ = 0;
    /// DR has been read since the overrun, so a read of SR clears it.
    bool clearing_overrun_ = false;
    Alarm shifted_{clock(), [this](Ticks end) { finish_frame(end); }};
    Output interrupt_ = interrupt_output();
    Output transmit_request_{&net("tx")};
    Output receive_request_{&net("rx")};
};

} // namespace

Made make_spi(Site site, bool has_fifo, const ClockDomain& audio_clock) {
    return std::make_unique<Spi>(std::move(site), has_fifo, audio_clock);
}

} // namespace everycycle::sim::st
