#include "peripherals/register_list.hpp"
#include "peripherals/rp2040/models.hpp"

#include <array>

namespace everycycle::sim::rp2040 {
namespace {

constexpr unsigned pin_count = 30;

class Sio final : public Block {
public:
    explicit Sio(Site site)
        : Block(std::move(site), RegisterList{{0x00, "CPUID", 0, 0},
                                              {In, "GPIO_IN", 0, 0},
                                              {0x08, "GPIO_HI_IN", flash_deselected, 0},
                                              {Out, "GPIO_OUT"},
                                              {Enable, "GPIO_OE"},
                                              {0x50, "FIFO_ST", 2, 0},
                                              {FifoWrite, "FIFO_WR"},
                                              {Locks, "SPINLOCK_ST", 0, 0},
                                              {Dividend, "DIV_UDIVIDEND"},
                                              {Divisor, "DIV_UDIVISOR"},
                                              {Dividend + 8, "DIV_SDIVIDEND"},
                                              {Divisor + 8, "DIV_SDIVISOR"},
                                              {Quotient, "DIV_QUOTIENT"},
                                              {Remainder, "DIV_REMAINDER"},
                                              {DividerStatus, "DIV_CSR", 1, 0}}
                                     .array(32, {Lock, "SPINLOCK{}"})
                                     .take()),
          pins_(chip().terminals().ports["GPIO"]) {}

    void pull_up(std::uint32_t pins, bool up) {
        pulled_up_ = up ? pulled_up_ | pins : pulled_up_ & ~pins;
        drive();
    }

private:
    enum : Address {
        In = 0x04,
        Out = 0x10,
        Enable = 0x20,
        FifoWrite = 0x54,
        Locks = 0x5C,
        Dividend = 0x60,
        Divisor = 0x64,
        Quotient = 0x70,
        Remainder = 0x74,
        DividerStatus = 0x78,
        Interpolators = 0x80,
        Lock = 0x100
    };
    static constexpr std::uint32_t flash_deselected = bit(1);
    static constexpr std::uint32_t dirty = bit(1);

    static std::uint32_t lock_at(Address offset) { return bit((offset - Lock) / 4); }

    [[nodiscard]] bool steady(Address offset) const override { return offset != Quotient && offset < Lock; }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == In ? pins_.levels() : offset >= Lock ? lock_at(offset) & ~reg(Locks) : reg(offset);
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == Quotient) {
            set_bits(DividerStatus, dirty, false);
        } else if (offset >= Lock) {
            set_bits(Locks, lock_at(offset), true);
        }
    }

    void on_reset() override { pull_up(~0U, false); }

    void on_write(const Write& write) override {
        if (write.offset >= Lock) {
            set_bits(Locks, lock_at(write.offset), false);
        } else if (write.offset >= Interpolators || write.offset == FifoWrite) {
            chip().machine().stop({.reason = StopReason::Stalled,
                                   .address = chip().machine().core().pc(),
                                   .message = write.offset == FifoWrite
                                                  ? "the firmware talks to the second core, which is not simulated"
                                                  : "the firmware uses an interpolator, which is not modelled"});
        } else if (write.offset >= Dividend) {
            set_bits(DividerStatus, dirty, true);
            if (write.offset < Quotient) {
                reg(write.offset ^ 8) = write.after;
                divide(write.offset >= Dividend + 8);
            }
        } else if (write.offset >= Out && write.offset < Enable + 0x10) {
            // Each is followed by words that set, clear and flip its bits.
            std::uint32_t& bits = reg(write.offset & ~0xFU);
            bits = std::array{write.after, bits | write.bits, bits & ~write.bits,
                              bits ^ write.bits}[write.offset % 16 / 4];
            drive();
        }
    }

    /// Firmware waits out the eight cycles itself, so the result may be there at once.
    void divide(bool is_signed) {
        const auto operand = [&](Address offset) {
            return is_signed ? std::int64_t{static_cast<std::int32_t>(reg(offset))} : std::int64_t{reg(offset)};
        };
        const std::int64_t dividend = operand(Dividend);
        const std::int64_t divisor = operand(Divisor);
        reg(Quotient) = static_cast<std::uint32_t>(divisor != 0 ? dividend / divisor : dividend < 0 ? 1 : -1);
        reg(Remainder) = static_cast<std::uint32_t>(divisor != 0 ? dividend % divisor : dividend);
    }

    void drive() { pins_.set_outputs({reg(Enable) & low_bits(pin_count), reg(Out)}, pulled_up_); }

    PinPort& pins_;
    std::uint32_t pulled_up_ = 0;
};

class Pads final : public Block {
public:
    explicit Pads(Site site)
        : Block(std::move(site), RegisterList{{0, "VOLTAGE_SELECT"}}.array(pin_count, {4, "GPIO{}", 0x56}).take()) {}

private:
    void on_write(const Write& write) override {
        if (auto* sio = dynamic_cast<Sio*>(chip().find_block("SIO")); sio != nullptr && write.offset != 0) {
            sio->pull_up(bit(write.offset / 4 - 1), has(write.offset, bit(3)));
        }
    }
};

} // namespace

std::unique_ptr<Block> make_sio(Site site) { return std::make_unique<Sio>(std::move(site)); }
std::unique_ptr<Block> make_pads(Site site) { return std::make_unique<Pads>(std::move(site)); }

} // namespace everycycle::sim::rp2040
