#pragma once

#include "grade/usage.hpp"

namespace everycycle::analyzer {

/// A grey class holds a usage wholly at its centre, and less and less towards the centres of its neighbours.
struct GreyClass {
    std::string_view name;
    double centre;
    double score;
};
inline constexpr std::array<GreyClass, 5> grey_classes{
    {{"excellent", 0, 100}, {"good", 0.5, 80}, {"fair", 0.75, 60}, {"poor", 0.9, 40}, {"failing", 1.1, 0}}};

/// By grey class. They add up to 1.
using Memberships = std::array<double, grey_classes.size()>;

/// The whitening functions.
Memberships whiten(double usage);

/// A verdict on a whole system.
struct Grade {
    struct Part {
        Indicator indicator = Indicator::CpuLoad;
        Usage usage;
        /// Among the indicators that could be measured.
        double weight = 0;
        /// From 0 to 100.
        double score = 0;

        [[nodiscard]] double contribution() const { return weight * score; }
        [[nodiscard]] std::string_view name() const;
    };

    /// Without any, there is no grade.
    std::vector<Part> parts;
    Memberships memberships{};
    /// The sum of the contributions.
    double score = 0;
    /// The firmware failed, or something is over its limit. No other merit makes up for that.
    bool fails = false;

    /// The class whose score is nearest.
    [[nodiscard]] std::string_view name() const;
    [[nodiscard]] bool is_better_than(const Grade& other) const {
        return fails != other.fails ? !fails : score > other.score;
    }
};

Grade grade_of(const Run& run, const Weights& weights = default_weights(), std::span<const BudgetVerdict> budget = {});

} // namespace everycycle::analyzer
