#pragma once

#include <chrono>
#include <compare>
#include <cstdint>
#include <limits>

namespace everycycle {

/// One flat space. Architectures with several spaces fold them into the upper bits.
using Address = std::uint32_t;

/// Core clocks; machine cycles on a classic 8051.
using Cycles = std::uint64_t;
inline constexpr Cycles never = std::numeric_limits<Cycles>::max();

using Seconds = std::chrono::duration<double>;
/// Whole numbers, so that a deadline falls on the same cycle on every host.
using Picoseconds = std::chrono::duration<std::int64_t, std::pico>;

struct Hertz {
    std::uint64_t value = 0;
    auto operator<=>(const Hertz&) const = default;
};

/// Both ends are included, so a range can reach the top of the address space.
struct AddressRange {
    Address first = 0;
    Address last = 0;

    [[nodiscard]] constexpr bool contains(Address address) const { return first <= address && address <= last; }
    [[nodiscard]] constexpr bool overlaps(AddressRange other) const {
        return first <= other.last && other.first <= last;
    }
    [[nodiscard]] constexpr std::uint64_t size() const { return std::uint64_t{last} - first + 1; }
    auto operator<=>(const AddressRange&) const = default;
};

} // namespace everycycle
