#include "gdb/packets.hpp"

#include "machine/error.hpp"

#include <charconv>
#include <fmt/format.h>
#include <numeric>

namespace everycycle::analyzer::gdb {
namespace {

std::optional<std::uint32_t> hex_value(std::string_view digits) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
    return error == std::errc{} && end == digits.data() + digits.size() ? std::optional{value} : std::nullopt;
}

std::uint32_t required_hex(std::string_view digits) {
    if (const auto value = hex_value(digits)) {
        return *value;
    }
    throw InputError("a packet has a malformed number");
}

} // namespace

std::string framed(std::string_view payload) {
    return fmt::format("${}#{:02x}", payload, std::accumulate(payload.begin(), payload.end(), 0U) % 256);
}

std::string to_hex(std::span<const std::uint8_t> bytes) { return fmt::format("{:02x}", fmt::join(bytes, "")); }

std::string to_hex(std::string_view text) {
    return to_hex({reinterpret_cast<const std::uint8_t*>(text.data()), text.size()});
}

std::vector<std::uint8_t> bytes_from_hex(std::string_view hex) {
    if (hex.size() % 2 != 0) {
        throw InputError("a packet has half a byte");
    }
    std::vector<std::uint8_t> bytes;
    for (; !hex.empty(); hex.remove_prefix(2)) {
        bytes.push_back(required_hex(hex.substr(0, 2)));
    }
    return bytes;
}

std::uint32_t take_number(std::string_view& text) {
    const std::string_view digits = text.substr(0, text.find_first_of(",:;="));
    text.remove_prefix(std::min(digits.size() + 1, text.size()));
    return required_hex(digits);
}

PacketReader::Found PacketReader::feed(char byte) {
    if (byte == '$') {
        *this = {};
        phase_ = Phase::Payload;
    } else if (phase_ == Phase::Between) {
        return byte == '-' ? Found::Repeat : byte == '+' || byte == interrupt_byte ? Found::Nothing : Found::Noise;
    } else if (phase_ == Phase::Checksum) {
        checksum_ += byte;
        if (checksum_.size() == 2) {
            phase_ = Phase::Between;
            return hex_value(checksum_) == sum_ && payload_.size() <= longest_packet ? Found::Packet : Found::Corrupt;
        }
    } else if (byte == '#') {
        phase_ = Phase::Checksum;
    } else {
        sum_ += byte;
        const bool escapes = phase_ == Phase::Payload && byte == '}';
        if (!escapes && payload_.size() <= longest_packet) {
            payload_ += static_cast<char>(phase_ == Phase::Escaped ? byte ^ 0x20 : byte);
        }
        phase_ = escapes ? Phase::Escaped : Phase::Payload;
    }
    return Found::Nothing;
}

} // namespace everycycle::analyzer::gdb
