#pragma once

#include "diagnosis/naive_bayes.hpp"

#include <string_view>

namespace everycycle::analyzer {

inline constexpr std::array<std::string_view, bottleneck_count> bottleneck_names{
    "flash waits", "memory traffic", "branches",     "software floating point",
    "division",    "call overhead",  "busy waiting", "computation"};

/// What holds one hot function back.
struct Diagnosis {
    /// Below this, nothing is said.
    static constexpr double least_probability = 0.9;

    Evidence evidence;
    Bottleneck bottleneck = Bottleneck::Computation;
    double probability = 0;

    [[nodiscard]] std::string_view name() const { return bottleneck_names[static_cast<std::size_t>(bottleneck)]; }
    [[nodiscard]] Cycles at_stake() const { return evidence[bottleneck]; }
    /// The measurements that speak for it, in words.
    [[nodiscard]] std::string finding() const;
    [[nodiscard]] std::string_view remedy() const;
};

/// Empty where the classifier is unsure, or names something that takes few of the function's cycles.
std::optional<Diagnosis> diagnose(const NaiveBayes& model, const Evidence& evidence);
/// Those with the most cycles at stake come first.
std::vector<Diagnosis> diagnose(const Run& run);

} // namespace everycycle::analyzer
