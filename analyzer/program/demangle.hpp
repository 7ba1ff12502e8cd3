#pragma once

#include <string>
#include <string_view>

namespace everycycle::analyzer {

/// A linker's name, taken apart.
struct LinkerName {
    std::string_view stem;
    /// What the compiler adds for a copy or a part of something: ".constprop.0", ".cold", ".1".
    std::string_view suffix;

    explicit LinkerName(std::string_view name);

    /// The stem as the source spells it: C++ with its parameters, Rust without its hash.
    [[nodiscard]] std::string demangled() const;
    /// True for the rarely run code that was split off a function.
    [[nodiscard]] bool is_cold_part() const { return suffix.find(".cold") != std::string_view::npos; }
};

} // namespace everycycle::analyzer
