#pragma once

#include <QStyledItemDelegate>

namespace everycycle::gui {

/// Paints a cell with its bar and its syntax colours, from the roles of models/table.hpp alone.
class CellDelegate : public QStyledItemDelegate {
public:
    enum class Kind : std::uint8_t { Figures, Code };
    /// In pixels, on either side of the text.
    static constexpr int padding = 6;

    CellDelegate(Kind kind, QObject* parent) : QStyledItemDelegate(parent), kind_(kind) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override;
    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override;

private:
    void paint_bar(QPainter& painter, QRectF area, double share, double stalls) const;

    Kind kind_;
};

} // namespace everycycle::gui
