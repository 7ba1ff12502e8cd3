#pragma once

#include "measurement.hpp"

#include "machine/spec.hpp"

#include <optional>

namespace everycycle::accuracy {

/// One word of a dump, as the chip and the simulator left it.
struct Reading {
    std::string array;
    std::size_t index = 0;
    std::uint32_t measured = 0;
    std::uint32_t simulated = 0;

    [[nodiscard]] bool agrees() const { return measured == simulated; }
    /// The share by which the simulator is over.
    [[nodiscard]] double error() const { return static_cast<double>(simulated) / measured - 1; }
};

struct Comparison {
    /// Why the run did not reach its exit. There are then no readings.
    std::optional<std::string> failure;
    /// Results, flags and memory that the instructions left.
    std::vector<Reading> effects;
    /// Cycle counts of short sequences.
    std::vector<Reading> sequences;
    /// The cycle count of a whole program.
    std::optional<Reading> program;
};

/// Runs the image on the chip's model.
Comparison compare(const sim::MachineSpec& chip, const Measurement& measurement);

} // namespace everycycle::accuracy
