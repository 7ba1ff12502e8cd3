#pragma once

#include <QString>

#include <filesystem>
#include <string_view>

class QLabel;
class QLineEdit;

namespace everycycle::gui {

[[nodiscard]] QString qt(std::string_view utf8);
[[nodiscard]] QString path_text(const std::filesystem::path& path);
[[nodiscard]] std::filesystem::path to_path(const QString& text);

// Qt reads markup in labels and tooltips, and '&' in menus. Text from firmware goes through these, and stays text.
[[nodiscard]] QLabel* plain_label(const QString& text = {}, const char* style = "");
/// A plain label that stands above a table or a chart.
[[nodiscard]] QLabel* heading_label(const char* name);
[[nodiscard]] QString plain_tip(const QString& text);
[[nodiscard]] QString plain_menu_text(QString text);

[[nodiscard]] QLineEdit* line_edit(const char* name, const QString& placeholder);

} // namespace everycycle::gui
