#pragma once

#include "target/cortex_m/code_survey.hpp"

namespace everycycle::analyzer {

/// A program seen as a Cortex-M image.
class CortexMImage {
public:
    explicit CortexMImage(Program& program) : program_(program) {}

    [[nodiscard]] const Program& program() const { return program_; }

    /// True if it starts with a stack pointer and a reset vector, wherever it belongs.
    [[nodiscard]] bool has_vector_table() const;
    /// Moves a floating image to `address`, or else to where its vectors point.
    void place(std::optional<Address> address);

    /// The rest is for an image that has its place.
    [[nodiscard]] Address vector_table() const;
    [[nodiscard]] std::uint32_t initial_sp() const { return program_.word_at(vector_table()).value_or(0); }
    [[nodiscard]] std::vector<Address> handlers() const { return read_vectors(program_, vector_table()); }
    /// Made when first asked for.
    [[nodiscard]] const CodeSurvey& survey() const;

private:
    [[nodiscard]] std::optional<Address> place_by_vectors() const;

    Program& program_;
    mutable std::optional<CodeSurvey> survey_;
};

} // namespace everycycle::analyzer
