#include "load/samples.hpp"

#include "machine/error.hpp"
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

/// A comma is the last choice, since it may be a decimal one.
char separator_of(std::string_view text) {
    constexpr std::string_view candidates = "\t;";
    constexpr int lines_judged = 200;
    std::array<int, 2> lines_with{};
    int lines = 0;
    while (!text.empty() && lines < lines_judged) {
        const std::string_view line = take_line(text);
        lines += trimmed(line).empty() ? 0 : 1;
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            lines_with[index] += trimmed(line).find(candidates[index]) != std::string_view::npos ? 1 : 0;
        }
    }
    const auto* commonest = std::ranges::max_element(lines_with);
    return *commonest * 2 > lines ? candidates[commonest - lines_with.data()] : ',';
}

/// Goes through the rows that hold anything.
class CsvRows {
public:
    CsvRows(std::string_view text, const std::string& file)
        : rest_(without_byte_order_mark(text)), file_(file), separator_(separator_of(rest_)) {}

    /// The file has one column, so a comma in the rows to come is part of a number.
    void stop_separating() { separator_ = '\n'; }

    bool next() {
        cells.clear();
        while (cells.empty() && !rest_.empty()) {
            line_ = next_line_;
            read_row();
            while (!cells.empty() && cells.back().empty()) {
                cells.pop_back();
            }
            // Without the blank it may be a spreadsheet's error, such as #N/A.
            if (!cells.empty() && cells.front().starts_with("# ")) {
                cells.clear();
            }
        }
        return !cells.empty();
    }

    [[noreturn]] void fail(std::string_view problem) const {
        throw InputError(printable(fmt::format("{}:{}: {}", file_, line_, problem)));
    }
    [[nodiscard]] char separator() const { return separator_; }

    /// Without quotes, or blanks around them.
    std::vector<std::string> cells;

private:
    void read_row() {
        std::string cell;
        bool quoted = false;
        const auto end_cell = [&] { cells.emplace_back(trimmed(std::exchange(cell, {}))); };
        while (!rest_.empty()) {
            const char character = rest_.front();
            rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
            const bool ends_line = character == '\n' || character == '\r';
            next_line_ += ends_line ? 1 : 0;
            if (character == '"' && quoted && rest_.starts_with('"')) {
                rest_.remove_prefix(1);
                cell += character;
            } else if (character == '"' && (quoted || trimmed(cell).empty())) {
                quoted = !quoted;
            } else if (ends_line && !quoted) {
                break;
            } else if (character == separator_ && !quoted) {
                end_cell();
            } else if (!cell.empty() || character != ' ') {
                cell += character;
            }
        }
        if (quoted) {
            fail("a quotation mark is never closed");
        }
        end_cell();
    }

    std::string_view rest_;
    const std::string& file_;
    char separator_;
    std::size_t line_ = 1;
    std::size_t next_line_ = 1;
};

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

struct Header {
    std::vector<std::string> headings;
    std::vector<std::string> units;

    /// The last word of the column's unit, or else of its heading: of "Time (ms)", "t/ms", "t_ms" or "timeMs".
    [[nodiscard]] std::string unit_of(std::size_t position) const {
        const auto& cells = position < units.size() && !units[position].empty() ? units : headings;
        std::string_view text = position < cells.size() ? std::string_view{cells[position]} : "";
        text = text.substr(0, text.find_last_not_of(")] ") + 1);
        text.remove_prefix(text.find_last_of("([_/ ") + 1);
        const auto starts_word = [](unsigned char before, unsigned char letter) {
            return std::islower(before) != 0 && std::isupper(letter) != 0;
        };
        const auto* const hump = std::ranges::adjacent_find(text, starts_word);
        // The capital of "mV" or "uSec" starts no word, but that of "tMs" does.
        return lower_case(hump == text.end() || (hump == text.begin() && *hump != 't')
                              ? text
                              : std::string_view{hump + 1, text.end()});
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

double picoseconds_in(std::string_view unit) {
    constexpr std::array<std::pair<std::string_view, double>, 9> prefixes{{{"nano", 1e3},
                                                                           {"n", 1e3},
                                                                           {"micro", 1e6},
                                                                           {"u", 1e6},
                                                                           {"µ", 1e6},
                                                                           {"μ", 1e6},
                                                                           {"\xB5", 1e6},
                                                                           {"milli", 1e9},
                                                                           {"m", 1e9}}};
    constexpr std::array<std::string_view, 5> seconds{"s", "sec", "secs", "second", "seconds"};
    for (const auto& [prefix, picoseconds] : prefixes) {
        if (unit.starts_with(prefix) && std::ranges::count(seconds, unit.substr(prefix.size())) != 0) {
            return picoseconds;
        }
    }
    const bool is_minute = unit == "min" || unit == "minutes";
    const bool is_hour = unit == "h" || unit == "hours";
    return (is_minute ? 60.0 : is_hour ? 3600.0 : 1.0) * std::pico::den;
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
    const double unit = picoseconds_in(time_position ? header.unit_of(*time_position) : "");
    // Without headings, or below a mere title, the first row says how many cells there are.
    const bool has_headings = headings.size() > position && (columns.values || headings.size() == rows.cells.size());
    const std::size_t width = has_headings ? headings.size() : rows.cells.size();

    NumberColumn values{position};
    NumberColumn times{time_position.value_or(0)};
    const double first_time = time_position ? times.read(rows) : 0;
    const std::string value_unit = header.unit_of(position);
    Samples samples{.in_millivolts = value_unit == "mv" || value_unit == "millivolts"};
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
