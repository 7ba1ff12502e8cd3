#pragma once

#include "machine/units.hpp"

#include <string>
#include <vector>

namespace everycycle::analyzer {

/// Something to do each time that an instruction at `addresses` is about to run.
struct Probe {
    enum class Kind : std::uint8_t {
        /// Begins a pass of a region, which any of `ends` ends.
        Span,
        /// The address is a function's entry. Each pass counts under the value that `expression` has at its entry, or
        /// just after its return.
        Entry,
        Return,
        RecordOn,
        RecordOff
    };

    Kind kind = Kind::Span;
    /// One for each copy of the code. A function's entry has just one.
    std::vector<Address> addresses;
    std::vector<Address> ends;
    /// The region's, the function's or the place's.
    std::string name;
    std::string expression;

    bool operator==(const Probe&) const = default;
};

/// Something that was done to the probes of a run, and that a replay does again.
struct ProbeChange {
    enum class Kind : std::uint8_t { Add, Kill, RecordOn, RecordOff };

    Cycles cycle = 0;
    Kind kind = Kind::Add;
    /// The one added.
    Probe probe;
    /// Of the one killed.
    std::uint32_t index = 0;

    bool operator==(const ProbeChange&) const = default;
};

} // namespace everycycle::analyzer
