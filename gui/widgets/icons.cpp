#include "widgets/icons.hpp"

#include "widgets/theme.hpp"

#include <QIconEngine>
#include <QPainter>

namespace everycycle::gui {
namespace {

/// Glyphs are laid out on a square of this side.
constexpr double glyph_grid = 24;

void stroke(QPainter& painter, const QList<QPointF>& points) { painter.drawPolyline(QPolygonF(points)); }

void fill_with(QPainter& painter, const QColor& colour) {
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
}

void draw_logo(QPainter& painter) {
    fill_with(painter, QRgb{0x2563eb});
    painter.drawRoundedRect(QRectF(1, 1, 22, 22), 5, 5);
    painter.setBrush(QColor(QRgb{0xfdba4d}));
    painter.drawRoundedRect(QRectF(5, 5.5, 14, 3), 1, 1);
    painter.setBrush(Qt::white);
    painter.drawRoundedRect(QRectF(5, 10.5, 9, 3), 1, 1);
    painter.drawRoundedRect(QRectF(5, 15.5, 5, 3), 1, 1);
}

void draw_marker(QPainter& painter, Glyph glyph) {
    if (glyph != Glyph::Pc) {
        fill_with(painter, colours().bad);
        painter.drawEllipse(QPointF(12, 12), 9, 9);
    }
    if (glyph != Glyph::Breakpoint) {
        fill_with(painter, QRgb{0xf5b920});
        painter.drawPolygon(QPolygonF({{3, 8.5}, {11, 8.5}, {11, 3}, {22, 12}, {11, 21}, {11, 15.5}, {3, 15.5}}));
    }
}

void draw_glyph(QPainter& painter, Glyph glyph) {
    constexpr int degree = 16;
    const auto instruction = [&painter] { painter.drawEllipse(QPointF(12, 19.5), 1.2, 1.2); };
    switch (glyph) {
    case Glyph::Logo: draw_logo(painter); break;
    case Glyph::Open: painter.drawPolygon(QPolygonF({{3, 5}, {9, 5}, {11, 8}, {21, 8}, {21, 19}, {3, 19}})); break;
    case Glyph::Run:
        fill_with(painter, colours().good);
        painter.drawPolygon(QPolygonF({{6, 3.5}, {20.5, 12}, {6, 20.5}}));
        break;
    case Glyph::Stop:
        fill_with(painter, colours().bad);
        painter.drawRoundedRect(QRectF(5, 5, 14, 14), 2, 2);
        break;
    case Glyph::StepInto:
        stroke(painter, {{12, 3}, {12, 14}, {7.5, 9.5}, {12, 14}, {16.5, 9.5}});
        instruction();
        break;
    case Glyph::StepOver:
        painter.drawArc(QRectF(3, 6, 18, 18), 25 * degree, 145 * degree);
        stroke(painter, {{21, 6}, {21, 12}, {15, 12}});
        instruction();
        break;
    case Glyph::StepOut:
        stroke(painter, {{12, 14}, {12, 3}, {7.5, 7.5}, {12, 3}, {16.5, 7.5}});
        instruction();
        break;
    case Glyph::Reset:
        painter.drawArc(QRectF(4, 4, 16, 16), 190 * degree, 320 * degree);
        stroke(painter, {{4, 3.5}, {4, 9}, {9.5, 9}});
        break;
    case Glyph::Chip:
        painter.drawRoundedRect(QRectF(6, 6, 12, 12), 1.5, 1.5);
        for (const double pin : {9.5, 14.5}) {
            painter.drawLines(
                QList<QLineF>{{pin, 2.5, pin, 6}, {pin, 18, pin, 21.5}, {2.5, pin, 6, pin}, {18, pin, 21.5, pin}});
        }
        break;
    case Glyph::Close: stroke(painter, {{7, 7}, {17, 17}, {12, 12}, {17, 7}, {7, 17}}); break;
    case Glyph::Breakpoint:
    case Glyph::Pc:
    case Glyph::PcAtBreakpoint: draw_marker(painter, glyph); break;
    }
}

class GlyphEngine : public QIconEngine {
public:
    explicit GlyphEngine(Glyph glyph) : glyph_(glyph) {}

    [[nodiscard]] QIconEngine* clone() const override { return new GlyphEngine(glyph_); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State /*state*/) override {
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setOpacity(mode == QIcon::Disabled ? 0.3 : 1.0);
        painter->translate(rect.topLeft());
        painter->scale(rect.width() / glyph_grid, rect.height() / glyph_grid);
        painter->setPen(QPen(colours().text, 1.9, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        draw_glyph(*painter, glyph_);
        painter->restore();
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State state) override {
        QPixmap pixmap(size);
        pixmap.fill(Qt::transparent);
        QPainter painter(&pixmap);
        paint(&painter, pixmap.rect(), mode, state);
        return pixmap;
    }

private:
    Glyph glyph_;
};

} // namespace

QIcon icon(Glyph glyph) { return QIcon(new GlyphEngine(glyph)); }

} // namespace everycycle::gui
