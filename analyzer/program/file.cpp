#include "program/file.hpp"

#include "machine/error.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <fstream>

namespace everycycle::analyzer {

InputFile read_input_file(const std::filesystem::path& path, std::uintmax_t limit) {
    const auto refusal = [&](std::string_view cause) {
        return InputError{fmt::format("cannot read {}: {}", path.string(), cause)};
    };
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(path, error);
    if (error) {
        throw refusal(error == std::errc::not_supported ? "it is not a regular file" : error.message());
    }
    if (size > limit) {
        throw refusal(fmt::format("it is larger than the limit of {} MiB", limit >> 20));
    }
    InputFile file{path, std::string(size, '\0')};
    if (!std::ifstream{path, std::ios::binary}.read(file.content.data(), static_cast<std::streamsize>(size))) {
        throw refusal(std::generic_category().message(errno));
    }
    return file;
}

} // namespace everycycle::analyzer
