#include "models/table_model.hpp"

#include <algorithm>

namespace everycycle::gui {
namespace {

/// Tells in constant time whether an item is among the given ones.
auto membership(std::span<const Item> items) {
    std::vector<char> present(items.empty() ? 0 : *std::max_element(items.begin(), items.end()) + 1);
    for (const Item item : items) {
        present[item] = 1;
    }
    return [present = std::move(present)](Item item) { return item < present.size() && present[item] != 0; };
}

} // namespace

void TableModel::update(Table table) {
    if (table.columns.size() != table_.columns.size()) {
        replace(std::move(table));
        return;
    }
    // Rows go while the table that knows them is still there.
    drop_rows_missing_from(table.items);
    table_ = std::move(table);
    append_new_rows();
    rearrange(sorted_items());
    emit headerDataChanged(Qt::Horizontal, 0, columnCount() - 1);
    if (!rows_.empty()) {
        emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1), {Qt::DisplayRole});
    }
}

void TableModel::replace(Table table) {
    beginResetModel();
    table_ = std::move(table);
    rows_ = sorted_items();
    endResetModel();
}

QModelIndex TableModel::index_of(Item item) const {
    return index(static_cast<int>(std::find(rows_.begin(), rows_.end(), item) - rows_.begin()), 0);
}

int TableModel::rowCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(rows_.size());
}

int TableModel::columnCount(const QModelIndex& parent) const {
    return parent.isValid() ? 0 : static_cast<int>(table_.columns.size());
}

QVariant TableModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? table_.cell(item(index), index.column(), role) : QVariant();
}

QVariant TableModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal ? table_.header(section, role) : QVariant();
}

void TableModel::sort(int column, Qt::SortOrder order) {
    sort_column_ = column;
    sort_order_ = order;
    rearrange(sorted_items());
}

std::vector<Item> TableModel::sorted_items() const {
    std::vector<Item> items = table_.items;
    table_.sort(items, sort_column_, sort_order_);
    return items;
}

void TableModel::drop_rows_missing_from(std::span<const Item> items) {
    // Gathered at the end, any number of scattered rows go in one removal.
    std::vector<Item> rows = rows_;
    const auto kept =
        static_cast<int>(std::stable_partition(rows.begin(), rows.end(), membership(items)) - rows.begin());
    if (kept < rowCount()) {
        rearrange(std::move(rows));
        beginRemoveRows({}, kept, rowCount() - 1);
        rows_.resize(kept);
        endRemoveRows();
    }
}

void TableModel::append_new_rows() {
    if (rows_.size() < table_.items.size()) {
        const auto shown = membership(rows_);
        beginInsertRows({}, rowCount(), static_cast<int>(table_.items.size()) - 1);
        std::remove_copy_if(table_.items.begin(), table_.items.end(), std::back_inserter(rows_), shown);
        endInsertRows();
    }
}

void TableModel::rearrange(std::vector<Item> rows) {
    if (rows == rows_) {
        return;
    }
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    std::swap(rows, rows_);
    for (const QModelIndex& old : persistentIndexList()) {
        changePersistentIndex(old, index_of(rows[old.row()]).siblingAtColumn(old.column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

} // namespace everycycle::gui
