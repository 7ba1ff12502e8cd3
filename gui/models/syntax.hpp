#pragma once

#include <QTextLayout>

namespace everycycle::gui {

/// The lines of a source file, with colours for C, C++, Rust and assembler.
class SourceText {
public:
    SourceText() = default;
    explicit SourceText(QString text);

    [[nodiscard]] std::size_t line_count() const { return lines_.size(); }
    [[nodiscard]] const QString& line(std::size_t index) const { return lines_[index].text; }
    [[nodiscard]] QList<QTextLayout::FormatRange> formats(std::size_t index) const;

private:
    struct Line {
        QString text;
        bool starts_in_comment = false;
    };

    std::vector<Line> lines_;
};

[[nodiscard]] QList<QTextLayout::FormatRange> instruction_formats(const QString& text);

} // namespace everycycle::gui
