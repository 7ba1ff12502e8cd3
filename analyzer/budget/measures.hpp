#pragma once

#include "program/lookup.hpp"
#include "run.hpp"

#include <span>

namespace everycycle::analyzer {

/// A figure as it was measured. Cycles have a time too, since their limit may be given either way.
struct Measured {
    double amount = 0;
    Seconds time{0};
};

/// What a budget can limit.
struct BudgetMeasure {
    enum class Kind : std::uint8_t { Duration, Size, Share };
    /// A run, and the name of a function, range, interrupt or task in it.
    struct Subject {
        const Run& run;
        const Lookup& lookup;
        std::string_view name;
    };

    /// "system", or a table that has an entry for each name.
    std::string_view table;
    std::string_view key;
    Kind kind;
    /// Throws InputError if the subject does not exist or never ran.
    Measured (*take)(const Subject&);
};

/// Those of one table follow each other.
std::span<const BudgetMeasure> budget_measures();

} // namespace everycycle::analyzer
