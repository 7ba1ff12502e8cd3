#pragma once

#include "machine/costs.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace everycycle::analyzer {

inline constexpr std::string_view unspecified_name = "<unspecified>";
inline constexpr std::string_view idle_name = "<idle>";

/// One way to measure a row. Open passes count in the total only.
struct Figures {
    Cycles total = 0;
    /// The total at the clock in force at each moment.
    Seconds time{0};
    /// Finished passes. While there is none, the three figures after it mean nothing.
    std::uint64_t passes = 0;
    Cycles min = 0;
    Cycles max = 0;
    Cycles finished_total = 0;

    [[nodiscard]] double average() const { return static_cast<double>(finished_total) / static_cast<double>(passes); }
    bool operator==(const Figures&) const = default;
};

enum class RowKind : std::uint8_t { Code, Unspecified, Idle };

/// A function, a module or a range.
struct Row {
    RowKind kind = RowKind::Code;
    std::string name;
    /// A function's module.
    std::string module;
    /// A function's entry and last address, or a range's ends.
    AddressRange addresses;
    std::uint64_t calls = 0;
    Figures self;
    Figures inclusive;
    Figures elapsed;
    /// Adds up to `self.total` in every row but `<idle>`.
    ByCause<Cycles> causes;

    bool operator==(const Row&) const = default;
};

/// Where the cycles went since the figures were last reset. In each list of rows, self adds up to `cycles`.
struct Profile {
    Cycles cycles = 0;
    std::uint64_t instructions = 0;
    Seconds seconds{0};
    /// Those of the program in its order, called or not, then `<unspecified>` and `<idle>`. Likewise the others.
    std::vector<Row> functions;
    std::vector<Row> modules;
    std::vector<Row> ranges;
    std::vector<InstructionCost> instruction_costs;

    bool operator==(const Profile&) const = default;
};

} // namespace everycycle::analyzer
