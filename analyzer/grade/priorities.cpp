#include "grade/priorities.hpp"

#include <Eigen/Core>

#include <array>

namespace everycycle::analyzer {

Priorities priorities_of(const PairwiseMatrix& comparisons) {
    // Saaty's mean consistency index of random matrices, by size.
    constexpr std::array random_index{0.0, 0.0, 0.0, 0.52, 0.89, 1.11, 1.25, 1.35};
    constexpr int rounds = 200;

    const auto size = static_cast<Eigen::Index>(comparisons.size());
    Eigen::MatrixXd matrix(size, size);
    for (Eigen::Index row = 0; row < size; ++row) {
        matrix.row(row) = Eigen::RowVectorXd::Map(comparisons[row].data(), size);
    }
    // Powers of a positive matrix turn any positive vector towards the principal eigenvector.
    Eigen::VectorXd weights = Eigen::VectorXd::Ones(size);
    double eigenvalue = 0;
    for (int round = 0; round < rounds; ++round) {
        weights = matrix.lazyProduct(weights).eval();
        eigenvalue = weights.sum();
        weights /= eigenvalue;
    }
    const auto count = static_cast<double>(size);
    return {.weights = {weights.begin(), weights.end()},
            .consistency_ratio = size < 3 ? 0 : (eigenvalue - count) / (count - 1) / random_index.at(size)};
}

} // namespace everycycle::analyzer
