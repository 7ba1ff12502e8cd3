#include "grade/grade.hpp"

#include "report/outcome.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace everycycle::analyzer {
namespace {

double score_of(const Memberships& memberships) {
    return std::inner_product(memberships.begin(), memberships.end(), grey_classes.begin(), 0.0, std::plus{},
                              [](double membership, const GreyClass& grey) { return membership * grey.score; });
}

} // namespace

Memberships whiten(double usage) {
    const double within = std::clamp(usage, grey_classes.front().centre, grey_classes.back().centre);
    std::size_t upper = 1;
    while (grey_classes[upper].centre < within) {
        ++upper;
    }
    Memberships memberships{};
    const double lower_centre = grey_classes[upper - 1].centre;
    memberships[upper] = (within - lower_centre) / (grey_classes[upper].centre - lower_centre);
    memberships[upper - 1] = 1 - memberships[upper];
    return memberships;
}

std::string_view Grade::Part::name() const {
    constexpr std::array<std::string_view, indicator_keys.size()> names{
        "CPU load", "Worst latency", "Deadline margin", "Stack headroom", "Flash headroom", "RAM headroom"};
    return names[static_cast<std::size_t>(indicator)];
}

std::string_view Grade::name() const {
    const auto distance = [this](const GreyClass& grey) { return std::abs(grey.score - score); };
    return fails ? grey_classes.back().name : std::ranges::min_element(grey_classes, {}, distance)->name;
}

Grade grade_of(const Run& run, const Weights& weights, std::span<const BudgetVerdict> budget) {
    Grade grade{.fails = firmware_failed(run.stop)};
    double measured_weight = 0;
    for (std::size_t index = 0; index < weights.size(); ++index) {
        const auto indicator = static_cast<Indicator>(index);
        if (std::optional<Usage> usage = usage_of(indicator, run, budget)) {
            grade.parts.push_back({indicator, std::move(*usage), weights[index]});
            measured_weight += weights[index];
        }
    }
    for (Grade::Part& part : grade.parts) {
        const Memberships memberships = whiten(part.usage.share);
        part.weight /= measured_weight;
        part.score = score_of(memberships);
        for (std::size_t grey = 0; grey < memberships.size(); ++grey) {
            grade.memberships[grey] += part.weight * memberships[grey];
        }
        grade.fails |= part.usage.is_over_limit;
    }
    grade.score = score_of(grade.memberships);
    return grade;
}

} // namespace everycycle::analyzer
