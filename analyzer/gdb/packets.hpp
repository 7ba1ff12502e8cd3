#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

/// The framing and the number formats of GDB's remote protocol.
namespace everycycle::analyzer::gdb {

inline constexpr std::size_t longest_packet = 0x4000;
inline constexpr char interrupt_byte = 0x03;

/// The payload must hold none of `$`, `#`, `}` and `*`.
std::string framed(std::string_view payload);

std::string to_hex(std::span<const std::uint8_t> bytes);
std::string to_hex(std::string_view text);
/// These throw InputError.
std::vector<std::uint8_t> bytes_from_hex(std::string_view hex);
/// Takes a hexadecimal number from the front of `text`, and the one separator after it, if any.
std::uint32_t take_number(std::string_view& text);

/// Cuts a stream of bytes into packets.
class PacketReader {
public:
    enum class Found : std::uint8_t {
        Nothing,
        Packet,
        /// Its checksum is wrong, or it is too long.
        Corrupt,
        /// The other side asks for the last packet again.
        Repeat,
        /// A byte between packets that the protocol has no use for.
        Noise,
    };
    Found feed(char byte);
    /// Of the packet just found, with its escapes undone.
    [[nodiscard]] const std::string& payload() const { return payload_; }

private:
    enum class Phase : std::uint8_t { Between, Payload, Escaped, Checksum };

    Phase phase_ = Phase::Between;
    std::string payload_;
    std::string checksum_;
    std::uint8_t sum_ = 0;
};

} // namespace everycycle::analyzer::gdb
