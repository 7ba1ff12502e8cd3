#pragma once

#include <QPlainTextEdit>

namespace everycycle::gui {

/// Plain text that grows at its end, and keeps its last lines.
class LogView : public QPlainTextEdit {
public:
    LogView(const char* name, const QString& placeholder);

    /// Stays at the end, unless the user has scrolled away from it.
    void append(const QString& text, const QColor& colour = {});
};

} // namespace everycycle::gui
