#include "target/settings.hpp"

#include "command/quantities.hpp"
#include "machine/error.hpp"
#include "program/file.hpp"
#include "program/text.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {

struct SettingsReader {
    static constexpr unsigned max_depth = 16;
    std::shared_ptr<const std::string> file;

    [[nodiscard]] Settings read(const toml::node& node, std::string_view key, unsigned depth) const {
        Settings result;
        result.key_ = key;
        result.file_ = file;
        result.line_ = std::max<std::uint32_t>(node.source().begin.line, 1);
        if (depth > max_depth) {
            result.fail(fmt::format("nested more than {} deep", max_depth));
        }
        if (const auto* table = node.as_table()) {
            read_entries(*table, result, depth);
        } else if (const auto* list = node.as_array()) {
            result.value_ = Settings::List{};
            for (const toml::node& item : *list) {
                result.children_.push_back(read(item, key, depth + 1));
                result.children_.back().known_ = true;
            }
        } else if (const auto* flag = node.as_boolean()) {
            result.value_ = flag->get();
        } else if (const auto* number = node.as_integer()) {
            result.value_ = number->get();
        } else if (const auto* real = node.as_floating_point()) {
            result.value_ = real->get();
        } else if (const auto* text = node.as_string()) {
            result.value_ = text->get();
        } else {
            result.fail("a date or a time has no meaning here");
        }
        return result;
    }

    void read_entries(const toml::table& table, Settings& result, unsigned depth) const {
        std::vector<std::pair<const toml::key*, const toml::node*>> written;
        for (const auto& [name, child] : table) {
            written.emplace_back(&name, &child);
        }
        std::ranges::sort(written, [](const auto& one, const auto& other) {
            return one.first->source().begin < other.first->source().begin;
        });
        for (const auto& [name, child] : written) {
            result.children_.push_back(read(*child, name->str(), depth + 1));
        }
    }
};

Settings Settings::parse(std::string_view text, const std::string& file) {
    try {
        return SettingsReader{std::make_shared<const std::string>(file)}.read(toml::parse(text), {}, 0);
    } catch (const toml::parse_error& error) {
        throw InputError(printable(fmt::format("{}:{}: {}", file, error.source().begin.line, error.description())));
    }
}

Settings Settings::load(const std::filesystem::path& file) {
    constexpr std::uintmax_t max_bytes = 1 << 20;
    const std::string text = read_input_file(file, max_bytes).content;
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError(fmt::format("{}:1: the file is in UTF-16; save it as UTF-8", file.string()));
    }
    return parse(text, file.string());
}

void Settings::fail(std::string_view problem) const {
    throw InputError(printable(fmt::format("{}:{}: {}{}{}", *file_, line_, key_, key_.empty() ? "" : ": ", problem)));
}

void Settings::expected(std::string_view kind) const { fail(fmt::format("expected {}", kind)); }

const Settings* Settings::find(std::string_view key) const {
    if (!is_table()) {
        expected("a table");
    }
    const auto found = std::ranges::find(children_, key, &Settings::key_);
    if (found == children_.end()) {
        missed_.emplace_back(key);
        return nullptr;
    }
    found->known_ = true;
    return &*found;
}

const Settings& Settings::at(std::string_view key) const {
    if (const Settings* found = find(key)) {
        return *found;
    }
    for (const Settings& child : children_) {
        if (const std::string hint = did_you_mean(child.key_, {&key, 1}); !child.known_ && !hint.empty()) {
            child.fail("unknown key" + hint);
        }
    }
    fail(fmt::format("'{}' is missing", key));
}

std::span<const Settings> Settings::entries() const {
    if (!is_table()) {
        expected("a table");
    }
    for (const Settings& child : children_) {
        child.known_ = true;
    }
    return children_;
}

std::span<const Settings> Settings::items() const {
    return std::holds_alternative<List>(value_) ? std::span{children_} : std::span{this, 1};
}

std::span<const Settings> Settings::entries(std::string_view key) const {
    const Settings* table = find(key);
    return table != nullptr ? table->entries() : std::span<const Settings>{};
}

std::span<const Settings> Settings::items(std::string_view key) const {
    const Settings* list = find(key);
    return list != nullptr ? list->items() : std::span<const Settings>{};
}

bool Settings::flag() const {
    if (!std::holds_alternative<bool>(value_)) {
        expected("true or false");
    }
    return std::get<bool>(value_);
}

const std::string& Settings::text() const {
    if (!is_text()) {
        expected("a text in quotes");
    }
    return std::get<std::string>(value_);
}

std::uint32_t Settings::number(std::uint32_t least, std::uint32_t most) const {
    const auto* number = std::get_if<std::int64_t>(&value_);
    if (number == nullptr || *number < least || *number > most) {
        expected(most > 0xFFFF ? fmt::format("a whole number from {} to {:#x}, without quotes", least, most)
                               : fmt::format("a whole number from {} to {}, without quotes", least, most));
    }
    return static_cast<std::uint32_t>(*number);
}

double Settings::real() const {
    if (const auto* number = std::get_if<std::int64_t>(&value_)) {
        return static_cast<double>(*number);
    }
    const auto* real = std::get_if<double>(&value_);
    if (real == nullptr || !std::isfinite(*real)) {
        expected("a number");
    }
    return *real;
}

template <typename Parse> auto Settings::quantity(Parse convert) const {
    const std::string written = is_text() ? text() : fmt::format("{}", real());
    try {
        return convert(written);
    } catch (const InputError& error) {
        fail(error.what());
    }
}

std::uint64_t Settings::bytes() const { return quantity(parse_bytes); }

Hertz Settings::frequency() const { return quantity(parse_frequency); }

std::size_t Settings::choice(std::span<const std::string_view> choices) const {
    const auto found =
        std::ranges::find_if(choices, [this](std::string_view name) { return equal_ignoring_case(name, text()); });
    if (found == choices.end()) {
        const std::string hint = did_you_mean(text(), choices);
        fail(hint.empty() ? fmt::format("'{}' is none of: {}", text(), fmt::join(choices, ", "))
                          : fmt::format("'{}' is unknown{}", text(), hint));
    }
    return static_cast<std::size_t>(found - choices.begin());
}

std::size_t Settings::choice(std::initializer_list<std::string_view> choices) const {
    return choice(std::span{choices.begin(), choices.size()});
}

bool Settings::flag_or(std::string_view key, bool otherwise) const {
    const Settings* found = find(key);
    return found != nullptr ? found->flag() : otherwise;
}

std::string Settings::text_or(std::string_view key, std::string_view otherwise) const {
    const Settings* found = find(key);
    return found != nullptr ? found->text() : std::string(otherwise);
}

std::uint32_t Settings::number_or(std::string_view key, std::uint32_t otherwise, std::uint32_t least,
                                  std::uint32_t most) const {
    const Settings* found = find(key);
    return found != nullptr ? found->number(least, most) : otherwise;
}

void Settings::overlay(Settings changes) {
    for (Settings& change : changes.children_) {
        const auto old = std::ranges::find(children_, change.key_, &Settings::key_);
        if (old == children_.end()) {
            children_.push_back(std::move(change));
        } else if (old->is_table() && change.is_table()) {
            old->overlay(std::move(change));
        } else if (const auto* flag = std::get_if<bool>(&change.value_); old->is_table() && flag != nullptr && !*flag) {
            children_.erase(old);
        } else {
            *old = std::move(change);
        }
    }
    file_ = changes.file_;
    line_ = changes.line_;
}

void Settings::expand_likenesses(std::string_view key) {
    const auto table = std::ranges::find(children_, key, &Settings::key_);
    if (table == children_.end()) {
        return;
    }
    std::vector<Settings>& siblings = table->children_;
    for (Settings& entry : siblings) {
        // Each step takes over the `like` of the entry that it copies, if that has one.
        for (unsigned steps = 0; const Settings* like = entry.find("like"); ++steps) {
            const auto other = std::ranges::find(siblings, like->text(), &Settings::key_);
            if (other == siblings.end() || steps == SettingsReader::max_depth) {
                like->fail(fmt::format("there is no '{}' that it can be like", like->text()));
            }
            Settings merged = *other;
            merged.key_ = entry.key_;
            std::erase_if(entry.children_, [](const Settings& child) { return child.key_ == "like"; });
            merged.overlay(std::move(entry));
            entry = std::move(merged);
        }
    }
}

void Settings::reject_unknown_keys() const {
    for (const Settings& child : children_) {
        if (!child.known_) {
            std::vector<std::string_view> keys(missed_.begin(), missed_.end());
            for (const Settings& sibling : children_) {
                if (sibling.known_) {
                    keys.emplace_back(sibling.key_);
                }
            }
            child.fail("unknown key" + did_you_mean(child.key_, keys));
        }
        child.reject_unknown_keys();
    }
}

} // namespace everycycle::analyzer
