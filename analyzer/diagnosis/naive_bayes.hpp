#pragma once

#include "diagnosis/evidence.hpp"

#include <span>

namespace everycycle::analyzer {

using FeatureVector = std::array<double, Evidence::feature_count>;

struct LabelledFeatures {
    Bottleneck label = Bottleneck::Computation;
    FeatureVector features{};
};

/// Takes each feature to be normally distributed within a class, and independent of the others. All classes are
/// equally likely beforehand.
struct NaiveBayes {
    struct Class {
        FeatureVector means{};
        FeatureVector deviations{};
    };
    struct Guess {
        Bottleneck bottleneck = Bottleneck::Computation;
        double probability = 0;
    };

    std::array<Class, bottleneck_count> classes;

    /// Every class needs a sample.
    static NaiveBayes fit(std::span<const LabelledFeatures> samples);
    [[nodiscard]] Guess classify(const FeatureVector& features) const;
};

} // namespace everycycle::analyzer
