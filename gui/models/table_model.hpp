#pragma once

#include "models/table.hpp"

#include <QAbstractTableModel>

namespace everycycle::gui {

/// Shows one table after another. Indexes, and so the selection, stay with their items while the rows re-sort.
class TableModel : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    /// For a table whose items mean what they meant in the last one.
    void update(Table table);
    void replace(Table table);

    [[nodiscard]] const Table& table() const { return table_; }
    [[nodiscard]] Item item(const QModelIndex& index) const { return rows_[index.row()]; }
    [[nodiscard]] QModelIndex index_of(Item item) const;
    [[nodiscard]] QString csv() const { return table_.csv(rows_); }

    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    [[nodiscard]] std::vector<Item> sorted_items() const;
    void drop_rows_missing_from(std::span<const Item> items);
    void append_new_rows();
    void rearrange(std::vector<Item> rows);

    Table table_;
    std::vector<Item> rows_;
    int sort_column_ = -1;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

} // namespace everycycle::gui
