#pragma once

#include "machine/bus.hpp"

namespace everycycle::sim::cortex_m {

/// The byte lanes of a word that a store changes.
struct WordWrite {
    /// Zero outside `mask`.
    std::uint32_t value = 0;
    std::uint32_t mask = 0;

    [[nodiscard]] std::uint32_t over(std::uint32_t old) const { return (old & ~mask) | value; }
    [[nodiscard]] bool sets(unsigned bit) const { return (value >> bit & 1U) != 0; }
};

/// A block of the private peripheral bus: 32-bit registers that take accesses of any width, and that reading
/// leaves as they are.
class WordDevice : public Device {
public:
    std::uint32_t read(Address offset, Width width) override { return peek(offset, width); }
    void write(Address offset, Width width, std::uint32_t value) override {
        write_word(offset & ~3U, {(value & mask_of(width)) << shift_of(offset), mask_of(width) << shift_of(offset)});
    }
    [[nodiscard]] std::uint32_t peek(Address offset, Width width) const final {
        return word(offset & ~3U) >> shift_of(offset) & mask_of(width);
    }
    [[nodiscard]] bool is_steady(Address /*offset*/) const override { return true; }

private:
    [[nodiscard]] virtual std::uint32_t word(Address offset) const = 0;
    virtual void write_word(Address offset, WordWrite write) = 0;

    static unsigned shift_of(Address offset) { return offset % 4 * 8; }
};

} // namespace everycycle::sim::cortex_m
