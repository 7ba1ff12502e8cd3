#pragma once

#include "program/lookup.hpp"

namespace everycycle::analyzer {

/// Finds places of one build of a firmware in the next. Both programs must outlive it.
///
/// A place keeps its offset in a function that has kept its size. In one that has not, the function's ends stay its
/// ends, and any other place goes by its line, counted from the function's first.
class CarryOver {
public:
    CarryOver(const Program& before, const Program& after) : before_(&before), after_(&after), lookup_(before) {}

    /// Throws InputError, with the reason, if the code cannot be found again.
    [[nodiscard]] AddressRange range(AddressRange old) const;
    /// Those that can be found again.
    [[nodiscard]] std::vector<Address> addresses(std::span<const Address> old) const;

private:
    [[nodiscard]] Address place(Address old, Address AddressRange::*end) const;
    [[nodiscard]] const Function& successor(const Function& old) const;

    const Program* before_;
    const Program* after_;
    Lookup lookup_;
};

} // namespace everycycle::analyzer
