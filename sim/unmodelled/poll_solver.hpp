#pragma once

#include "unmodelled/rehearsal.hpp"
#include "unmodelled/wait.hpp"

namespace everycycle::sim {

/// A change to a register that ends a wait.
struct Remedy {
    /// The bits of `mask` become those of `bits`; then a counter moves by `delta`.
    std::uint32_t mask = 0;
    std::uint32_t bits = 0;
    std::uint32_t delta = 0;
    /// The instructions from the read until the loop has been left.
    std::vector<Address> way_out;
    /// All that follows is an endless loop: the program's end, or its error handler.
    bool dead_end = false;

    [[nodiscard]] std::uint32_t applied_to(const Wait& wait) const {
        return (((wait.value & ~mask) | bits) + delta) & mask_of(wait.width);
    }
    /// True if it ends this wait as it did the one that it was found for. Far quicker than `find_remedy`.
    [[nodiscard]] bool fits(const Wait& wait, const Rehearse& rehearse) const;
};

/// Empty if the read is not that of a wait, or if no value was found to end it. `spinning` says that the firmware has
/// been round a tight loop already: until then, this read may be a test for errors within another's wait.
std::optional<Remedy> find_remedy(const Wait& wait, bool spinning, const Rehearse& rehearse);

/// True if the read is in a loop that would take another path with another value.
bool steers_a_loop(const Wait& read, const Rehearse& rehearse);

/// For a register that firmware checks once, such as an oscillator's ready flag: if its value leads straight to an
/// error handler, the nearest one that does not.
std::optional<std::uint32_t> find_passing_value(const Wait& check, const Rehearse& rehearse);

} // namespace everycycle::sim
