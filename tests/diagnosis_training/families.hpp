#pragma once

#include "diagnosis/evidence.hpp"

#include <span>
#include <string>
#include <string_view>

namespace everycycle::training {

/// Functions that are held back by one thing, because they were written to be.
struct Family {
    analyzer::Bottleneck bottleneck;
    std::string_view name;
    /// How often the program calls each member.
    unsigned calls;
    /// The body of `unsigned f(unsigned x)`. In each member, `#` becomes a number from 3 to 29, `@` the function's
    /// name, and what stands between `<:` and `:>` is repeated one to four times.
    std::string_view body;
};

std::span<const Family> families();

/// A member is named after its family, with an underscore and a number.
inline constexpr unsigned members_of_a_family = 2;

/// C source with members of every family. It starts at `reset` and ends at `done`.
std::string generate_program(unsigned seed);

} // namespace everycycle::training
