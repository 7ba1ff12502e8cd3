#include "report/text.hpp"

#include <fmt/format.h>
#include <tao/pegtl/internal/peek_utf8.hpp>
#include <tao/pegtl/memory_input.hpp>

#include <algorithm>
#include <bit>
#include <utility>

namespace everycycle::analyzer {
namespace {

/// C0 and C1 controls drive a terminal, and the bidirectional ones reorder what stands beside them.
bool is_control(char32_t code) {
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
           (code >= 0x2066 && code <= 0x2069);
}

/// Moves the first character of `text` to `out`.
void move_character(std::string_view& text, std::string& out) {
    tao::pegtl::memory_input<tao::pegtl::tracking_mode::lazy, tao::pegtl::eol::lf, const char*> input(text.data(),
                                                                                                      text.size(), "");
    const auto character = tao::pegtl::internal::peek_utf8::peek(input);
    const bool shown = character && !is_control(character.data);
    if (shown) {
        out += text.substr(0, character.size);
    } else {
        out += fmt::format("\\x{:02X}", static_cast<unsigned char>(text.front()));
    }
    text.remove_prefix(shown ? character.size : 1);
}

bool is_unfinished_character(std::string_view text) {
    const auto leading_ones = [](char byte) { return std::countl_one(static_cast<unsigned char>(byte)); };
    const int length = leading_ones(text.front());
    return length >= 2 && length <= 4 && std::ssize(text) < length &&
           std::all_of(text.begin() + 1, text.end(), [&](char byte) { return leading_ones(byte) == 1; });
}

} // namespace

std::string printable(std::string_view text) {
    std::string out;
    out.reserve(text.size());
    while (!text.empty()) {
        move_character(text, out);
    }
    return out;
}

std::string ConsoleFilter::feed(std::string_view bytes) {
    const std::string pending = std::exchange(held_, {}).append(bytes);
    std::string_view text = pending;
    std::string out;
    while (!text.empty() && !is_unfinished_character(text)) {
        const char byte = text.front();
        if (byte == '\n' || byte == '\r' || byte == '\t') {
            // A lone CR would let later text overwrite the line, so it ends the line too.
            const bool pair_ends = after_return_ && byte == '\n';
            out += byte == '\t' ? "\t" : pair_ends || (byte == '\r' && at_line_start_) ? "" : "\n";
            after_return_ = byte == '\r' && (after_return_ || !at_line_start_);
            at_line_start_ = byte != '\t';
            text.remove_prefix(1);
        } else {
            move_character(text, out);
            after_return_ = at_line_start_ = false;
        }
    }
    held_ = text;
    return out;
}

std::string ConsoleFilter::finish() { return printable(std::exchange(held_, {})); }

std::string csv_field(std::string_view text) {
    std::string field = printable(text);
    const std::size_t start = field.find_first_not_of(' ');
    if (start != std::string::npos && std::string_view("=+-@").find(field[start]) != std::string_view::npos) {
        field.insert(0, 1, '\'');
    }
    if (field.find_first_of(",;\"") == std::string::npos) {
        return field;
    }
    std::string quoted = "\"";
    for (const char character : field) {
        quoted.append(character == '"' ? 2 : 1, character);
    }
    return quoted + '"';
}

std::string markup_text(std::string_view text) {
    std::string out;
    for (const char character : printable(text)) {
        if (std::string_view("<>&\"'").find(character) == std::string_view::npos) {
            out += character;
        } else {
            out += fmt::format("&#{};", static_cast<int>(character));
        }
    }
    return out;
}

} // namespace everycycle::analyzer
