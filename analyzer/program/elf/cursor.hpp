#pragma once

#include "machine/error.hpp"

#include <cstdint>
#include <string>
#include <string_view>

namespace everycycle::analyzer::elf {

/// Reads the little-endian fields of a section one after another. Throws InputError at its end.
class Cursor {
public:
    /// `what` names the section in that error.
    Cursor(std::string_view bytes, const char* what) : bytes_{bytes}, what_{what} {}

    [[nodiscard]] bool empty() const { return bytes_.empty(); }

    Cursor take(std::uint64_t count) {
        if (count > bytes_.size()) {
            throw damage();
        }
        const Cursor taken{bytes_.substr(0, count), what_};
        bytes_.remove_prefix(count);
        return taken;
    }

    std::uint8_t byte() { return static_cast<std::uint8_t>(take(1).bytes_.front()); }

    std::uint32_t fixed(unsigned size) {
        std::uint32_t value = 0;
        for (unsigned index = 0; index < size; ++index) {
            value |= std::uint32_t{byte()} << 8 * index;
        }
        return value;
    }

    /// LEB128, modulo 2^32, which is how its signed form is added to an unsigned number.
    std::uint32_t varying(bool is_signed = false) {
        std::uint32_t value = 0;
        for (std::uint64_t shift = 0;;) {
            const std::uint8_t part = byte();
            value |= shift < 32 ? (part & 0x7FU) << shift : 0;
            shift += 7;
            if (part < 0x80) {
                return is_signed && (part & 0x40) != 0 && shift < 32 ? value | ~0U << shift : value;
            }
        }
    }

    std::string_view text() {
        const std::string_view taken = take(bytes_.find('\0')).bytes_;
        byte();
        return taken;
    }

    [[nodiscard]] InputError damage() const { return InputError{std::string{what_} + " is corrupt"}; }

private:
    std::string_view bytes_;
    const char* what_;
};

} // namespace everycycle::analyzer::elf
