#pragma once

#include "program/file.hpp"

#include <optional>
#include <vector>

/// What the readers of maps share.
namespace everycycle::analyzer::mcs51 {

/// The first few that blanks separate. No row that matters has more.
std::vector<std::string_view> words_of(std::string_view line);

/// The file that has the same folder and stem as another, and this extension in either case.
std::optional<InputFile> read_file_beside(const std::filesystem::path& other, std::string_view extension);

} // namespace everycycle::analyzer::mcs51
