#pragma once

#include "profile/profiler.hpp"

#include <string>
#include <string_view>

namespace everycycle::analyzer {

/// A made-up program whose trace is written as text.
class Traced {
public:
    static constexpr Address first_function = 0x1000;
    static constexpr Address function_size = 0x100;

    /// `functions` is a list such as "main f g@lib"; those without a module are in "app". It starts in the first, at
    /// 1 kHz, with the stack pointer at 1000, or at 7 on an 8051.
    explicit Traced(std::string_view functions, Architecture architecture = Architecture::CortexM);

    /// Events are "CYCLE KIND [TO [SP [LINK [NUMBER]]]]", with ";" or a new line between them. An address is a
    /// number, "f" or "f+4".
    Traced& play(std::string_view events);
    void add_range(Cycles cycle, std::string_view pc, std::string name, std::string_view first, std::string_view last);
    [[nodiscard]] Address address(std::string_view text) const;

    /// Also checks that every cycle lands in exactly one row of each list.
    const Profile& stop(Cycles cycle);

    /// These describe the profile of the last `stop`.
    [[nodiscard]] std::string function(std::string_view name) const;
    [[nodiscard]] std::string module(std::string_view name) const;
    [[nodiscard]] std::string range(std::string_view name) const;
    /// Each as "main>f CALLS SELF", with ", " between them.
    [[nodiscard]] std::string paths() const;
    /// Each as "NAME SWITCHES TOTAL MIN..MAX".
    [[nodiscard]] std::string tasks() const;
    /// The running function's callers, innermost first.
    [[nodiscard]] std::string callers() const;

    Program program;
    Profiler profiler;
    Observation observation;
    Profile profile;
};

/// "TOTAL MIN..MAX", or only the total while no pass has finished.
std::string text_of(const Figures& figures);
/// "CALLS self FIGURES inclusive FIGURES".
std::string text_of(const Row& row);
const Row& row_named(const std::vector<Row>& rows, std::string_view name);
void expect_every_cycle_once(const Profile& profile);

} // namespace everycycle::analyzer
