#pragma once

#include "machine/spec.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

/// The flash array with its prefetcher. It reads one line at a time, in one cycle more than its wait states.
/// Times count down from now, so that equal futures are equal values.
struct FlashArray {
    /// Until the reads that were asked for are done.
    unsigned busy = 0;
    /// The prefetcher holds the line after the last one fetched, or will once the array is free.
    bool ahead = false;

    constexpr void elapse(Cycles cycles) { busy -= static_cast<unsigned>(std::min<Cycles>(busy, cycles)); }

    /// Returns the wait for a line of code; `follows` if it is the one after the last.
    constexpr unsigned fetch(const FlashSpec& flash, bool follows) {
        const unsigned wait = follows && ahead ? std::max(busy, 1U) - 1 : read(flash);
        ahead = false;
        return wait;
    }

    /// Asks for the line after the one just fetched, if the prefetcher is on.
    constexpr void prefetch(const FlashSpec& flash) {
        if (flash.prefetch) {
            busy += read_cycles(flash);
            ahead = true;
        }
    }

    /// Returns the wait for any line. A read under way ends first, but a prefetch that has not begun gives way.
    constexpr unsigned read(const FlashSpec& flash) {
        if (ahead && busy >= read_cycles(flash)) {
            ahead = false;
        } else {
            busy += read_cycles(flash);
        }
        return busy - 1;
    }

private:
    static constexpr unsigned read_cycles(const FlashSpec& flash) { return flash.wait_states + 1U; }
};

} // namespace everycycle::sim::cortex_m
