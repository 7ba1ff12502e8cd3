#include "program/mcs51/text_file.hpp"

#include "program/text.hpp"

namespace everycycle::analyzer::mcs51 {

std::vector<std::string_view> words_of(std::string_view line) {
    constexpr std::size_t max_words = 12;
    std::vector<std::string_view> words;
    while (!line.empty() && words.size() < max_words) {
        if (const std::string_view word = take_until(line, " \t\f"); !word.empty()) {
            words.push_back(word);
        }
    }
    return words;
}

std::optional<InputFile> read_file_beside(const std::filesystem::path& other, std::string_view extension) {
    const std::string wanted = other.stem().string() + std::string{extension};
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator{other.has_parent_path() ? other.parent_path() : ".", ignored}) {
        if (equal_ignoring_case(entry.path().filename().string(), wanted) && entry.is_regular_file(ignored)) {
            return read_input_file(entry.path());
        }
    }
    return std::nullopt;
}

} // namespace everycycle::analyzer::mcs51
