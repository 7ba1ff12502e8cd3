#include "widgets/theme.hpp"

#include <QApplication>
#include <QFontDatabase>
#include <QPainter>
#include <QPalette>
#include <QStyle>

namespace everycycle::gui {
namespace {

const Colours light_colours{.window = QRgb{0xf1f3f6},
                            .base = QRgb{0xffffff},
                            .stripe = QRgb{0xf8f9fb},
                            .border = QRgb{0xd8dce3},
                            .text = QRgb{0x1d2330},
                            .muted = QRgb{0x687183},
                            .accent = QRgb{0x2563eb},
                            .selection = QRgb{0xd6e4ff},
                            .bar = QRgb{0x5b93f5},
                            .heat = QRgb{0xf97316},
                            .good = QRgb{0x16934a},
                            .bad = QRgb{0xdc2626},
                            .caution = QRgb{0xd99a06},
                            .keyword = QRgb{0x7c3aed},
                            .literal = QRgb{0x0e7490},
                            .quoted = QRgb{0x15803d}};

const Colours dark_colours{.window = QRgb{0x23272f},
                           .base = QRgb{0x181b21},
                           .stripe = QRgb{0x1c2027},
                           .border = QRgb{0x373d49},
                           .text = QRgb{0xe2e6ed},
                           .muted = QRgb{0x929bab},
                           .accent = QRgb{0x6ba4ff},
                           .selection = QRgb{0x28406b},
                           .bar = QRgb{0x4a86e8},
                           .heat = QRgb{0xf0812f},
                           .good = QRgb{0x4ac97c},
                           .bad = QRgb{0xf26d6d},
                           .caution = QRgb{0xeab839},
                           .keyword = QRgb{0xc4a2fc},
                           .literal = QRgb{0x62cfe6},
                           .quoted = QRgb{0x8fd694}};

const Colours* present_colours = &light_colours;

constexpr auto style_sheet = R"(
QToolBar { border: none; border-bottom: 1px solid @border; background: @window; padding: 3px 6px; spacing: 2px; }
QToolBar::separator { background: @border; width: 1px; margin: 5px 6px; }
QToolButton { border: none; border-radius: 4px; padding: 4px 6px; }
QToolButton:hover { background: @border; }
QToolButton[style="segment"] { border: 1px solid @border; border-radius: 0; padding: 3px 4px; background: @base; }
QToolButton[style="segment"]:checked { background: @selection; border-color: @accent; }
QStatusBar { border-top: 1px solid @border; }
QStatusBar::item { border: none; }
QStatusBar QLabel { padding: 1px 8px; }
QMainWindow::separator, QSplitter::handle { background: @border; width: 1px; height: 1px; }
QDockWidget::title { background: @window; padding: 6px 10px; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { color: @muted; padding: 6px 10px; border: none; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QLineEdit, QPushButton { background: @base; border: 1px solid @border; border-radius: 4px; padding: 3px 4px; }
QLineEdit:focus, QPushButton:focus, QPushButton:hover, QPushButton:default { border-color: @accent; }
QPushButton { padding: 4px 12px; }
QPushButton:pressed { background: @selection; }
QPushButton:flat { background: none; border: none; padding-right: 18px; }
QPushButton::menu-indicator { subcontrol-position: center right; }
QScrollBar { background: @base; border: none; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QAbstractScrollArea::corner { background: @base; border: none; }
QLabel[style="muted"] { color: @muted; }
QLabel[style="notice"] { background: @selection; border: 1px solid @accent; border-radius: 4px; padding: 0 8px; }
QPushButton[style="card"] { border-radius: 8px; }
QPushButton[style="primary"] { background: @accent; color: @base; border: none; border-radius: 6px;
                               padding: 9px 20px; font-weight: bold; }
QToolTip { background: @base; color: @text; border: 1px solid @border; padding: 4px; }
)";

QPalette palette_of(const Colours& c) {
    QPalette palette(c.window, c.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::HighlightedText}) {
        palette.setColor(role, c.text);
        palette.setColor(QPalette::Disabled, role, blend(c.window, c.muted, 0.6));
    }
    palette.setColor(QPalette::Base, c.base);
    palette.setColor(QPalette::AlternateBase, c.stripe);
    palette.setColor(QPalette::Highlight, c.selection);
    palette.setColor(QPalette::PlaceholderText, c.muted);
    palette.setColor(QPalette::Link, c.accent);
    return palette;
}

} // namespace

void apply_theme(Theme theme) {
    present_colours = theme == Theme::Dark ? &dark_colours : &light_colours;
    const Colours& c = colours();
    QString sheet = style_sheet;
    for (const auto& [name, colour] : {std::pair{"@window", c.window},
                                       {"@base", c.base},
                                       {"@border", c.border},
                                       {"@text", c.text},
                                       {"@muted", c.muted},
                                       {"@accent", c.accent},
                                       {"@selection", c.selection}}) {
        sheet.replace(name, colour.name());
    }
    // Widgets under a style sheet keep the palette that they were polished with, so the sheet comes off first.
    qApp->setStyleSheet({});
    QApplication::setStyle("Fusion");
    QApplication::setPalette(palette_of(c));
    qApp->setStyleSheet(sheet);
}

const Colours& colours() { return *present_colours; }

QColor colour_of(std::string_view name) {
    const auto hash = qChecksum(QByteArrayView(name.data(), static_cast<qsizetype>(name.size())));
    const int lightness = present_colours == &dark_colours ? 150 : 175;
    return QColor::fromHsl(8 + hash % 42, 215, lightness + hash / 42 % 24);
}

void label_box(QPainter& painter, const QRect& box, const std::function<QString()>& text) {
    const QRect room = box.adjusted(4, 0, -2, 0);
    if (room.width() > 3 * painter.fontMetrics().averageCharWidth()) {
        painter.setPen(light_colours.text);
        painter.drawText(room, Qt::AlignVCenter | Qt::TextSingleLine,
                         painter.fontMetrics().elidedText(text(), Qt::ElideRight, room.width()));
    }
}

QColor blend(const QColor& under, const QColor& over, double share) {
    const auto mix = [share](int from, int to) { return from + qRound((to - from) * share); };
    return {mix(under.red(), over.red()), mix(under.green(), over.green()), mix(under.blue(), over.blue())};
}

QFont code_font() {
    QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    font.setPointSizeF(QApplication::font().pointSizeF());
    return font;
}

} // namespace everycycle::gui
