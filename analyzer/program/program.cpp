#include "program/program.hpp"

#include "program/overlaps.hpp"

#include <algorithm>

namespace everycycle::analyzer {

std::optional<SourceLine> Program::line_at(Address address) const {
    const LineRow* row = item_at(lines, address);
    return row != nullptr ? std::optional{row->source} : std::nullopt;
}

std::span<const std::uint8_t> Program::bytes_at(Address address) const {
    const auto segment = std::ranges::upper_bound(segments, address, {}, &Segment::end);
    if (segment == segments.end() || address < segment->address) {
        return {};
    }
    return std::span{segment->bytes}.subspan(address - segment->address);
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
