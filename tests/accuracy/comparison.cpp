#include "comparison.hpp"

#include "cortex_m/core.hpp"
#include "machine/error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace everycycle::accuracy {

namespace {

/// More than any published program takes.
constexpr Cycles longest_run = 20'000'000'000;

bool holds_cycles(std::string_view array) { return array.ends_with("times") || array == "cyccnt"; }

/// The DWT's counters of stalls, folded instructions, sleep and exception overhead are not simulated.
bool holds_other_counter(std::string_view array) { return array.ends_with("cnt") || array.ends_with("cnts"); }

std::vector<Reading> readings_of(const Dump& dump, const sim::Core& core) {
    std::vector<std::uint8_t> simulated(dump.bytes.size());
    if (!core.peek(dump.address, simulated)) {
        throw InputError(fmt::format("the chip has no memory for {} at {:#010x}", dump.name, dump.address));
    }
    std::vector<Reading> readings;
    for (std::size_t offset = 0; offset < simulated.size(); offset += 4) {
        Reading& reading = readings.emplace_back(Reading{.array = dump.name, .index = offset / 4});
        const std::size_t size = std::min<std::size_t>(4, simulated.size() - offset);
        std::memcpy(&reading.measured, &dump.bytes[offset], size);
        std::memcpy(&reading.simulated, &simulated[offset], size);
    }
    return readings;
}

} // namespace

Comparison compare(const sim::MachineSpec& chip, const Measurement& measurement) {
    sim::Machine machine(chip, sim::cortex_m::make_core);
    if (!machine.bus().load(chip.memories.front().range.first, measurement.flash)) {
        throw InputError("the image does not fit the chip's flash");
    }
    machine.reset();
    machine.core().set_register("PC", measurement.start);
    machine.set_breakpoints({measurement.exit & ~1U});
    if (const Stop stop = machine.run(longest_run); stop.reason != StopReason::Breakpoint) {
        return {.failure = fmt::format("stopped at {:#010x}: {}", stop.address, stop.message)};
    }

    Comparison comparison;
    for (const Dump& dump : measurement.dumps) {
        std::vector<Reading> readings = readings_of(dump, machine.core());
        if (dump.name == "cyccnt" && readings.size() == 1) {
            comparison.program = readings.front();
        } else if (holds_cycles(dump.name)) {
            // An array may be longer than the list of sequences, and no sequence takes no time.
            std::ranges::copy_if(readings, std::back_inserter(comparison.sequences),
                                 [](const Reading& reading) { return reading.measured != 0 || !reading.agrees(); });
        } else if (!holds_other_counter(dump.name)) {
            std::ranges::copy(readings, std::back_inserter(comparison.effects));
        }
    }
    return comparison;
}

} // namespace everycycle::accuracy
