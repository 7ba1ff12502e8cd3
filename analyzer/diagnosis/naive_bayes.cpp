#include "diagnosis/naive_bayes.hpp"

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {

NaiveBayes NaiveBayes::fit(std::span<const LabelledFeatures> samples) {
    // Generated programs are purer than real ones. Without this, a feature that never varied would have a veto.
    constexpr double unseen_deviation = 0.08;
    NaiveBayes model;
    for (std::size_t label = 0; label < bottleneck_count; ++label) {
        for (std::size_t feature = 0; feature < Evidence::feature_count; ++feature) {
            double count = 0;
            double sum = 0;
            double squares = 0;
            for (const LabelledFeatures& sample : samples) {
                if (sample.label == static_cast<Bottleneck>(label)) {
                    count += 1;
                    sum += sample.features[feature];
                    squares += sample.features[feature] * sample.features[feature];
                }
            }
            const double mean = sum / count;
            model.classes[label].means[feature] = mean;
            model.classes[label].deviations[feature] =
                std::sqrt(squares / count - mean * mean + unseen_deviation * unseen_deviation);
        }
    }
    return model;
}

NaiveBayes::Guess NaiveBayes::classify(const FeatureVector& features) const {
    std::array<double, bottleneck_count> log_likelihoods{};
    for (std::size_t label = 0; label < bottleneck_count; ++label) {
        for (std::size_t feature = 0; feature < features.size(); ++feature) {
            const double deviation = classes[label].deviations[feature];
            const double distance = (features[feature] - classes[label].means[feature]) / deviation;
            log_likelihoods[label] -= distance * distance / 2 + std::log(deviation);
        }
    }
    const auto* best = std::ranges::max_element(log_likelihoods);
    double odds = 0;
    for (const double log_likelihood : log_likelihoods) {
        odds += std::exp(log_likelihood - *best);
    }
    return {static_cast<Bottleneck>(best - log_likelihoods.data()), 1 / odds};
}

} // namespace everycycle::analyzer
