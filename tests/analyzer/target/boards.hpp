#pragma once

#include "support/refusal.hpp"
#include "support/scratch.hpp"
#include "target/board.hpp"

#include <gmock/gmock.h>

#include <bit>

namespace everycycle::analyzer {

/// An image without names: a vector table, a loop, and `words` as its data.
inline Program bare_image(Address start, unsigned interrupts = 0, std::initializer_list<std::uint32_t> words = {}) {
    std::vector<std::uint32_t> all(16 + interrupts, start + 4 * (16 + interrupts) + 1);
    all.front() = 0x2000'0400;
    all.push_back(0xE7FE'E7FE);
    all.insert(all.end(), words);
    Segment segment{start};
    for (const std::uint32_t word : all) {
        const auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(word);
        segment.bytes.insert(segment.bytes.end(), bytes.begin(), bytes.end());
    }
    return {.path = "image", .segments = {segment}};
}

} // namespace everycycle::analyzer
