#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace everycycle::analyzer {

struct Sample {
    std::filesystem::path path;
    /// One line.
    std::string description;
};

/// The firmware that comes with the running program, in its build tree or installed. The best demonstration is first.
std::vector<Sample> list_samples();

} // namespace everycycle::analyzer
