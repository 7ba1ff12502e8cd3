#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <string_view>

namespace everycycle::test {

inline std::string sample(std::string_view file) { return std::string(EVERYCYCLE_SAMPLES_DIR "/").append(file); }

inline std::string content_of(const std::filesystem::path& path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

/// A folder that goes with the test.
class Scratch {
public:
    Scratch() : folder_(std::filesystem::temp_directory_path() / "everycycle-test-XXXXXX") {
        ::mkdtemp(folder_.data());
    }
    ~Scratch() {
        std::error_code ignored;
        std::filesystem::remove_all(folder_, ignored);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;

    [[nodiscard]] std::string path(std::string_view name = "") const { return (folder_ + "/").append(name); }

    std::string write(std::string_view name, std::string_view content) const {
        std::ofstream(path(name), std::ios::binary) << content;
        return path(name);
    }

private:
    std::string folder_;
};

} // namespace everycycle::test
