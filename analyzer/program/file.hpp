#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace everycycle::analyzer {

inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{512} << 20;

struct InputFile {
    std::filesystem::path path;
    std::string content;
};

/// Reads a whole regular file. Throws InputError, with the path, if there is none or it is larger than `limit`.
InputFile read_input_file(const std::filesystem::path& path, std::uintmax_t limit = max_file_bytes);

} // namespace everycycle::analyzer
