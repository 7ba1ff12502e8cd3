#pragma once

#include "machine/error.hpp"

#include <array>
#include <charconv>
#include <concepts>
#include <string>
#include <string_view>

/// SQLite takes a tenth of a microsecond for each value, and a large program has millions. So the long tables of
/// integers are kept in blocks of rows, as JSON arrays of arrays, and a view of the table's name unpacks them for SQL.
namespace everycycle::analyzer::store {

class BlockWriter {
public:
    void add_row(const auto& item, const auto& describe) {
        text_ += text_.empty() ? "[[" : ",[";
        describe(*this, item);
        text_.back() = ']';
    }
    void operator()(std::string_view /*name*/, std::unsigned_integral auto value) {
        std::array<char, 24> digits;
        char* end = std::to_chars(digits.begin(), digits.end(), value).ptr;
        *end++ = ',';
        text_.append(digits.data(), end);
    }
    void operator()(std::string_view name, bool value) { (*this)(name, value ? 1U : 0U); }
    [[nodiscard]] std::string finish() && { return std::move(text_) + ']'; }

private:
    std::string text_;
};

/// Reads just what `BlockWriter` writes. Throws InputError for anything else.
class BlockReader {
public:
    explicit BlockReader(std::string_view text) : rest_(text) { expect('['); }

    /// False if it was the last.
    bool read_row(auto& item, const auto& describe) {
        separator_ = '[';
        describe(*this, item);
        expect(']');
        const bool more = rest_ != "]";
        expect(more ? ',' : ']');
        return more;
    }
    void operator()(std::string_view /*name*/, std::unsigned_integral auto& value) {
        expect(separator_);
        separator_ = ',';
        const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
        require(error == std::errc{});
        rest_.remove_prefix(end - rest_.data());
    }
    void operator()(std::string_view name, bool& value) {
        unsigned number = 0;
        (*this)(name, number);
        require(number <= 1);
        value = number != 0;
    }

private:
    void expect(char character) {
        require(rest_.starts_with(character));
        rest_.remove_prefix(1);
    }
    static void require(bool valid) {
        if (!valid) {
            throw InputError("a block of rows is not valid");
        }
    }

    std::string_view rest_;
    char separator_ = '[';
};

} // namespace everycycle::analyzer::store
