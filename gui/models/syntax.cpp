#include "models/syntax.hpp"

#include "widgets/theme.hpp"

#include <QRegularExpression>

#include <array>

namespace everycycle::gui {
namespace {

/// No window is wider.
constexpr qsizetype longest_source_line = 500;

/// The groups of each pattern are a comment, a quotation, a number and a keyword.
constexpr int comment_group = 1;

const QRegularExpression& source_tokens() {
    static const QRegularExpression pattern(
        R"re((//.*|/\*.*?(?:\*/|$))|("(?:\\.|[^"\\])*"|'(?:\\.[^']{0,8}|[^'\\])')|(\b\d[\w.]*)|(^\s*#\s*\w+|\b(?:)re"
        "as|asm|auto|bit|bool|break|case|catch|char|class|const|constexpr|continue|default|delete|do|double|else|enum|"
        "explicit|extern|false|float|fn|for|goto|if|impl|inline|int|interrupt|let|long|loop|match|mod|mut|namespace|"
        "new|noexcept|nullptr|operator|override|private|protected|pub|public|register|return|sbit|self|sfr|short|"
        "signed|size_t|sizeof|static|struct|switch|template|this|throw|trait|true|try|typedef|typename|union|unsafe|"
        R"re(unsigned|use|using|virtual|void|volatile|while|xdata|u?int\d+_t)\b))re");
    return pattern;
}

const QRegularExpression& instruction_tokens() {
    static const QRegularExpression pattern(R"((;.*)|(<.*>)|(#-?\w+|\b\d\w*)|(^\S+))");
    return pattern;
}

QList<QTextLayout::FormatRange> token_formats(const QRegularExpression& tokens, const QString& text, int shift) {
    const std::array inks{colours().muted, colours().quoted, colours().literal, colours().keyword};
    QList<QTextLayout::FormatRange> ranges;
    for (const QRegularExpressionMatch& token : tokens.globalMatch(text)) {
        QTextCharFormat format;
        format.setForeground(inks[token.lastCapturedIndex() - comment_group]);
        const int start = std::max(static_cast<int>(token.capturedStart()) - shift, 0);
        ranges.append({start, static_cast<int>(token.capturedEnd()) - shift - start, format});
    }
    return ranges;
}

/// A line that starts in a comment is read as if the comment opened just before it.
constexpr QLatin1StringView comment_opener("/* ");

bool ends_in_comment(const QString& line) {
    QString last;
    for (const QRegularExpressionMatch& token : source_tokens().globalMatch(line)) {
        last = token.captured(comment_group);
    }
    return last.startsWith("/*") && (last.size() < 4 || !last.endsWith("*/"));
}

} // namespace

SourceText::SourceText(QString text) {
    text.replace("\r\n", "\n").replace('\r', '\n');
    bool in_comment = false;
    for (const QStringView whole : QStringView(text).tokenize(u'\n')) {
        lines_.push_back({whole.left(longest_source_line).toString(), in_comment});
        if (whole.contains(in_comment ? u"*/" : u"/*")) {
            in_comment = ends_in_comment(in_comment ? comment_opener + whole.toString() : whole.toString());
        }
    }
    if (lines_.back().text.isEmpty()) {
        lines_.pop_back();
    }
}

QList<QTextLayout::FormatRange> SourceText::formats(std::size_t index) const {
    const Line& line = lines_[index];
    return line.starts_in_comment ? token_formats(source_tokens(), comment_opener + line.text, comment_opener.size())
                                  : token_formats(source_tokens(), line.text, 0);
}

QList<QTextLayout::FormatRange> instruction_formats(const QString& text) {
    return token_formats(instruction_tokens(), text, 0);
}

} // namespace everycycle::gui
