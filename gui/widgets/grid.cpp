#include "widgets/grid.hpp"

#include "widgets/theme.hpp"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>

#include <algorithm>

namespace everycycle::gui {

namespace {

/// Flat headings. The styles draw the sort arrow over one that is set flush right.
class GridHeader : public QHeaderView {
public:
    GridHeader() : QHeaderView(Qt::Horizontal) {}

protected:
    [[nodiscard]] QSize sectionSizeFromContents(int /*section*/) const override {
        return {0, fontMetrics().height() + 10};
    }

    void paintSection(QPainter* painter, const QRect& area, int section) const override {
        const int alignment = model()->headerData(section, Qt::Horizontal, Qt::TextAlignmentRole).toInt();
        const bool sorted = isSortIndicatorShown() && section == sortIndicatorSection();
        QString text = model()->headerData(section, Qt::Horizontal).toString();
        if (sorted) {
            const QString arrow = sortIndicatorOrder() == Qt::AscendingOrder ? "▴" : "▾";
            text = (alignment & Qt::AlignRight) != 0 ? arrow + ' ' + text : text + ' ' + arrow;
        }
        painter->fillRect(area, colours().border);
        painter->fillRect(area.adjusted(0, 1, 0, -1), colours().base);
        painter->setFont(QApplication::font());
        painter->setPen(sorted ? colours().text : colours().muted);
        painter->drawText(area.adjusted(CellDelegate::padding, 0, -CellDelegate::padding, 0), alignment, text);
    }
};

} // namespace

Grid::Grid(const char* name, Kind kind) {
    setHeader(new GridHeader);
    setObjectName(name);
    setItemDelegate(new CellDelegate(kind, this));
    setFrameShape(NoFrame);
    setUniformRowHeights(true);
    setRootIsDecorated(false);
    setAlternatingRowColors(kind == Kind::Figures);
    setContextMenuPolicy(Qt::ActionsContextMenu);
    setExpandsOnDoubleClick(false);
    header()->setMinimumSectionSize(0);
    if (kind == Kind::Code) {
        setFont(code_font());
        setSelectionMode(ContiguousSelection);
    }
    addAction("Copy as CSV", QKeySequence::Copy, this, [this] {
        QApplication::clipboard()->setText(csv());
    })->setShortcutContext(Qt::WidgetShortcut);
}

void Grid::set_placeholder(const QString& text) {
    placeholder_ = text;
    viewport()->update();
}

void Grid::fit_columns() {
    constexpr int least_flexible_digits = 12;
    const auto pixels = [digit = QFontMetricsF(font()).horizontalAdvance('0')](int digits) {
        return qCeil(digits * digit);
    };
    std::vector<int> widths;
    int room = viewport()->width();
    for (const Column& column : table().columns) {
        room -= isColumnHidden(static_cast<int>(widths.size())) ? 0 : pixels(column.width);
        widths.push_back(pixels(column.width));
    }
    if (const auto flexible = static_cast<int>(std::ranges::count(widths, 0)); flexible > 0) {
        std::ranges::replace(widths, 0, std::max(room / flexible, pixels(least_flexible_digits)));
    }
    for (int column = 0; column < std::ssize(widths); ++column) {
        if (widths.size() != fitted_.size() || widths[column] != fitted_[column]) {
            setColumnWidth(column, widths[column]);
        }
    }
    fitted_ = std::move(widths);
}

void Grid::sort_by(int column) {
    header()->setSortIndicator(column, Qt::DescendingOrder);
    setSortingEnabled(true);
}

void Grid::paintEvent(QPaintEvent* event) {
    QTreeView::paintEvent(event);
    if (model()->rowCount() == 0) {
        QPainter painter(viewport());
        painter.setFont(QApplication::font());
        painter.setPen(colours().muted);
        painter.drawText(viewport()->rect().adjusted(16, 0, -16, 0), Qt::AlignCenter | Qt::TextWordWrap, placeholder_);
    }
}

void Grid::resizeEvent(QResizeEvent* event) {
    QTreeView::resizeEvent(event);
    fit_columns();
}

TableGrid::TableGrid(const char* name, Kind kind) : Grid(name, kind) {
    setModel(&model_);
    connect(this, &Grid::clicked, this,
            [this](const QModelIndex& at) { emit cell_clicked(model_.item(at), at.column()); });
    connect(this, &Grid::doubleClicked, this, [this](const QModelIndex& at) { emit opened(model_.item(at)); });
}

void TableGrid::update_table(Table table) {
    const QScopedValueRollback guard(changing_, true);
    // Qt would pass the selection on to a neighbour.
    if (const auto item = current_item(); item && std::ranges::find(table.items, *item) == table.items.end()) {
        selectionModel()->clear();
    }
    model_.update(std::move(table));
    fit_columns();
}

void TableGrid::replace_table(Table table) {
    model_.replace(std::move(table));
    fit_columns();
}

std::optional<Item> TableGrid::current_item() const {
    return selectionModel()->isSelected(currentIndex()) ? std::optional(model_.item(currentIndex())) : std::nullopt;
}

std::vector<Item> TableGrid::selected_items() const {
    std::vector<Item> items;
    for (const QModelIndex& index : selectionModel()->selectedRows()) {
        items.push_back(model_.item(index));
    }
    std::ranges::sort(items);
    return items;
}

void TableGrid::select(std::optional<Item> item, ScrollHint hint) {
    if (item == current_item() && hint != PositionAtTop) {
        return;
    }
    const QScopedValueRollback guard(changing_, true);
    const QModelIndex index = item ? model_.index_of(*item) : QModelIndex();
    if (const int top = visualRect(index).top();
        hint == PositionAtTop || top < 0 || top + rowHeight(index) > viewport()->height()) {
        scrollTo(index, hint);
    }
    selectionModel()->setCurrentIndex(index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void TableGrid::selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) {
    Grid::selectionChanged(selected, deselected);
    if (!changing_ && !selected.isEmpty()) {
        emit picked(model_.item(selected.constFirst().topLeft()));
    }
}

void TableGrid::keyPressEvent(QKeyEvent* event) {
    if (const auto item = current_item(); item && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        emit opened(*item);
    } else {
        Grid::keyPressEvent(event);
    }
}

} // namespace everycycle::gui
