#include "models/table.hpp"

#include "report/text.hpp"
#include "widgets/text.hpp"

#include <algorithm>
#include <numeric>

namespace everycycle::gui {
namespace {

template <typename Key, typename Less>
void sort_by_key(std::span<Item> rows, const std::function<Key(Item)>& key_of, Qt::SortOrder order, Less less) {
    std::vector<std::pair<Key, Item>> keyed;
    keyed.reserve(rows.size());
    for (const Item item : rows) {
        keyed.emplace_back(key_of(item), item);
    }
    std::stable_sort(keyed.begin(), keyed.end(), [&](const auto& a, const auto& b) {
        return order == Qt::AscendingOrder ? less(a.first, b.first) : less(b.first, a.first);
    });
    std::transform(keyed.begin(), keyed.end(), rows.begin(), [](const auto& entry) { return entry.second; });
}

QVariant alignment_of(const Column& column) {
    return (Qt::AlignVCenter | (column.number ? Qt::AlignRight : Qt::AlignLeft)).toInt();
}

QString csv_text(const QString& text) { return qt(analyzer::csv_field(text.toStdString())); }

} // namespace

QVariant Table::cell(Item item, int column, int role) const {
    const Column& source = columns[column];
    if (role == Qt::DisplayRole) {
        return source.text(item);
    }
    if (role == Qt::TextAlignmentRole) {
        return alignment_of(source);
    }
    QVariant value = source.extra ? source.extra(item, role) : QVariant();
    if (!value.isValid() && row_data) {
        value = row_data(item, role);
    }
    if (role == Qt::ToolTipRole) {
        return plain_tip(value.isValid() || source.number ? value.toString() : source.text(item));
    }
    return value;
}

QVariant Table::header(int column, int role) const {
    if (column < 0 || column >= std::ssize(columns)) {
        return {};
    }
    const Column& source = columns[column];
    switch (role) {
    case Qt::DisplayRole: return source.title;
    case Qt::ToolTipRole: return source.help;
    case Qt::TextAlignmentRole: return alignment_of(source);
    case Qt::InitialSortOrderRole: return source.number ? Qt::DescendingOrder : Qt::AscendingOrder;
    default: return {};
    }
}

void Table::sort(std::span<Item> rows, int column, Qt::SortOrder order) const {
    if (column < 0 || column >= std::ssize(columns)) {
        return;
    }
    if (const Column& key = columns[column]; key.number) {
        sort_by_key(rows, key.number, order, std::less{});
    } else {
        sort_by_key<QString>(
            rows, [&key](Item item) { return key.text(item).toCaseFolded(); }, order, std::less{});
    }
}

QString Table::csv(std::span<const Item> rows) const {
    QStringList fields;
    for (const Column& column : columns) {
        fields += csv_text(column.unit.isEmpty() ? column.title : column.title + " (" + column.unit + ")");
    }
    QString result = fields.join(',') + '\n';
    for (const Item item : rows) {
        fields.clear();
        for (const Column& column : columns) {
            const QString text = column.text(item);
            fields += column.number && !text.isEmpty() ? QString::number(column.number(item), 'g', 16) : csv_text(text);
        }
        result += fields.join(',') + '\n';
    }
    return result;
}

std::vector<Item> all_items(std::size_t count) {
    std::vector<Item> items(count);
    std::iota(items.begin(), items.end(), Item{0});
    return items;
}

} // namespace everycycle::gui
