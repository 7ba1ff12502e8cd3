#include "load/samples.hpp"

#include "load/csv_rows.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr std::size_t most_samples = 2'000'000;

/// With a decimal point or a decimal comma.
std::optional<double> csv_number(std::string text) {
    std::ranges::replace(text, ',', '.');
    const char* const end = text.data() + text.size();
    double number = 0;
    const auto result = std::from_chars(text.data() + (text.starts_with('+') ? 1 : 0), end, number);
    return result.ec == std::errc{} && result.ptr == end && std::isfinite(number) ? std::optional{number}
                                                                                  : std::nullopt;
}

bool holds_only_numbers(const CsvRows& rows) {
    return std::ranges::all_of(rows.cells, [](const std::string& cell) { return cell.empty() || csv_number(cell); });
}

std::optional<std::size_t> position_of(const CsvColumn& column, const std::vector<std::string>& headings) {
    if (const auto* position = std::get_if<std::size_t>(&column)) {
        return *position - 1;
    }
    const auto found = std::ranges::find_if(
        headings, [&](const std::string& each) { return equal_ignoring_case(each, std::get<std::string>(column)); });
    return found != headings.end() ? std::optional<std::size_t>{found - headings.begin()} : std::nullopt;
}

/// Oscilloscopes write one under the headings. What a spreadsheet leaves of a failed formula is no unit.
bool holds_units(const CsvRows& rows) {
    const auto is_word = [](const std::string& cell) {
        const std::string word = lower_case(cell);
        return word.find_first_of("0123456789#") == std::string::npos && word != "nan" && !word.ends_with("inf");
    };
    return is_word(rows.cells.front()) && (rows.cells.size() == 1 || is_word(rows.cells[1]));
}

/// What may be a unit in "Time (ms)", "t/ms", "t_ms" or "timeMs", in lower case.
std::string last_word(std::string_view text) {
    text = text.substr(0, text.find_last_not_of(")] ") + 1);
    text.remove_prefix(text.find_last_of("([_/ ") + 1);
    const auto starts_word = [](unsigned char before, unsigned char letter) {
        return std::islower(before) != 0 && std::isupper(letter) != 0;
    };
    const auto* const hump = std::ranges::adjacent_find(text, starts_word);
    // The capital of "mV" or "uSec" starts no word, but that of "tMs" does.
    const bool is_one_word = hump == text.end() || (hump == text.begin() && *hump != 't');
    return lower_case(is_one_word ? text : std::string_view{hump + 1, text.end()});
}

struct Header {
    std::vector<std::string> headings;
    std::vector<std::string> units;

    /// What the row of units says of a column, and what its heading does.
    [[nodiscard]] std::array<std::string, 2> units_of(std::size_t position) const {
        return {last_word(position < units.size() ? units[position] : ""),
                last_word(position < headings.size() ? headings[position] : "")};
    }
};

/// Leaves `rows` at the first that holds samples.
Header read_header(CsvRows& rows, const std::string& heading) {
    std::vector<std::string> likely_headings;
    for (std::vector<std::string> before; rows.next(); before = rows.cells) {
        if (position_of(heading, rows.cells)) {
            Header header{rows.cells};
            if (header.headings.size() == 1 && rows.separator() == ',') {
                rows.stop_separating();
            }
            if (rows.next() && holds_units(rows)) {
                header.units = rows.cells;
                rows.next();
            }
            if (rows.cells.empty()) {
                rows.fail("the file holds no row of numbers");
            }
            return header;
        }
        if (likely_headings.empty() && holds_only_numbers(rows)) {
            likely_headings = before;
        }
    }
    const std::vector<std::string_view> names(likely_headings.begin(), likely_headings.end());
    rows.fail(fmt::format("the file ends without the heading '{}'{}", heading, did_you_mean(heading, names)));
}

/// The same where no heading is known.
Header read_header(CsvRows& rows) {
    for (std::vector<std::string> before; rows.next(); before = rows.cells) {
        if (holds_only_numbers(rows)) {
            return {before};
        }
        if (std::isdigit(static_cast<unsigned char>(rows.cells.front()[0])) != 0) {
            rows.fail("this row is neither all numbers nor headings; if it is right, give 'column' as a heading");
        }
    }
    rows.fail("the file holds no row of numbers");
}

Header read_header(CsvRows& rows, const SampleColumns& columns) {
    for (const auto& column : {columns.values, columns.times}) {
        if (const auto* heading = column ? std::get_if<std::string>(&*column) : nullptr) {
            return read_header(rows, *heading);
        }
    }
    return read_header(rows);
}

std::optional<Picoseconds> time_unit(std::string_view word) {
    using namespace std::chrono_literals;
    using Prefix = std::pair<std::string_view, Picoseconds>;
    // The three ways to write "µ" are those of Latin-1, of Unicode's Latin and of its Greek.
    constexpr std::array prefixes{Prefix{"", 1s},       Prefix{"m", 1ms},    Prefix{"milli", 1ms}, Prefix{"u", 1us},
                                  Prefix{"micro", 1us}, Prefix{"\xB5", 1us}, Prefix{"µ", 1us},     Prefix{"μ", 1us},
                                  Prefix{"n", 1ns},     Prefix{"nano", 1ns}};
    constexpr std::array<std::string_view, 5> seconds{"s", "sec", "secs", "second", "seconds"};
    for (const auto& [prefix, unit] : prefixes) {
        if (word.starts_with(prefix) && std::ranges::count(seconds, word.substr(prefix.size())) != 0) {
            return unit;
        }
    }
    if (word == "min" || word == "minutes") {
        return 1min;
    }
    return word == "h" || word == "hours" ? std::optional<Picoseconds>{1h} : std::nullopt;
}

/// Reads one column, and sees to it that its commas are decimal ones.
class NumberColumn {
public:
    explicit NumberColumn(std::size_t position) : position_(position) {}

    double read(const CsvRows& rows) {
        if (position_ >= rows.cells.size() || rows.cells[position_].empty()) {
            rows.fail(fmt::format("column {} is empty", position_ + 1));
        }
        const std::string& cell = rows.cells[position_];
        const std::optional<double> number = csv_number(cell);
        if (!number) {
            rows.fail(fmt::format("'{}' in column {} is not a plain number", cell.substr(0, 40), position_ + 1));
        }
        const std::size_t comma = cell.find(',');
        has_point_ = has_point_ || cell.find('.') != std::string::npos;
        if (comma != std::string::npos) {
            const bool may_group = cell.size() == comma + 4 && std::abs(*number) >= 1 && rows.separator() != ';';
            is_decimal_ = is_decimal_ || !may_group;
            if (!first_comma_) {
                first_comma_.emplace(rows);
            }
        }
        return *number;
    }

    void finish() const {
        if (first_comma_ && (has_point_ || !is_decimal_)) {
            first_comma_->fail(fmt::format("the comma in '{}' may be a decimal one or group thousands; save the "
                                           "numbers with a decimal point and no groups",
                                           first_comma_->cells[position_]));
        }
    }

private:
    std::size_t position_;
    bool has_point_ = false;
    bool is_decimal_ = false;
    std::optional<CsvRows> first_comma_;
};

std::size_t place_column(const CsvRows& rows, const CsvColumn& column, const std::vector<std::string>& headings) {
    const std::optional<std::size_t> position = position_of(column, headings);
    if (!position) {
        rows.fail(fmt::format("no column above has the heading '{}'", std::get<std::string>(column)));
    }
    return *position;
}

std::size_t only_column(const CsvRows& rows, std::optional<std::size_t> times) {
    if (rows.cells.size() != (times ? 2 : 1)) {
        rows.fail(
            fmt::format("there are {} columns; choose one with 'column', by its heading or number", rows.cells.size()));
    }
    return times == 0 ? 1 : 0;
}

} // namespace

Samples read_samples(std::string_view text, const std::string& file, const SampleColumns& columns) {
    CsvRows rows{text, file};
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        rows.fail("the file is in UTF-16; save it as UTF-8");
    }
    const Header header = read_header(rows, columns);
    const std::vector<std::string>& headings = header.headings;
    const std::optional<std::size_t> time_position =
        columns.times ? std::optional{place_column(rows, *columns.times, headings)} : std::nullopt;
    const std::size_t position =
        columns.values ? place_column(rows, *columns.values, headings) : only_column(rows, time_position);
    const auto [below, above] = header.units_of(time_position.value_or(0));
    const auto unit =
        static_cast<double>(time_unit(below).value_or(time_unit(above).value_or(std::chrono::seconds{1})).count());
    // Without headings, or below a mere title, the first row says how many cells there are.
    const bool has_headings = headings.size() > position && (columns.values || headings.size() == rows.cells.size());
    const std::size_t width = has_headings ? headings.size() : rows.cells.size();

    NumberColumn values{position};
    NumberColumn times{time_position.value_or(0)};
    const double first_time = time_position ? times.read(rows) : 0;
    const auto is_millivolts = [](const std::string& word) { return word == "mv" || word == "millivolts"; };
    Samples samples{.in_millivolts = std::ranges::any_of(header.units_of(position), is_millivolts)};
    do {
        if (rows.cells.size() > width && rows.separator() == ',') {
            rows.fail(fmt::format("this row has {} cells, and those above have {}; a file with decimal commas needs "
                                  "semicolons between its cells, or else one column whose heading is given as 'column'",
                                  rows.cells.size(), width));
        }
        if (samples.values.size() == most_samples) {
            rows.fail(fmt::format("there are more than {} samples", most_samples));
        }
        samples.values.push_back(values.read(rows));
        if (time_position) {
            const double since = std::round((times.read(rows) - first_time) * unit);
            if (!(since < 9e18) ||
                since < static_cast<double>(samples.times.empty() ? 0 : samples.times.back().count())) {
                rows.fail(since >= 9e18 ? "the time lies more than 2,500 hours on" : "the time goes back");
            }
            samples.times.emplace_back(static_cast<std::int64_t>(since));
        }
    } while (rows.next());
    values.finish();
    times.finish();
    return samples;
}

} // namespace everycycle::analyzer
