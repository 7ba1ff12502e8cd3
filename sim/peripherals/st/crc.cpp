#include "peripherals/st/blocks.hpp"

namespace everycycle::sim::st {
namespace {

class Crc final : public Block {
public:
    Crc(Site site, bool programmable)
        : Block(std::move(site), {{DR, "DR", ~0U, 0},
                                  {0x04, "IDR"},
                                  {CR, "CR", 0, programmable ? 0xF8U : 0},
                                  {INIT, "INIT", ~0U, programmable ? ~0U : 0},
                                  {POL, "POL", 0x04C11DB7, programmable ? ~0U : 0}}),
          programmable_(programmable) {}

private:
    enum : Address { DR = 0x00, CR = 0x08, INIT = 0x10, POL = 0x14 };
    enum : std::uint32_t { RESET = bit(0), REV_OUT = bit(7) };

    [[nodiscard]] unsigned size() const { return std::array{32U, 16U, 8U, 7U}[bits_of(reg(CR), 4, 3)]; }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        if (offset != DR || !has(CR, REV_OUT)) {
            return reg(offset);
        }
        std::uint32_t reversed = 0;
        for (unsigned position = 0; position < size(); ++position) {
            reversed = reversed << 1U | (reg(DR) >> position & 1U);
        }
        return reversed;
    }

    void on_write(const Write& write) override {
        if (write.offset == DR) {
            feed(write.bits, programmable_ ? 8 * static_cast<unsigned>(write.width) : 32);
        } else if (write.offset == INIT || (write.offset == CR && write.sets(RESET))) {
            reg(DR) = reg(INIT) & low_bits(size());
        }
    }

    void feed(std::uint32_t data, unsigned bits) {
        // REV_IN mirrors the bits within each byte, halfword or word.
        const unsigned mirror = std::min(std::array{1U, 8U, 16U, 32U}[bits_of(reg(CR), 6, 5)], bits) - 1;
        std::uint32_t crc = reg(DR);
        for (unsigned position = bits; position-- > 0;) {
            const bool carry = ((crc >> (size() - 1) ^ data >> (position ^ mirror)) & 1U) != 0;
            crc = crc << 1U ^ (carry ? reg(POL) : 0);
        }
        reg(DR) = crc & low_bits(size());
    }

    bool programmable_;
};

} // namespace

Made make_crc(Site site, bool programmable) { return std::make_unique<Crc>(std::move(site), programmable); }

} // namespace everycycle::sim::st
