#include "program/samples.hpp"

#include <fstream>

namespace everycycle::analyzer {

std::vector<Sample> list_samples() {
    std::error_code ignored;
    const auto prefix = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path();
    std::vector<Sample> samples;
    for (const auto& folder : {prefix / "samples", prefix / "share/everycycle/samples"}) {
        std::ifstream index{folder / "index.tsv"};
        for (std::string file, description; std::getline(index, file, '\t') && std::getline(index, description);) {
            samples.push_back({folder / file, description});
        }
    }
    return samples;
}

} // namespace everycycle::analyzer
