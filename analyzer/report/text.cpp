#include "report/text.hpp"

#include <fmt/format.h>

#include <bit>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr char escape_byte = '\x1B';

std::size_t leading_ones(char byte) { return std::countl_one(static_cast<unsigned char>(byte)); }

bool is_one_of(char character, std::string_view set) { return set.find(character) != std::string_view::npos; }

} // namespace

std::string ConsoleFilter::feed(std::string_view bytes) {
    std::string out;
    for (const char byte : bytes) {
        if (held_.starts_with(escape_byte) && take_sequence(byte)) {
            continue;
        }
        if (!held_.empty() && leading_ones(byte) != 1) {
            out += finish();
        }
        if (byte == escape_byte) {
            held_ = byte;
        } else if (byte == '\r') {
            // A lone CR would let later text overwrite the line, so it ends the line too.
            if (state_ == State::InLine) {
                out += '\n';
                state_ = State::AfterReturn;
            }
        } else if (byte == '\n') {
            out += state_ == State::AfterReturn ? "" : "\n";
            state_ = State::LineStart;
        } else {
            take_text(byte, out);
        }
    }
    return out;
}

void ConsoleFilter::take_text(char byte, std::string& out) {
    state_ = State::InLine;
    if (byte == '\t' || (byte >= ' ' && byte <= '~')) {
        out += byte;
        return;
    }
    held_ += byte;
    if (held_.size() >= leading_ones(held_.front())) {
        out += finish();
    }
}

bool ConsoleFilter::take_sequence(char byte) {
    constexpr std::size_t longest = 64;
    if (held_.size() == 1 ? byte == '[' : byte >= ' ' && byte <= '?' && held_.size() < longest) {
        held_ += byte;
        return true;
    }
    const bool ends = held_.size() > 1 && byte >= '@' && byte <= '~';
    if (ends) {
        held_.clear();
    }
    return ends;
}

std::string ConsoleFilter::finish() {
    if (!held_.empty()) {
        state_ = State::InLine;
    }
    return printable(std::exchange(held_, {}));
}

std::string csv_field(std::string_view text) {
    std::string field = printable(text);
    const std::size_t start = field.find_first_not_of(' ');
    if (start != std::string::npos && is_one_of(field[start], "=+-@")) {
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
        if (is_one_of(character, "<>&\"'")) {
            out += fmt::format("&#{};", static_cast<int>(character));
        } else {
            out += character;
        }
    }
    return out;
}

std::string markdown_text(std::string_view text) {
    std::string out;
    for (const char character : printable(text)) {
        if (is_one_of(character, "\\`*_[]<>|~&#$@!")) {
            out += '\\';
        }
        out += character;
    }
    return out;
}

} // namespace everycycle::analyzer
