#include "machine/error.hpp"
#include "program/file.hpp"
#include "program/source_finder.hpp"
#include "program/text.hpp"
#include "report/cells.hpp"
#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

constexpr std::uintmax_t max_source_bytes = 64 << 20;
/// A gap of up to so many lines between two that are shown is filled in.
constexpr std::uint32_t widest_filled_gap = 3;

struct SourceText {
    std::vector<std::string> lines;
    /// Why the lines may be missing or wrong.
    std::string caveat;
};

SourceText read_source(const Program& program, std::uint32_t file, SourceFinder& finder) {
    const auto path = finder.find(program.files[file]);
    if (!path) {
        return {.caveat = "not found"};
    }
    SourceText source;
    try {
        const std::string content = read_input_file(*path, max_source_bytes).content;
        for (std::string_view rest = without_byte_order_mark(content); !rest.empty();) {
            std::string& line = source.lines.emplace_back();
            for (const char character : take_line(rest)) {
                line.append(character == '\t' ? 4 - line.size() % 4 : 1, character == '\t' ? ' ' : character);
            }
        }
    } catch (const InputError& error) {
        return {.caveat = error.what()};
    }
    std::error_code gone;
    const auto built = std::filesystem::last_write_time(program.path, gone);
    source.caveat = !gone && std::filesystem::last_write_time(*path, gone) > built ? "newer than the firmware" : "";
    return source;
}

/// `all` holds the lines of one file that have code, and `chosen` those of them to be shown.
Section annotated_file(const Run& run, std::span<const LineCost> all, std::span<const LineCost> chosen,
                       const SourceText& source, std::size_t widest_gap) {
    Section section{.title = run.program->files[chosen.front().source.file] +
                             (source.caveat.empty() ? "" : " (" + source.caveat + ")"),
                    .columns = {number_column("Cycles"), number_column("%", 2), number_column("Runs"),
                                number_column("Line"), text_column("Source")}};
    const auto add_line = [&](std::uint32_t number) {
        const auto cost =
            std::ranges::lower_bound(all, number, {}, [](const LineCost& line) { return line.source.line; });
        std::vector<Cell> cells(3);
        if (cost != all.end() && cost->source.line == number) {
            const Cycles cycles = cost->cycles.total();
            cells = {short_cell(cycles), cycles == 0 ? Cell{} : share_cell(cycles, run.profile.cycles),
                     short_cell(cost->executions)};
        }
        cells.insert(cells.end(), {{std::to_string(number), number},
                                   {number - 1 < source.lines.size() ? source.lines[number - 1] : ""}});
        section.rows.push_back(std::move(cells));
    };
    std::optional<std::uint32_t> previous;
    for (const LineCost& line : chosen) {
        const std::uint32_t number = line.source.line;
        if (previous && number - *previous > widest_gap + 1) {
            section.rows.push_back({{}, {}, {}, {"..."}, {}});
        } else if (previous) {
            for (std::uint32_t between = *previous + 1; between < number; ++between) {
                add_line(between);
            }
        }
        add_line(*(previous = number));
    }
    return section;
}

} // namespace

std::vector<LineCost> matching_lines(const Run& run, const ReportOptions& options) {
    const Lookup lookup(*run.program);
    std::vector<LineCost> lines = line_costs(*run.program, run.profile);
    std::erase_if(lines, [&](const LineCost& line) {
        return !options.matches(base_name(run.program->files[line.source.file])) &&
               !options.matches(owner_name(lookup, line.address));
    });
    return lines;
}

Document source_sections(const Run& run, const ReportOptions& options) {
    const std::vector<LineCost> all = matching_lines(run, options);
    std::vector<LineCost> chosen = all;
    std::string note;
    // A filter asks for whole functions or files.
    if (options.rows && options.filter.empty()) {
        std::erase_if(chosen, [](const LineCost& line) { return line.executions == 0; });
        std::ranges::stable_sort(chosen, std::greater{}, [](const LineCost& line) { return line.cycles.total(); });
        note = keep_first(chosen, options);
        std::ranges::sort(chosen, {},
                          [](const LineCost& line) { return std::pair(line.source.file, line.source.line); });
    }
    const auto file_of = [](const LineCost& line) { return line.source.file; };
    SourceFinder finder(run.program->path);
    Document document;
    for (auto next = chosen.begin(); next != chosen.end();) {
        const std::uint32_t file = file_of(*next);
        const auto shown = std::ranges::equal_range(chosen, file, {}, file_of);
        const auto coded = std::ranges::equal_range(all, file, {}, file_of);
        const SourceText source = read_source(*run.program, file, finder);
        const std::size_t widest_gap = options.rows && options.filter.empty() ? widest_filled_gap : source.lines.size();
        document.push_back(
            annotated_file(run, {coded.begin(), coded.end()}, {shown.begin(), shown.end()}, source, widest_gap));
        next = shown.end();
    }
    document.push_back({.note = note});
    return document;
}

Section coverage_section(const Run& run, const ReportOptions& options) {
    std::vector<Coverage> files = coverage_by_file(matching_lines(run, options));
    std::ranges::stable_sort(files, std::greater{}, [](const Coverage& file) { return file.lines - file.lines_run; });
    Section section{.title = "Coverage, by the most lines missed",
                    .columns = {text_column("File"), number_column("Lines"), number_column("Run"), number_column("%"),
                                bar_column(1)}};
    const auto add_row = [&](std::string_view name, const Coverage& file) {
        section.rows.push_back({{std::string(name)},
                                count_cell(file.lines),
                                count_cell(file.lines_run),
                                share_cell(file.lines_run, file.lines),
                                bar_cell(file.lines_run, file.lines)});
    };
    Coverage together;
    for (const Coverage& file : files) {
        together.lines += file.lines;
        together.lines_run += file.lines_run;
    }
    if (files.size() > 1) {
        add_row("(together)", together);
    }
    section.note = keep_first(files, options);
    for (const Coverage& file : files) {
        add_row(base_name(run.program->files[file.file]), file);
    }
    return section;
}

} // namespace everycycle::analyzer
