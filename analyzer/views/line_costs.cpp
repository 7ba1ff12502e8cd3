#include "views/line_costs.hpp"

#include "views/measure.hpp"

#include <map>

namespace everycycle::analyzer {

std::vector<LineCost> line_costs(const Program& program, const Profile& profile, std::optional<std::uint32_t> file) {
    std::map<std::pair<std::uint32_t, std::uint32_t>, LineCost> by_line;
    for (const auto& [range, source] : program.lines) {
        if (file && source.file != *file) {
            continue;
        }
        LineCost& line = by_line.try_emplace({source.file, source.line}, LineCost{source, range.first}).first->second;
        for (const InstructionCost& cost : costs_within(profile, range)) {
            line.executions = std::max(line.executions, cost.executions);
            line.cycles.add(cost.cycles);
        }
    }
    std::vector<LineCost> lines;
    lines.reserve(by_line.size());
    for (const auto& entry : by_line) {
        lines.push_back(entry.second);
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
