#pragma once

#include "machine/units.hpp"

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace everycycle::analyzer {

/// Its heading, or its position from 1.
using CsvColumn = std::variant<std::string, std::size_t>;

struct SampleColumns {
    /// Empty: the only one, besides that of the times.
    std::optional<CsvColumn> values;
    /// In seconds, unless the heading or a row below it ends in another unit: "time (ms)".
    std::optional<CsvColumn> times;
};

struct Samples {
    std::vector<double> values;
    /// Since the first row. Empty without a column of times.
    std::vector<Picoseconds> times;
    /// The heading or the row of units says so.
    bool in_millivolts = false;
};

/// Reads a CSV file as spreadsheets and instruments write them: with commas, semicolons or tabs, decimal commas, and
/// other rows above the numbers. Throws InputError with `file` and the line.
Samples read_samples(std::string_view text, const std::string& file, const SampleColumns& columns);

} // namespace everycycle::analyzer
