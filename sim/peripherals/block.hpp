#pragma once

#include "peripherals/clock_domain.hpp"
#include "peripherals/net.hpp"

namespace everycycle::sim {

class Chip;

constexpr std::uint32_t bit(unsigned position) { return 1U << position; }
/// The lowest `width` bits.
constexpr std::uint32_t low_bits(unsigned width) { return static_cast<std::uint32_t>((std::uint64_t{1} << width) - 1); }
/// The manuals' value[high:low].
constexpr std::uint32_t bits_of(std::uint32_t value, unsigned high, unsigned low) {
    return value >> low & low_bits(high - low + 1);
}

/// Where a target file puts a block.
struct Site {
    Chip& chip;
    std::string name;
    Address base = 0;
    /// The name of the clock that it runs on.
    std::string clock = "core";
    /// One line for each of the model's interrupt outputs; the last serves those that remain.
    std::vector<unsigned> interrupts;
    /// It runs from a battery: only a power-up resets it.
    bool battery_backed = false;
};

struct Register {
    Address offset = 0;
    std::string name;
    std::uint32_t reset = 0;
    /// The bits that keep what is written.
    std::uint32_t writable = 0xFFFFFFFF;
    /// Flags, which only the model sets.
    std::uint32_t cleared_by_zero = 0;
    std::uint32_t cleared_by_one = 0;
};

/// Some bits of a register, for models that a target file describes.
struct Field {
    Address offset = 0;
    unsigned high = 0;
    unsigned low = 0;
};

/// A peripheral: a bank of 32-bit registers that takes accesses of any width, with a clock and its wires. It reaches
/// as far as its last register; the words in between that it does not name read back what was written.
class Block : public Device {
public:
    Block(Site site, std::vector<Register> registers);

    [[nodiscard]] const Site& site() const { return site_; }
    [[nodiscard]] AddressRange range() const;
    /// Its own branch of the site's clock, which a clock controller may gate or feed from elsewhere.
    [[nodiscard]] ClockDomain& clock() const { return clock_; }
    /// Empty if it names none there.
    [[nodiscard]] std::string_view register_name(Address offset) const;
    /// What the firmware seems to wait for from outside, such as "input on USART1"; or empty.
    [[nodiscard]] virtual std::string awaited_input() const { return {}; }

    /// The request that paces a DMA channel which reads or writes the register there, if any.
    [[nodiscard]] virtual Net* dma_request(Address /*offset*/, bool /*writing*/) const { return nullptr; }

    std::uint32_t read(Address offset, Width width) final;
    void write(Address offset, Width width, std::uint32_t value) override;
    [[nodiscard]] std::uint32_t peek(Address offset, Width width) const final;
    [[nodiscard]] bool is_steady(Address offset) const final { return steady(offset & ~3U); }
    void reset() override;

protected:
    struct Write {
        /// Of the word.
        Address offset = 0;
        /// What was written, in its place in the word, and 0 in the other bytes.
        std::uint32_t bits = 0;
        std::uint32_t before = 0;
        std::uint32_t after = 0;
        Width width = Width::Word;

        [[nodiscard]] bool sets(std::uint32_t mask) const { return (bits & mask) != 0; }
        [[nodiscard]] bool raises(std::uint32_t mask) const { return (after & ~before & mask) != 0; }
        [[nodiscard]] bool lowers(std::uint32_t mask) const { return (before & ~after & mask) != 0; }
    };

    /// The hooks take the offset of a word. `value` is for registers that are worked out when they are read.
    [[nodiscard]] virtual std::uint32_t value(Address offset) const { return reg(offset); }
    /// False where a read has an effect, or the value moves without an event: see `Device::is_steady`.
    [[nodiscard]] virtual bool steady(Address /*offset*/) const { return true; }
    /// After the value has been taken.
    virtual void on_read(Address /*offset*/, Width /*width*/) {}
    /// After the register has taken its new value.
    virtual void on_write(const Write& /*write*/) {}
    /// After the registers have taken their reset values.
    virtual void on_reset() {}

    [[nodiscard]] std::uint32_t& reg(Address offset) { return words_[offset / 4].value; }
    [[nodiscard]] std::uint32_t reg(Address offset) const { return words_[offset / 4].value; }
    /// True if any of the bits is set.
    [[nodiscard]] bool has(Address offset, std::uint32_t mask) const { return (reg(offset) & mask) != 0; }
    void set_bits(Address offset, std::uint32_t mask, bool set) {
        reg(offset) = (reg(offset) & ~mask) | (set ? mask : 0);
    }
    [[nodiscard]] std::uint32_t get(Field field) const { return bits_of(reg(field.offset), field.high, field.low); }
    void put(Field field, std::uint32_t value);

    [[nodiscard]] Chip& chip() const { return site_.chip; }
    /// Leads nowhere if the site has no interrupt.
    [[nodiscard]] Output interrupt_output(std::size_t index = 0) const;
    /// The net "BLOCK.signal", by which target files wire it to other blocks.
    [[nodiscard]] Net& net(std::string_view signal) const;

private:
    struct Word {
        std::uint32_t value = 0;
        std::uint32_t writable = 0xFFFFFFFF;
        std::uint32_t cleared_by_zero = 0;
        std::uint32_t cleared_by_one = 0;
    };

    Site site_;
    ClockDomain& clock_;
    std::vector<Register> registers_;
    std::vector<Word> words_;
    bool powered_ = false;
};

/// Tells polling from a passing look. A register must not be steady until `is_polling`, so that the count does not
/// depend on how soon an engine skips the loop.
class PollCount {
public:
    void look() { looks_ += is_polling() ? 0 : 1; }
    void clear() { looks_ = 0; }
    [[nodiscard]] bool is_polling() const { return looks_ == 4; }

private:
    unsigned looks_ = 0;
};

} // namespace everycycle::sim
