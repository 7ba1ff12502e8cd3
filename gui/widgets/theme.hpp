#pragma once

#include <QColor>
#include <QFont>

#include <cstdint>
#include <functional>
#include <string_view>

class QPainter;
class QRect;

namespace everycycle::gui {

enum class Theme : std::uint8_t { Light, Dark };

struct Colours {
    QColor window, base, stripe, border, text, muted, accent, selection;
    QColor bar, heat, good, bad, caution;
    QColor keyword, literal, quoted;
    /// A fill that stands out among those of `colour_of`.
    QColor match = QRgb{0xc9a2ff};
};

/// Restyles the whole application.
void apply_theme(Theme theme);
[[nodiscard]] const Colours& colours();
/// A fill that dark text can be read on. A name has the same one in every view and every run.
[[nodiscard]] QColor colour_of(std::string_view name);
/// Writes in a box of such a fill. The text is asked for only if there is room for some of it.
void label_box(QPainter& painter, const QRect& box, const std::function<QString()>& text);
/// `share` of `over` on top of `under`.
[[nodiscard]] QColor blend(const QColor& under, const QColor& over, double share);
[[nodiscard]] QFont code_font();

} // namespace everycycle::gui
