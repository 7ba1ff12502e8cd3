#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace everycycle::analyzer {

/// Goes through the rows of a CSV file that hold anything. The text and the file's name must outlive it.
class CsvRows {
public:
    CsvRows(std::string_view text, const std::string& file);

    bool next();
    /// Throws InputError with the file and the row's line.
    [[noreturn]] void fail(std::string_view problem) const;
    [[nodiscard]] char separator() const { return separator_; }
    /// The file has one column, so a comma in the rows to come is part of a number.
    void stop_separating() { separator_ = '\n'; }

    /// Without quotes, or blanks around them.
    std::vector<std::string> cells;

private:
    void read_row();

    std::string_view rest_;
    const std::string& file_;
    char separator_;
    std::size_t line_ = 1;
    std::size_t next_line_ = 1;
};

} // namespace everycycle::analyzer
