#pragma once

#include "models/columns.hpp"
#include "views/call_graph.hpp"

#include <QAbstractItemModel>

#include <deque>
#include <memory>

namespace everycycle::gui {

enum class Direction : std::uint8_t { TopDown, BottomUp };

/// A call tree that grows as it is unfolded. Indexes, and so what is unfolded and selected, outlast new figures.
class CallTreeModel : public QAbstractItemModel {
public:
    using QAbstractItemModel::QAbstractItemModel;

    void update(std::shared_ptr<const analyzer::Profile> profile, Direction direction, Unit unit);
    void clear();

    [[nodiscard]] const Table& table() const { return table_; }
    /// For CSV, which has no indentation: each name comes with those above it.
    [[nodiscard]] Table table_with_paths() const;
    [[nodiscard]] static Item item(const QModelIndex& index) { return index.internalId(); }
    [[nodiscard]] const analyzer::CallNode& node(const QModelIndex& index) const { return entries_[item(index)].node; }
    /// Where the function has most cycles. Invalid if it has not run.
    [[nodiscard]] QModelIndex index_of(std::uint32_t function) const;

    [[nodiscard]] QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
    [[nodiscard]] QModelIndex parent(const QModelIndex& index) const override;
    [[nodiscard]] int rowCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] int columnCount(const QModelIndex& parent = {}) const override;
    [[nodiscard]] bool hasChildren(const QModelIndex& parent) const override;
    [[nodiscard]] QVariant data(const QModelIndex& index, int role) const override;
    [[nodiscard]] QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    struct Entry {
        analyzer::CallNode node;
        Item parent = 0;
        int row = 0;
        /// Empty until they are first asked for.
        std::optional<std::vector<Item>> children;
    };
    /// Nodes that have appeared below entries which are unfolded already.
    using Additions = std::vector<std::pair<Item, std::vector<analyzer::CallNode>>>;
    static constexpr Item root = 0;

    [[nodiscard]] std::vector<analyzer::CallNode> nodes_below(Item entry) const;
    [[nodiscard]] const std::vector<Item>& children(Item entry) const;
    void adopt(Item entry, std::vector<analyzer::CallNode> nodes) const;
    void sort_children(Item entry) const;
    /// Empty if a node has gone, as after a reset of the figures.
    [[nodiscard]] std::optional<Additions> renew_entries();
    [[nodiscard]] QModelIndex index_at(Item entry, int column = 0) const;

    std::shared_ptr<const analyzer::Profile> profile_;
    std::optional<analyzer::CallGraph> graph_;
    Direction direction_ = Direction::TopDown;
    Table table_;
    /// Each comes after its parent.
    mutable std::deque<Entry> entries_{1};
    int sort_column_ = -1;
    Qt::SortOrder sort_order_ = Qt::AscendingOrder;
};

/// The name, a bar, inclusive, self and calls. The share is of `whole`. As in the analyzer, bars leave sleep out.
[[nodiscard]] std::vector<Column> call_columns(const std::shared_ptr<const analyzer::Profile>& profile, Unit unit,
                                               Cycles whole,
                                               const std::function<const analyzer::CallNode&(Item)>& node);

} // namespace everycycle::gui
