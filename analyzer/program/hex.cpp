#include "program/hex.hpp"

#include "machine/error.hpp"
#include "program/builder.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <charconv>
#include <numeric>

namespace everycycle::analyzer {
namespace {

enum class HexType : std::uint8_t { Data, End, SegmentBase, SegmentStart, LinearBase, LinearStart };

/// The lines of a HEX file that should be records.
class HexLines {
public:
    explicit HexLines(std::string_view content) : rest_{without_byte_order_mark(content)} {
        // DOS tools end a text with Ctrl-Z, and serial transfers pad it with zeros.
        rest_ = rest_.substr(0, rest_.find_last_not_of(std::string_view{"\x1A\0", 2}) + 1);
    }

    std::optional<std::string_view> next() {
        while (!rest_.empty()) {
            const std::string_view line = trimmed(take_line(rest_));
            ++number_;
            if (!line.empty() && !line.starts_with(';') && !line.starts_with('#') && !line.starts_with("//")) {
                return line;
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] InputError error(std::string_view cause) const {
        return InputError{fmt::format("line {}: {}", number_, cause)};
    }

private:
    std::string_view rest_;
    std::size_t number_ = 0;
};

struct HexRecord {
    HexType type;
    std::uint16_t offset;
    std::vector<std::uint8_t> data;
};

HexRecord parse_hex_record(std::string_view line, const HexLines& lines) {
    constexpr std::size_t header_bytes = 4;
    if (!line.starts_with(':')) {
        throw lines.error("an Intel HEX record starts with ':'");
    }
    std::vector<std::uint8_t> bytes((line.size() - 1) / 2);
    const char* digits = line.data() + 1;
    for (std::uint8_t& byte : bytes) {
        if (std::from_chars(digits, digits + 2, byte, 16).ptr != digits + 2) {
            throw lines.error(fmt::format("'{}' is not a hexadecimal byte", printable({digits, 2})));
        }
        digits += 2;
    }
    const std::size_t expected_digits = 2 * (header_bytes + (bytes.empty() ? 0 : bytes[0]) + 1);
    if (line.size() - 1 != expected_digits) {
        throw lines.error(fmt::format("the record is {}: it has {} digits, and its length field calls for {}",
                                      line.size() - 1 < expected_digits ? "truncated" : "too long", line.size() - 1,
                                      expected_digits));
    }
    if (const auto sum = static_cast<std::uint8_t>(std::accumulate(bytes.begin(), bytes.end(), 0U)); sum != 0) {
        throw lines.error(fmt::format("the checksum is {:02X} and should be {:02X}", bytes.back(),
                                      static_cast<std::uint8_t>(bytes.back() - sum)));
    }
    return {HexType{bytes[3]},
            static_cast<std::uint16_t>(bytes[1] << 8 | bytes[2]),
            {bytes.begin() + header_bytes, bytes.end() - 1}};
}

} // namespace

bool is_intel_hex(std::string_view content) {
    const auto line = HexLines{content}.next();
    return line && line->starts_with(':') &&
           line->substr(0, 9).find_first_not_of(":0123456789ABCDEFabcdef") == std::string_view::npos;
}

std::vector<Segment> read_intel_hex(std::string_view content) {
    std::vector<Segment> segments;
    Address base = 0;
    bool ended = false;
    HexLines lines{content};
    while (const auto line = lines.next()) {
        HexRecord record = parse_hex_record(*line, lines);
        ended = record.type == HexType::End;
        switch (record.type) {
        case HexType::Data: segments.push_back({base + record.offset, std::move(record.data)}); break;
        // More may follow: people join a bootloader and an application with `cat`.
        case HexType::End: base = 0; break;
        case HexType::SegmentBase:
        case HexType::LinearBase:
            if (record.data.size() != 2) {
                throw lines.error("an address record holds two bytes");
            }
            base = Address(record.data[0] << 8 | record.data[1]) << (record.type == HexType::LinearBase ? 16 : 4);
            break;
        // A chip starts from its reset vector, whatever these say.
        case HexType::SegmentStart:
        case HexType::LinearStart: break;
        default: throw lines.error(fmt::format("there is no record type {:02X}", static_cast<unsigned>(record.type)));
        }
    }
    if (!ended) {
        throw lines.error("the file is truncated: it has no end-of-file record (:00000001FF)");
    }
    return join_segments(std::move(segments));
}

} // namespace everycycle::analyzer
