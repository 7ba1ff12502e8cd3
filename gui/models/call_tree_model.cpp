#include "models/call_tree_model.hpp"

#include "views/measure.hpp"
#include "widgets/theme.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::gui {

std::vector<Column> call_columns(const std::shared_ptr<const analyzer::Profile>& profile, Unit unit, Cycles whole,
                                 const std::function<const analyzer::CallNode&(Item)>& node) {
    const auto amount = [=](Cycles analyzer::CallNode::*figure) {
        return [=](Item item) {
            const analyzer::CallNode& each = node(item);
            return (each.context ? Pace(*profile) : Pace(profile->functions[each.function].inclusive))(each.*figure);
        };
    };
    std::vector<Column> columns{
        text_column("Function", 0, [=](Item item) { return node_name(*profile, node(item)); }),
        share_column("%", "Inclusive", whole, std::min(whole, analyzer::cycles_awake(*profile)),
                     [node](Item item) { return node(item).inclusive; }),
        amount_column("Inclusive", "With callees", unit, amount(&analyzer::CallNode::inclusive)),
        amount_column("Self", "Without callees", unit, amount(&analyzer::CallNode::self)),
        count_column("Calls", "By this path", [node](Item item) { return node(item).calls; })};
    columns[0].extra = [node](Item item, int role) {
        return role == Qt::ForegroundRole && node(item).context ? colours().accent : QVariant();
    };
    columns[1].extra = [=, bar = columns[1].extra](Item item, int role) {
        const bool asleep =
            !node(item).context && profile->functions[node(item).function].kind == analyzer::RowKind::Idle;
        return asleep ? QVariant() : bar(item, role);
    };
    return columns;
}

void CallTreeModel::update(std::shared_ptr<const analyzer::Profile> profile, Direction direction, Unit unit) {
    const bool same_tree = graph_ && direction == direction_;
    direction_ = direction;
    graph_.emplace(*profile);
    profile_ = std::move(profile);
    table_.columns =
        call_columns(profile_, unit, profile_->cycles, [this](Item entry) -> auto& { return entries_[entry].node; });

    std::optional<Additions> additions = same_tree ? renew_entries() : std::nullopt;
    if (!additions) {
        beginResetModel();
        entries_.assign(1, {});
        endResetModel();
        return;
    }
    for (auto& [entry, nodes] : *additions) {
        const auto rows = static_cast<int>(children(entry).size());
        beginInsertRows(index_at(entry), rows, rows + static_cast<int>(nodes.size()) - 1);
        adopt(entry, std::move(nodes));
        endInsertRows();
    }
    sort(sort_column_, sort_order_);
}

Table CallTreeModel::table_with_paths() const {
    Table table = table_;
    table.columns.front().text = [this](Item entry) {
        QStringList names;
        for (; entry != root; entry = entries_[entry].parent) {
            names.prepend(table_.columns.front().text(entry));
        }
        return names.join(direction_ == Direction::TopDown ? " > " : " < ");
    };
    return table;
}

void CallTreeModel::clear() {
    beginResetModel();
    graph_.reset();
    entries_.assign(1, {});
    endResetModel();
}

std::optional<CallTreeModel::Additions> CallTreeModel::renew_entries() {
    Additions additions;
    for (Item entry = root; entry < entries_.size(); ++entry) {
        if (!entries_[entry].children) {
            continue;
        }
        std::vector<analyzer::CallNode> nodes = nodes_below(entry);
        for (const Item child : *entries_[entry].children) {
            const auto fresh =
                std::ranges::lower_bound(nodes, entries_[child].node.key(), {}, &analyzer::CallNode::key);
            if (fresh == nodes.end() || fresh->key() != entries_[child].node.key()) {
                return std::nullopt;
            }
            entries_[child].node = std::exchange(*fresh, {fresh->context, fresh->function});
        }
        std::erase_if(nodes, [](const analyzer::CallNode& node) { return node.links.empty(); });
        if (!nodes.empty()) {
            additions.emplace_back(entry, std::move(nodes));
        }
    }
    return additions;
}

std::vector<analyzer::CallNode> CallTreeModel::nodes_below(Item entry) const {
    if (!graph_) {
        return {};
    }
    if (direction_ == Direction::TopDown) {
        return entry == root ? graph_->contexts() : graph_->callees(entries_[entry].node);
    }
    return entry == root ? graph_->functions() : graph_->callers(entries_[entry].node);
}

const std::vector<Item>& CallTreeModel::children(Item entry) const {
    if (!entries_[entry].children) {
        entries_[entry].children.emplace();
        adopt(entry, nodes_below(entry));
        sort_children(entry);
    }
    return *entries_[entry].children;
}

void CallTreeModel::adopt(Item entry, std::vector<analyzer::CallNode> nodes) const {
    std::vector<Item>& rows = *entries_[entry].children;
    for (analyzer::CallNode& node : nodes) {
        entries_.push_back({std::move(node), entry, static_cast<int>(rows.size())});
        rows.push_back(entries_.size() - 1);
    }
}

void CallTreeModel::sort_children(Item entry) const {
    if (auto& rows = entries_[entry].children) {
        table_.sort(*rows, sort_column_, sort_order_);
        for (int row = 0; row < std::ssize(*rows); ++row) {
            entries_[(*rows)[row]].row = row;
        }
    }
}

void CallTreeModel::sort(int column, Qt::SortOrder order) {
    emit layoutAboutToBeChanged({}, VerticalSortHint);
    sort_column_ = column;
    sort_order_ = order;
    for (Item entry = root; entry < entries_.size(); ++entry) {
        sort_children(entry);
    }
    for (const QModelIndex& old : persistentIndexList()) {
        changePersistentIndex(old, index_at(item(old), old.column()));
    }
    emit layoutChanged({}, VerticalSortHint);
}

QModelIndex CallTreeModel::index_of(std::uint32_t function) const {
    Item entry = root;
    for (const std::uint64_t key :
         direction_ == Direction::TopDown ? graph_->heaviest_chain(function) : std::vector<std::uint64_t>{function}) {
        const std::vector<Item>& rows = children(entry);
        const auto found = std::ranges::find(rows, key, [this](Item child) { return entries_[child].node.key(); });
        if (found == rows.end()) {
            return {};
        }
        entry = *found;
    }
    return index_at(entry);
}

QModelIndex CallTreeModel::index_at(Item entry, int column) const {
    return entry == root ? QModelIndex() : createIndex(entries_[entry].row, column, quintptr{entry});
}

QModelIndex CallTreeModel::index(int row, int column, const QModelIndex& parent) const {
    return hasIndex(row, column, parent) ? index_at(children(item(parent))[row], column) : QModelIndex();
}

QModelIndex CallTreeModel::parent(const QModelIndex& index) const { return index_at(entries_[item(index)].parent); }

int CallTreeModel::rowCount(const QModelIndex& parent) const {
    return parent.column() > 0 ? 0 : static_cast<int>(children(item(parent)).size());
}

int CallTreeModel::columnCount(const QModelIndex& /*parent*/) const { return static_cast<int>(table_.columns.size()); }

bool CallTreeModel::hasChildren(const QModelIndex& parent) const {
    if (!parent.isValid() || parent.column() > 0 || entries_[item(parent)].children) {
        return rowCount(parent) > 0;
    }
    return direction_ == Direction::TopDown ? graph_->has_callees(node(parent)) : !node(parent).context;
}

QVariant CallTreeModel::data(const QModelIndex& index, int role) const {
    return index.isValid() ? table_.cell(item(index), index.column(), role) : QVariant();
}

QVariant CallTreeModel::headerData(int section, Qt::Orientation orientation, int role) const {
    return orientation == Qt::Horizontal ? table_.header(section, role) : QVariant();
}

} // namespace everycycle::gui
