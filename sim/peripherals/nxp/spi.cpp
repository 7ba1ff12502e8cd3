#include "peripherals/nxp/models.hpp"

#include <algorithm>

namespace everycycle::sim::nxp {
namespace {

/// A frame of more than 8 bits is two bytes to the part.
std::uint16_t exchange_frame(PartBus& bus, std::uint32_t frame, unsigned bits) {
    const unsigned high = bits > 8 ? bus.exchange(static_cast<std::uint8_t>(frame >> 8U)) : 0;
    return static_cast<std::uint16_t>((high << 8U | bus.exchange(static_cast<std::uint8_t>(frame))) & low_bits(bits));
}

class Spi final : public Block {
public:
    explicit Spi(Site site)
        : Block(std::move(site), {{Control, "CR"},
                                  {Status, "SR", 0, 0},
                                  {Data, "DR", 0, 0},
                                  {Divider, "CCR", 0, 0xFF},
                                  {Flag, "INT", 0, 0, 0, 1}}),
          bus_(chip().part_bus(this->site().name, PartBus::Kind::Spi)), shifted_(clock(), [this](Ticks) { finish(); }),
          interrupt_(interrupt_output()) {}

private:
    enum : Address { Control = 0x00, Status = 0x04, Data = 0x08, Divider = 0x0C, Flag = 0x1C };
    static constexpr std::uint32_t master = bit(5);
    static constexpr std::uint32_t interrupts = bit(7);

    [[nodiscard]] unsigned frame_bits() const {
        return has(Control, bit(2)) ? (bits_of(reg(Control), 11, 8) + 15) % 16 + 1 : 8;
    }
    [[nodiscard]] bool steady(Address offset) const override { return offset != Data; }

    void on_reset() override {
        shifted_.cancel();
        interrupt_.set(false);
    }

    void on_read(Address offset, Width /*width*/) override { reg(Status) = offset == Data ? 0 : reg(Status); }

    void on_write(const Write& write) override {
        if (write.offset == Data && has(Control, master) && !shifted_.is_set()) {
            outgoing_ = write.bits;
            reg(Status) = 0;
            shifted_.set_in(Ticks{frame_bits()} * std::max(reg(Divider), 8U));
        }
        interrupt_.set(has(Flag, 1));
    }

    void finish() {
        reg(Data) = exchange_frame(bus_, outgoing_, frame_bits());
        reg(Status) = bit(7);
        reg(Flag) |= has(Control, interrupts) ? 1 : 0;
        interrupt_.set(has(Flag, 1));
    }

    PartBus& bus_;
    Alarm shifted_;
    Output interrupt_;
    std::uint32_t outgoing_ = 0;
};

/// Arm's PL022, as a master.
class Ssp final : public Block {
public:
    explicit Ssp(Site site)
        : Block(std::move(site), {{Format, "CR0"},
                                  {Control, "CR1"},
                                  {Data, "DR", 0, 0},
                                  {Status, "SR", 0, 0},
                                  {Prescale, "CPSR", 0, 0xFE},
                                  {Mask, "IMSC"},
                                  {Raw, "RIS", 0, 0},
                                  {Masked, "MIS", 0, 0},
                                  {Clear, "ICR", 0, 0},
                                  {DmaControl, "DMACR"}}),
          bus_(chip().part_bus(this->site().name, PartBus::Kind::Spi)),
          shifted_(clock(), [this](Ticks due) { finish(due); }),
          timed_out_(clock(),
                     [this](Ticks) {
                         reg(Raw) |= incoming_.empty() ? 0 : timeout;
                         update();
                     }),
          interrupt_(interrupt_output()), transmit_request_(&net("tx")), receive_request_(&net("rx")) {}

    [[nodiscard]] Net* dma_request(Address /*offset*/, bool writing) const override {
        return &net(writing ? "tx" : "rx");
    }

private:
    enum : Address {
        Format = 0x00,
        Control = 0x04,
        Data = 0x08,
        Status = 0x0C,
        Prescale = 0x10,
        Mask = 0x14,
        Raw = 0x18,
        Masked = 0x1C,
        Clear = 0x20,
        DmaControl = 0x24
    };
    static constexpr std::uint32_t loop_back = bit(0);
    static constexpr std::uint32_t enabled = bit(1);
    static constexpr std::uint32_t slave = bit(2);
    static constexpr std::uint32_t overrun = bit(0);
    static constexpr std::uint32_t timeout = bit(1);
    static constexpr std::size_t depth = 8;

    [[nodiscard]] unsigned frame_bits() const { return bits_of(reg(Format), 3, 0) + 1; }
    [[nodiscard]] Ticks bit_ticks() const {
        return Ticks{std::max(reg(Prescale), 2U)} * (bits_of(reg(Format), 15, 8) + 1);
    }
    [[nodiscard]] bool steady(Address offset) const override { return offset != Data || incoming_.empty(); }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == Data && !incoming_.empty() ? incoming_.front() : reg(offset);
    }

    void on_reset() override {
        outgoing_.clear();
        incoming_.clear();
        shifted_.cancel();
        update();
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == Data && !incoming_.empty()) {
            incoming_.erase(incoming_.begin());
            update();
        }
    }

    void on_write(const Write& write) override {
        if (write.offset == Data && outgoing_.size() < depth) {
            outgoing_.push_back(static_cast<std::uint16_t>(write.bits));
        } else if (write.offset == Clear) {
            set_bits(Raw, write.bits & (overrun | timeout), false);
        }
        shift_next(clock().now());
        update();
    }

    void shift_next(Ticks start) {
        if ((reg(Control) & (enabled | slave)) == enabled && !outgoing_.empty() && !shifted_.is_set()) {
            shifting_ = outgoing_.front() & low_bits(frame_bits());
            outgoing_.erase(outgoing_.begin());
            shifted_.set_at(start + frame_bits() * bit_ticks());
        }
    }

    void finish(Ticks end) {
        const auto frame = static_cast<std::uint16_t>(
            has(Control, loop_back) ? shifting_ : exchange_frame(bus_, shifting_, frame_bits()));
        if (incoming_.size() < depth) {
            incoming_.push_back(frame);
        } else {
            reg(Raw) |= overrun;
        }
        timed_out_.set_at(has(Mask, timeout) ? end + 32 * bit_ticks() : never);
        shift_next(end);
        update();
    }

    void update() {
        set_bits(Status, bit(0), outgoing_.empty());
        set_bits(Status, bit(1), outgoing_.size() < depth);
        set_bits(Status, bit(2), !incoming_.empty());
        set_bits(Status, bit(3), incoming_.size() == depth);
        set_bits(Status, bit(4), shifted_.is_set() || !outgoing_.empty());
        set_bits(Raw, bit(2), incoming_.size() >= depth / 2);
        set_bits(Raw, bit(3), outgoing_.size() <= depth / 2);
        reg(Masked) = reg(Raw) & reg(Mask);
        interrupt_.set(reg(Masked) != 0);
        receive_request_.set(has(DmaControl, bit(0)) && !incoming_.empty());
        transmit_request_.set(has(DmaControl, bit(1)) && outgoing_.size() <= depth / 2);
    }

    PartBus& bus_;
    std::vector<std::uint16_t> outgoing_;
    std::vector<std::uint16_t> incoming_;
    std::uint32_t shifting_ = 0;
    Alarm shifted_;
    Alarm timed_out_;
    Output interrupt_;
    Output transmit_request_;
    Output receive_request_;
};

} // namespace

std::unique_ptr<Block> make_spi(Site site) { return std::make_unique<Spi>(std::move(site)); }
std::unique_ptr<Block> make_ssp(Site site) { return std::make_unique<Ssp>(std::move(site)); }

} // namespace everycycle::sim::nxp
