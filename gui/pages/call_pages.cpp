#include "pages/call_pages.hpp"

#include "models/call_tree_model.hpp"
#include "widgets/grid.hpp"
#include "widgets/text.hpp"

#include <QBoxLayout>
#include <QHeaderView>
#include <QLabel>

namespace everycycle::gui {
namespace {

constexpr int call_share_column = 1;

class CallTreeGrid : public Grid {
public:
    CallTreeGrid() : Grid("call tree", Kind::Figures) {
        setModel(&tree);
        setRootIsDecorated(true);
        setIndentation(16);
        sort_by(call_share_column);
        set_placeholder("Nothing has run yet.");
    }

    /// Unfolds what has at least a tenth of `whole`.
    void unfold_busiest(const QModelIndex& parent, Cycles whole) {
        for (int row = 0; row < tree.rowCount(parent); ++row) {
            if (const QModelIndex child = tree.index(row, 0, parent); tree.node(child).inclusive >= whole / 10.0) {
                expand(child);
                unfold_busiest(child, whole);
            }
        }
    }

    CallTreeModel tree;

private:
    [[nodiscard]] const Table& table() const override { return tree.table(); }

    [[nodiscard]] QString csv() const override {
        std::vector<Item> unfolded;
        for (QModelIndex at = tree.index(0, 0); at.isValid(); at = indexBelow(at)) {
            unfolded.push_back(CallTreeModel::item(at));
        }
        return tree.table_with_paths().csv(unfolded);
    }
};

class CallTreePage : public Page {
public:
    explicit CallTreePage(Workspace& workspace)
        : Page(workspace), direction_(new Choice(this, {{"Top-Down", "From each task and interrupt to what it calls"},
                                                        {"Bottom-Up", "From each function to its callers"}})),
          grid_(new CallTreeGrid) {
        QHBoxLayout* controls = add_controls();
        controls->addWidget(direction_->buttons());
        controls->addWidget(workspace.unit_choice().buttons());
        controls->addStretch();
        add(grid_);
        connect(direction_, &Choice::triggered, this, [this] {
            constexpr int self_column = 3;
            grid_->sort_by(direction_->value<Direction>() == Direction::TopDown ? call_share_column : self_column);
            invalidate();
        });
        connect(&grid_->tree, &CallTreeModel::modelReset, this, [this] { folded_ = true; });
        connect(grid_->selectionModel(), &QItemSelectionModel::selectionChanged, this, [this, &workspace] {
            if (const auto function = current_function()) {
                workspace.select_function(*function);
            }
        });
        connect(grid_, &Grid::doubleClicked, this, [this, &workspace] {
            if (const auto function = current_function()) {
                workspace.go_to_function(*function);
            }
        });
    }

private:
    void refresh() override {
        const ProfilePtr profile = workspace().profile();
        grid_->tree.update(profile, direction_->value<Direction>(), workspace().unit());
        grid_->fit_columns();
        if (profile->instructions > 0 && std::exchange(folded_, false)) {
            if (direction_->value<Direction>() == Direction::TopDown) {
                grid_->unfold_busiest({}, analyzer::cycles_awake(*profile));
            }
            follow_selection();
        }
    }

    void follow_selection() override {
        if (const auto function = workspace().selected_function(); function && function != current_function()) {
            grid_->setCurrentIndex(grid_->tree.index_of(*function));
            grid_->scrollTo(grid_->currentIndex());
        }
    }

    void forget() override { grid_->tree.clear(); }

    [[nodiscard]] std::optional<std::uint32_t> current_function() const {
        const QModelIndexList selected = grid_->selectionModel()->selectedIndexes();
        if (selected.isEmpty() || grid_->tree.node(selected.constFirst()).context) {
            return std::nullopt;
        }
        return grid_->tree.node(selected.constFirst()).function;
    }

    Choice* direction_;
    CallTreeGrid* grid_;
    /// The tree is new, and has yet to be opened up.
    bool folded_ = true;
};

class CallersPage : public Page {
public:
    explicit CallersPage(Workspace& workspace) : Page(workspace), heading_(heading_label("callers heading")) {
        add(heading_, 0);
        for (Side* side : {&callers_, &callees_}) {
            side->grid->sort_by(call_share_column);
            add(side->grid);
            // A single click must leave the table as it is, for the second click to find the same row.
            connect(side->grid, &TableGrid::opened, this, [side, &workspace](Item item) {
                if (const analyzer::CallNode node = (*side->nodes)[item]; !node.context) {
                    workspace.select_function(node.function);
                    workspace.go_to_function(node.function);
                }
            });
        }
    }

private:
    using Nodes = std::vector<analyzer::CallNode>;
    struct Side {
        const char* title = nullptr;
        TableGrid* grid = nullptr;
        std::shared_ptr<const Nodes> nodes;
    };

    void refresh() override {
        const ProfilePtr profile = workspace().profile();
        const auto function = workspace().selected_function();
        const analyzer::CallGraph graph(*profile);
        const analyzer::CallNode node = function ? graph.function(*function) : analyzer::CallNode{};
        heading_->setText(function ? qt(profile->functions[*function].name)
                                   : "Select a function to see who calls it, and whom it calls.");
        fill(callers_, graph.callers(node), node.inclusive);
        fill(callees_, graph.callees(node), node.inclusive);
    }

    void follow_selection() override {
        callers_.grid->select(std::nullopt);
        callees_.grid->select(std::nullopt);
        refresh();
    }

    void fill(Side& side, Nodes nodes, Cycles whole) {
        side.nodes = std::make_shared<const Nodes>(std::move(nodes));
        std::vector<Column> columns = call_columns(workspace().profile(), workspace().unit(), whole,
                                                   [all = side.nodes](Item item) -> auto& { return (*all)[item]; });
        columns[0].title = side.title;
        columns[call_share_column].help = "Of the selected function's inclusive";
        columns[call_share_column].width = 12;
        std::erase_if(columns, [](const Column& column) { return column.title == "Self"; });
        side.grid->update_table({std::move(columns), all_items(side.nodes->size())});
    }

    QLabel* heading_;
    Side callers_{"Called by", new TableGrid("callers")};
    Side callees_{"Calls to", new TableGrid("callees")};
};

} // namespace

Page* call_tree_page(Workspace& workspace) { return new CallTreePage(workspace); }

Page* callers_page(Workspace& workspace) { return new CallersPage(workspace); }

} // namespace everycycle::gui
