#pragma once

#include "comparison.hpp"

namespace everycycle::accuracy {

/// Sums up comparisons.
class Scorecard {
public:
    static constexpr double least_exact_share = 0.97;
    static constexpr double largest_program_error = 0.01;

    void add(const Comparison& comparison);

    /// Something was compared, every run ended with the right effects, and the cycles are within the bounds above.
    [[nodiscard]] bool passes() const;
    [[nodiscard]] std::string summary() const;

private:
    struct Tally {
        std::size_t right = 0;
        std::size_t all = 0;

        void add(bool is_right);
        [[nodiscard]] double share() const;
    };

    [[nodiscard]] double worst_program_error() const;

    Tally runs_;
    Tally effects_;
    Tally sequences_;
    Tally sequences_within_one_;
    std::vector<double> program_errors_;
};

} // namespace everycycle::accuracy
