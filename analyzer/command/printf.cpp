#include "command/built_ins.hpp"
#include "command/environment.hpp"

#include <fmt/format.h>
#include <fmt/printf.h>

#include <utility>

namespace everycycle::analyzer::command {
namespace {

/// A text, and the conversion that follows it.
struct PrintPiece {
    std::string text;
    /// Without its length modifier: the value knows its own.
    std::string conversion;
    std::function<Value()> argument;
};

std::string string_at(const TargetView& view, Address address) {
    constexpr std::size_t longest = 4096;
    std::string text;
    for (std::uint8_t byte = 1; text.size() < longest; text += static_cast<char>(byte)) {
        view.read_memory(address++, {&byte, 1});
        if (byte == 0) {
            break;
        }
    }
    return text;
}

std::string formatted(const TargetView& view, const std::string& conversion, const Value& value) {
    const char letter = conversion.back();
    if (letter == 's') {
        return fmt::sprintf(conversion, string_at(view, address_of(value)));
    }
    if (std::string_view("feEgG").find(letter) != std::string_view::npos) {
        return fmt::sprintf(conversion, real_of(value.number));
    }
    const std::int64_t integer = integer_of(value.number);
    if (letter == 'c') {
        return fmt::sprintf(conversion, static_cast<char>(integer));
    }
    const bool is_wide = value.rank == Rank::Wide || !std::in_range<std::int32_t>(integer >> 1);
    return is_wide ? fmt::sprintf(conversion, integer) : fmt::sprintf(conversion, static_cast<std::int32_t>(integer));
}

/// Takes what follows a '%' off the format. Empty if that is no conversion, and so just text.
std::string take_conversion(std::string_view& format) {
    constexpr std::size_t most_digits = 3;
    std::size_t end = std::min(format.find_first_not_of("-+ #0"), format.size());
    const auto skip = [&](std::string_view characters, std::size_t most) {
        end = std::min({format.find_first_not_of(characters, end), format.size(), end + most});
    };
    skip("0123456789", most_digits);
    skip(".", 1);
    if (format.substr(end).starts_with('*')) {
        throw InputError("printf takes no '*'; write the width or precision as a number");
    }
    skip("0123456789", end != 0 && format[end - 1] == '.' ? most_digits : 0);
    const std::string_view layout = format.substr(0, end);
    skip("bBhlL", 2);
    if (end == format.size() || std::string_view("diuoxXcsfeEgG").find(format[end]) == std::string_view::npos) {
        format.remove_prefix(format.starts_with('%') ? 1 : 0);
        return "";
    }
    std::string conversion = fmt::format("%{}{}", layout, format[end]);
    format.remove_prefix(end + 1);
    return conversion;
}

/// fmt refuses some flags that C ignores.
std::string checked(const std::function<std::string()>& format) {
    try {
        return format();
    } catch (const fmt::format_error& error) {
        throw InputError(fmt::format("printf cannot use this format: {}", error.what()));
    }
}

} // namespace

Term compile_printf(Environment& environment, const Expression& call, Scope& scope) {
    if (call.operands[0].kind != Expression::Kind::String) {
        throw CommandError(call.operands[0].source, "expected a format in double quotes");
    }
    std::vector<PrintPiece> pieces(1);
    std::size_t next = 1;
    for (std::string_view format = call.operands[0].word; !format.empty();) {
        const char character = format.front();
        format.remove_prefix(1);
        const std::string conversion = character == '%' ? take_conversion(format) : "";
        if (conversion.empty()) {
            pieces.back().text += character;
        } else if (next == call.operands.size()) {
            throw InputError(fmt::format("printf lacks a value for its {}", conversion));
        } else if (const Expression& given = call.operands[next++];
                   given.kind == Expression::Kind::String && conversion.back() == 's') {
            pieces.back().text += checked([&] { return fmt::sprintf(conversion, given.word); });
        } else {
            pieces.back().conversion = conversion;
            pieces.back().argument = compile(environment, given, scope).get;
            pieces.emplace_back();
        }
    }
    auto work = [&environment, pieces = std::move(pieces)] {
        std::string text;
        for (const PrintPiece& piece : pieces) {
            text += piece.text;
            if (piece.argument) {
                text += checked([&] { return formatted(environment.view, piece.conversion, piece.argument()); });
            }
        }
        environment.print_unfiltered(text);
        return Value{};
    };
    return {.get = std::move(work), .is_action = true};
}

} // namespace everycycle::analyzer::command
