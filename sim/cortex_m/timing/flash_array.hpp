#pragma once

#include "machine/spec.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

/// The flash array with its prefetcher. It reads one line at a time, in one cycle more than its wait states.
/// Times count down from now, so that equal futures are equal values.
struct FlashArray {
    /// Until the array is free.
    std::uint16_t busy = 0;
    /// The prefetcher holds the line after the last one fetched, or will once the array is free.
    bool ahead = false;

    constexpr void elapse(Cycles cycles) { busy -= static_cast<std::uint16_t>(std::min<Cycles>(busy, cycles)); }

    /// Waits for a line of code; `follows` if it is the one after the last.
    constexpr unsigned fetch(const FlashSpec& flash, bool follows) {
        const unsigned wait = follows && ahead ? busy : busy + flash.wait_states;
        *this = {};
        return wait;
    }

    /// Starts on the next line, if the prefetcher is on.
    constexpr void prefetch(const FlashSpec& flash) {
        if (flash.prefetch) {
            *this = {.busy = static_cast<std::uint16_t>(flash.wait_states + 1), .ahead = true};
        }
    }

    /// Waits for a line of data, behind the read under way.
    constexpr unsigned read(const FlashSpec& flash) {
        const unsigned wait = busy + flash.wait_states;
        busy = 0;
        return wait;
    }

    bool operator==(const FlashArray&) const = default;
};

} // namespace everycycle::sim::cortex_m
