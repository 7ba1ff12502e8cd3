#include "peripherals/block.hpp"

#include "peripherals/chip.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

Block::Block(Site site, std::vector<Register> registers)
    : site_(std::move(site)), clock_(site_.chip.branch_clock(site_.name, site_.clock)),
      registers_(std::move(registers)), words_(std::ranges::max(registers_, {}, &Register::offset).offset / 4 + 1) {
    for (const Register& described : registers_) {
        words_[described.offset / 4] = {described.reset, described.writable, described.cleared_by_zero,
                                        described.cleared_by_one};
    }
}

AddressRange Block::range() const { return {site_.base, static_cast<Address>(site_.base + 4 * words_.size() - 1)}; }

std::string_view Block::register_name(Address offset) const {
    const auto found = std::ranges::find(registers_, offset & ~3U, &Register::offset);
    return found == registers_.end() ? std::string_view{} : found->name;
}

std::uint32_t Block::peek(Address offset, Width width) const {
    return value(offset & ~3U) >> (offset % 4 * 8) & mask_of(width);
}

std::uint32_t Block::read(Address offset, Width width) {
    const std::uint32_t result = peek(offset, width);
    on_read(offset & ~3U, width);
    return result;
}

void Block::write(Address offset, Width width, std::uint32_t value) {
    Word& word = words_[offset / 4];
    const std::uint32_t lanes = mask_of(width) << (offset % 4 * 8);
    const std::uint32_t bits = value << (offset % 4 * 8) & lanes;
    const std::uint32_t cleared =
        (word.writable & lanes) | (word.cleared_by_zero & lanes & ~bits) | (word.cleared_by_one & bits);
    const std::uint32_t before = std::exchange(word.value, (word.value & ~cleared) | (bits & word.writable));
    on_write({offset & ~3U, bits, before, word.value, width});
}

void Block::reset() {
    if (std::exchange(powered_, true) && site_.battery_backed) {
        return;
    }
    for (Word& word : words_) {
        word.value = 0;
    }
    for (const Register& described : registers_) {
        reg(described.offset) = described.reset;
    }
    on_reset();
}

void Block::put(Field field, std::uint32_t value) {
    const std::uint32_t mask = low_bits(field.high - field.low + 1) << field.low;
    reg(field.offset) = (reg(field.offset) & ~mask) | (value << field.low & mask);
}

Output Block::interrupt_output(std::size_t index) const {
    const auto& lines = site_.interrupts;
    return Output(lines.empty() ? nullptr : &chip().interrupt_line(lines[std::min(index, lines.size() - 1)]));
}

Net& Block::net(std::string_view signal) const { return chip().net(site_.name + "." + std::string(signal)); }

} // namespace everycycle::sim
