#include "program/program.hpp"

#include <algorithm>

namespace everycycle::analyzer {

std::optional<SourceLine> Program::line_at(Address address) const {
    const auto row = std::ranges::lower_bound(lines, address, {}, [](const LineRow& each) { return each.range.last; });
    return row != lines.end() && row->range.contains(address) ? std::optional{row->source} : std::nullopt;
}

} // namespace everycycle::analyzer
