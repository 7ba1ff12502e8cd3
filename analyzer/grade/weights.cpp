#include "grade/weights.hpp"

#include "grade/priorities.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {
namespace {

constexpr double most_inconsistency = 0.1;
constexpr double strongest_preference = 9;
constexpr std::array<std::string_view, 2> group_keys{"time", "memory"};
constexpr std::size_t group_size = indicator_keys.size() / group_keys.size();

/// One node of the hierarchy.
class Comparisons {
public:
    Comparisons(std::span<const std::string_view> keys, PairwiseMatrix defaults)
        : keys_(keys), matrix_(std::move(defaults)) {}

    std::vector<double> weights(const Settings* table) {
        for (std::size_t row = 0; table != nullptr && row < keys_.size(); ++row) {
            const Settings* preferred = table->find(keys_[row]);
            for (std::size_t column = 0; preferred != nullptr && column < keys_.size(); ++column) {
                if (const Settings* times = column == row ? nullptr : preferred->find(keys_[column])) {
                    read({row, column, times});
                }
            }
        }
        const Priorities priorities = priorities_of(matrix_);
        if (priorities.consistency_ratio > most_inconsistency) {
            refuse(priorities.consistency_ratio);
        }
        return priorities.weights;
    }

private:
    struct Pair {
        std::size_t row;
        std::size_t column;
        const Settings* times;
    };

    void read(const Pair& pair) {
        const double times = pair.times->real();
        if (times < 1 || times > strongest_preference) {
            pair.times->fail("must be from 1 to 9; put the one that matters more first");
        }
        if (std::ranges::any_of(
                given_, [&](const Pair& other) { return other.row == pair.column && other.column == pair.row; })) {
            pair.times->fail(fmt::format("{} and {} are compared twice", keys_[pair.row], keys_[pair.column]));
        }
        matrix_[pair.row][pair.column] = times;
        matrix_[pair.column][pair.row] = 1 / times;
        given_.push_back(pair);
    }

    /// Three things go wrong only together, so the blame falls on the strongest preference that the file states.
    [[noreturn]] void refuse(double ratio) const {
        const Pair& pair = *std::ranges::max_element(given_, {}, [](const Pair& one) { return one.times->real(); });
        const std::size_t third = 0 + 1 + 2 - pair.row - pair.column;
        pair.times->fail(
            fmt::format("the comparisons contradict each other (consistency ratio {:.2f}, over {}): {}.{} is {:g}, "
                        "but their comparisons with {} make it {:.2g}",
                        ratio, most_inconsistency, keys_[pair.row], keys_[pair.column], pair.times->real(),
                        keys_[third], matrix_[pair.row][third] * matrix_[third][pair.column]));
    }

    std::span<const std::string_view> keys_;
    PairwiseMatrix matrix_;
    std::vector<Pair> given_;
};

} // namespace

Weights read_weights(const Settings& file) {
    // A missed deadline or an overflowing stack breaks the product, where the others only crowd it.
    const std::array<PairwiseMatrix, 2> within_groups{PairwiseMatrix{{1, 1, 0.5}, {1, 1, 0.5}, {2, 2, 1}},
                                                      PairwiseMatrix{{1, 2, 2}, {0.5, 1, 1}, {0.5, 1, 1}}};
    const std::vector<double> groups = Comparisons(group_keys, {{1, 2}, {0.5, 1}}).weights(file.find("groups"));
    Weights weights{};
    for (std::size_t group = 0; group < group_keys.size(); ++group) {
        const auto keys = std::span(indicator_keys).subspan(group * group_size, group_size);
        Comparisons members(keys, within_groups[group]);
        std::ranges::transform(members.weights(file.find(group_keys[group])), &weights[group * group_size],
                               [&](double weight) { return groups[group] * weight; });
    }
    file.reject_unknown_keys();
    return weights;
}

Weights default_weights() { return read_weights(Settings::parse("", "")); }

} // namespace everycycle::analyzer
