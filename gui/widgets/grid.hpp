#pragma once

#include "models/cell_delegate.hpp"
#include "models/table_model.hpp"

#include <QTreeView>

namespace everycycle::gui {

/// The look and the habits that all tables and trees share. Its actions make up its context menu.
class Grid : public QTreeView {
public:
    using Kind = CellDelegate::Kind;

    /// Shown while there are no rows.
    void set_placeholder(const QString& text);
    /// Shares the width out. A column that the user has dragged stays as it is until its share changes.
    void fit_columns();
    /// Sorts, largest first, and lets the user sort by any column.
    void sort_by(int column);

protected:
    Grid(const char* name, Kind kind);

    [[nodiscard]] virtual const Table& table() const = 0;
    [[nodiscard]] virtual QString csv() const = 0;

    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    QString placeholder_;
    /// The widths that were last set here.
    std::vector<int> fitted_;
};

/// A grid over a TableModel, which speaks of items rather than indexes.
class TableGrid : public Grid {
    Q_OBJECT

public:
    explicit TableGrid(const char* name, Kind kind = Kind::Figures);

    void update_table(Table table);
    void replace_table(Table table);

    [[nodiscard]] std::optional<Item> current_item() const;
    [[nodiscard]] std::vector<Item> selected_items() const;
    /// Emits nothing. It scrolls only to a row that is out of sight and newly selected, unless that is to be on top.
    void select(std::optional<Item> item, ScrollHint hint = EnsureVisible);

signals:
    /// By the user.
    void picked(Item item);
    void cell_clicked(Item item, int column);
    /// By a double click or Enter.
    void opened(Item item);

protected:
    [[nodiscard]] const Table& table() const override { return model_.table(); }
    [[nodiscard]] QString csv() const override { return model_.csv(); }
    void selectionChanged(const QItemSelection& selected, const QItemSelection& deselected) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    TableModel model_;
    bool changing_ = false;
};

} // namespace everycycle::gui
