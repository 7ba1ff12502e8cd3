#include "program/program.hpp"

#include <algorithm>

namespace everycycle::analyzer {

std::optional<SourceLine> Program::line_at(Address address) const {
    const auto row = std::ranges::lower_bound(lines, address, {}, [](const LineRow& each) { return each.range.last; });
    return row != lines.end() && row->range.contains(address) ? std::optional{row->source} : std::nullopt;
}

std::span<const std::uint8_t> Program::bytes_at(Address address) const {
    for (const Segment& segment : segments) {
        if (address >= segment.address && address - segment.address < segment.bytes.size()) {
            return std::span{segment.bytes}.subspan(address - segment.address);
        }
    }
    return {};
}

std::optional<std::uint32_t> Program::word_at(Address address) const {
    const auto bytes = bytes_at(address);
    if (bytes.size() < 4) {
        return std::nullopt;
    }
    return bytes[0] | bytes[1] << 8 | bytes[2] << 16 | std::uint32_t{bytes[3]} << 24;
}

std::optional<std::uint32_t> Program::member_offset(std::string_view type, std::string_view member) const {
    const auto layout = std::ranges::find(structs, type, &StructLayout::name);
    if (layout == structs.end()) {
        return std::nullopt;
    }
    const auto found = std::ranges::find(layout->members, member, &StructLayout::Member::name);
    return found != layout->members.end() ? std::optional{found->offset} : std::nullopt;
}

} // namespace everycycle::analyzer
