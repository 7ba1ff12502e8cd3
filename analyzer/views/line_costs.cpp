#include "views/line_costs.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// A row of the line table, with the costs of its instructions.
struct CostedRow {
    const LineRow* row = nullptr;
    std::span<const InstructionCost> costs;
    /// The file, then the line.
    std::uint64_t order = 0;
};

/// Rows and costs are both in address order, so one pass pairs them.
std::vector<CostedRow> costed_rows(const Program& program, const Profile& profile, std::optional<std::uint32_t> file) {
    std::vector<CostedRow> rows;
    auto next = profile.instruction_costs.begin();
    const auto end = profile.instruction_costs.end();
    for (const LineRow& row : program.lines) {
        if (!file || row.source.file == *file) {
            const auto first =
                std::find_if(next, end, [&row](const auto& cost) { return cost.address >= row.range.first; });
            next = std::find_if(first, end, [&row](const auto& cost) { return cost.address > row.range.last; });
            rows.push_back({&row, {first, next}, std::uint64_t{row.source.file} << 32 | row.source.line});
        }
    }
    return rows;
}

} // namespace

std::vector<LineCost> line_costs(const Program& program, const Profile& profile, std::optional<std::uint32_t> file) {
    std::vector<CostedRow> rows = costed_rows(program, profile, file);
    std::ranges::stable_sort(rows, [](const CostedRow& a, const CostedRow& b) { return a.order < b.order; });
    std::vector<LineCost> lines;
    lines.reserve(rows.size());
    for (const CostedRow& each : rows) {
        if (lines.empty() || lines.back().source != each.row->source) {
            lines.push_back({each.row->source, each.row->range.first});
        }
        for (const InstructionCost& cost : each.costs) {
            lines.back().executions = std::max(lines.back().executions, cost.executions);
            lines.back().cycles.add(cost.cycles);
        }
    }
    return lines;
}

std::vector<Coverage> coverage_by_file(std::span<const LineCost> lines) {
    std::vector<Coverage> files;
    for (const LineCost& line : lines) {
        if (files.empty() || files.back().file != line.source.file) {
            files.push_back({.file = line.source.file});
        }
        ++files.back().lines;
        files.back().lines_run += line.executions > 0 ? 1 : 0;
    }
    return files;
}

std::optional<AddressRange> span_of_lines(const Program& program, const Function& function, SourceLine first,
                                          std::uint32_t last) {
    std::optional<AddressRange> span;
    for (const LineRow& row : program.lines) {
        const bool chosen = row.source.file == first.file && first.line <= row.source.line && row.source.line <= last;
        if (chosen &&
            std::ranges::any_of(function.extents, [&row](AddressRange in) { return in.overlaps(row.range); })) {
            span = {span ? span->first : row.range.first, row.range.last};
        }
    }
    return span;
}

} // namespace everycycle::analyzer
