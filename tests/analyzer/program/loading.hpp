#pragma once

#include "machine/error.hpp"
#include "program/file.hpp"
#include "program/loader.hpp"

#include <gmock/gmock.h>

#include <cstdlib>
#include <fstream>

namespace everycycle::analyzer {

inline std::filesystem::path built_file(const std::string& name) {
    return std::filesystem::path{EVERYCYCLE_SAMPLES_DIR} / name;
}
inline std::string built_content(const std::string& name) { return read_input_file(built_file(name)).content; }
inline Program load_built(const std::string& name) { return load_program({built_file(name)}); }

/// Matches a callable that throws an InputError whose message holds the text.
inline auto refuses_with(const std::string& text) {
    return testing::ThrowsMessage<InputError>(testing::HasSubstr(text));
}

class TemporaryFolder {
public:
    TemporaryFolder() {
        std::string name = testing::TempDir() + "everycycle-XXXXXX";
        path_ = mkdtemp(name.data());
    }
    ~TemporaryFolder() { std::filesystem::remove_all(path_); }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    std::filesystem::path write(const std::string& name, std::string_view content = "") {
        std::filesystem::create_directories((path_ / name).parent_path());
        std::ofstream{path_ / name, std::ios::binary} << content;
        return path_ / name;
    }

private:
    std::filesystem::path path_;
};

} // namespace everycycle::analyzer
