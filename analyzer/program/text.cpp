#include "program/text.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <charconv>
#include <numeric>

namespace everycycle::analyzer {
namespace {

char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

/// Levenshtein's distance, with a swap of neighbours as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        std::swap(older, old);
        std::swap(old, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] != b[j - 1] ? 1 : 0)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

} // namespace

std::string printable(std::string_view text) {
    if (std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; })) {
        return std::string{text};
    }
    // The space keeps a sequence that is cut off at the end from being an error of its own.
    std::u32string characters = utf8::utf8to32(utf8::replace_invalid(std::string{text} + ' '));
    characters.pop_back();
    std::ranges::replace_if(
        characters, [](char32_t c) { return c < 0x20 || (c >= 0x7F && c < 0xA0); }, U'\uFFFD');
    return utf8::utf32to8(characters);
}

std::string lower_case(std::string_view text) {
    std::string lower{text};
    std::ranges::transform(lower, lower.begin(), lower_letter);
    return lower;
}

bool equal_ignoring_case(std::string_view a, std::string_view b) {
    return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::string_view trimmed(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view take_until(std::string_view& text, std::string_view separators) {
    const std::string_view taken = text.substr(0, text.find_first_of(separators));
    text.remove_prefix(std::min(taken.size() + 1, text.size()));
    return taken;
}

std::string_view take_line(std::string_view& text) {
    const std::string_view line{text.begin(),
                                std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; })};
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(utf8::starts_with_bom(text) ? sizeof utf8::bom : 0);
}

std::optional<std::uint32_t> parse_digits(std::string_view text, int base) {
    std::uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{value} : std::nullopt;
}

std::optional<std::uint32_t> parse_address(std::string_view text) {
    return equal_ignoring_case(text.substr(0, 2), "0x") ? parse_digits(text.substr(2), 16) : parse_digits(text, 10);
}

std::string normal_path(std::string_view path) {
    bool rooted = path.starts_with('/') || path.starts_with('\\');
    std::vector<std::string_view> parts;
    while (!path.empty()) {
        const std::string_view part = take_until(path, "/\\");
        if (part.size() == 2 && part[1] == ':') {
            // Tools that know no drive letters take "C:\x" for a relative path, and put a folder before it.
            parts = {part};
            rooted = false;
        } else if (part == ".." && !parts.empty() && parts.back() != "..") {
            parts.pop_back();
        } else if (!part.empty() && part != ".") {
            parts.push_back(part);
        }
    }
    return fmt::format("{}{}", rooted ? "/" : "", fmt::join(parts, "/"));
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::size_t shared_path_suffix(std::string_view a, std::string_view b) {
    std::size_t shared = 0;
    for (; !a.empty() && equal_ignoring_case(base_name(a), base_name(b)); ++shared) {
        const std::size_t length = base_name(a).size() + 1;
        a.remove_suffix(std::min(length, a.size()));
        b.remove_suffix(std::min(length, b.size()));
    }
    return shared;
}

bool path_ends_with(std::string_view path, std::string_view wanted) {
    // µVision spells a path from the project's folder.
    while (wanted.starts_with("../") || wanted.starts_with("./")) {
        take_until(wanted, "/");
    }
    const auto parts = static_cast<std::size_t>(std::ranges::count(wanted, '/')) + (wanted.starts_with('/') ? 0 : 1);
    return shared_path_suffix(path, wanted) >= parts ||
           shared_path_suffix(path.substr(0, path.rfind('.')), wanted) >= parts;
}

bool names_module(std::string_view module, std::string_view wanted) {
    while (std::ranges::count(wanted, '/') > std::ranges::count(module, '/')) {
        take_until(wanted, "/");
    }
    return path_ends_with(module, wanted);
}

std::string did_you_mean(std::string_view word, std::span<const std::string_view> candidates) {
    constexpr std::size_t most_shown = 3;
    constexpr std::size_t longest_word = 200;
    const std::string wanted = lower_case(word.substr(0, longest_word));
    const std::size_t tolerance = std::clamp<std::size_t>(wanted.size() / 3, 1, 3);

    std::vector<std::pair<std::size_t, std::string_view>> near;
    for (const std::string_view candidate : candidates) {
        const std::string lower = lower_case(candidate);
        const bool similar_length =
            lower.size() <= wanted.size() + tolerance && wanted.size() <= lower.size() + tolerance;
        if (const auto distance = similar_length ? edit_distance(wanted, lower) : SIZE_MAX; distance <= tolerance) {
            near.emplace_back(distance, candidate);
        } else if (wanted.size() >= 3 && lower.find(wanted) != std::string::npos) {
            near.emplace_back(tolerance + 1, candidate);
        }
    }
    std::ranges::sort(near);
    near.erase(std::unique(near.begin(), near.end()), near.end());

    std::vector<std::string_view> nearest;
    for (const auto& [distance, candidate] : near) {
        if (distance == near.front().first && nearest.size() < most_shown) {
            nearest.push_back(candidate);
        }
    }
    return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", fmt::join(nearest, "' or '"));
}

} // namespace everycycle::analyzer
