#include "widgets/log_view.hpp"

#include "widgets/theme.hpp"

#include <QScrollBar>
#include <QTextBlock>

namespace everycycle::gui {
namespace {

constexpr int log_lines_kept = 5000;
/// A paragraph is laid out anew whenever it grows, so output without line ends gets some.
constexpr qsizetype longest_log_line = 1000;

QString with_long_lines_broken(const QString& text, qsizetype column) {
    QString broken;
    broken.reserve(text.size());
    for (const QChar character : text) {
        if (column >= longest_log_line && character != '\n' && !character.isLowSurrogate()) {
            broken += '\n';
            column = 0;
        }
        broken += character;
        column = character == '\n' ? 0 : column + 1;
    }
    return broken;
}

} // namespace

LogView::LogView(const char* name, const QString& placeholder) {
    setObjectName(name);
    setPlaceholderText(placeholder);
    setReadOnly(true);
    setLineWrapMode(NoWrap);
    setFrameShape(NoFrame);
    setFont(code_font());
    setMaximumBlockCount(log_lines_kept);
}

void LogView::append(const QString& text, const QColor& colour) {
    QScrollBar* bar = verticalScrollBar();
    const bool at_end = bar->value() == bar->maximum();
    QTextCharFormat format;
    if (colour.isValid()) {
        format.setForeground(colour);
    }
    QTextCursor end(document());
    end.movePosition(QTextCursor::End);
    end.insertText(with_long_lines_broken(text, end.positionInBlock()), format);
    if (at_end) {
        bar->setValue(bar->maximum());
    }
}

} // namespace everycycle::gui
