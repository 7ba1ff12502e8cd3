#include "widgets/text.hpp"

#include <QFile>
#include <QLabel>
#include <QLineEdit>

namespace everycycle::gui {

QString qt(std::string_view utf8) { return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size())); }

QString path_text(const std::filesystem::path& path) { return QFile::decodeName(path.c_str()); }

std::filesystem::path to_path(const QString& text) { return QFile::encodeName(text).toStdString(); }

QLabel* plain_label(const QString& text, const char* style) {
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setProperty("style", style);
    return label;
}

QLabel* heading_label(const char* name) {
    QLabel* label = plain_label();
    label->setObjectName(name);
    label->setWordWrap(true);
    label->setMinimumWidth(1);
    label->setContentsMargins(10, 8, 10, 8);
    return label;
}

QString plain_tip(const QString& text) {
    return text.isEmpty() ? text : "<p style='white-space:pre-wrap'>" + text.toHtmlEscaped() + "</p>";
}

QString plain_menu_text(QString text) { return text.replace('&', "&&"); }

QLineEdit* line_edit(const char* name, const QString& placeholder) {
    auto* edit = new QLineEdit;
    edit->setObjectName(name);
    edit->setAccessibleName(name);
    edit->setPlaceholderText(placeholder);
    return edit;
}

} // namespace everycycle::gui
