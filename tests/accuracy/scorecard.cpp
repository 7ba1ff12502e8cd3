#include "scorecard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace everycycle::accuracy {

void Scorecard::Tally::add(bool is_right) {
    right += is_right ? 1 : 0;
    ++all;
}

double Scorecard::Tally::share() const { return all == 0 ? 1 : static_cast<double>(right) / static_cast<double>(all); }

void Scorecard::add(const Comparison& comparison) {
    runs_.add(!comparison.failure);
    for (const Reading& effect : comparison.effects) {
        effects_.add(effect.agrees());
    }
    for (const Reading& sequence : comparison.sequences) {
        sequences_.add(sequence.agrees());
        sequences_within_one_.add(std::abs(std::int64_t{sequence.simulated} - sequence.measured) <= 1);
    }
    if (comparison.program) {
        program_errors_.push_back(std::abs(comparison.program->error()));
    }
}

double Scorecard::worst_program_error() const {
    return program_errors_.empty() ? 0 : std::ranges::max(program_errors_);
}

bool Scorecard::passes() const {
    return runs_.all > 0 && runs_.right == runs_.all && effects_.right == effects_.all &&
           sequences_.share() >= least_exact_share && worst_program_error() <= largest_program_error;
}

std::string Scorecard::summary() const {
    std::string text = fmt::format("images:    {} of {} ran to their end\neffects:   {} of {} words right\n",
                                   runs_.right, runs_.all, effects_.right, effects_.all);
    if (sequences_.all > 0) {
        text += fmt::format("sequences: {} of {} exact ({:.2f}%), {:.2f}% within a cycle\n", sequences_.right,
                            sequences_.all, 100 * sequences_.share(), 100 * sequences_within_one_.share());
    }
    if (!program_errors_.empty()) {
        const double sum = std::accumulate(program_errors_.begin(), program_errors_.end(), 0.0);
        text += fmt::format("programs:  {} of {} exact, mean error {:.3f}%, worst {:.3f}%\n",
                            std::ranges::count(program_errors_, 0.0), program_errors_.size(),
                            100 * sum / static_cast<double>(program_errors_.size()), 100 * worst_program_error());
    }
    return text;
}

} // namespace everycycle::accuracy
