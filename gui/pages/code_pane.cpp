#include "pages/code_pane.hpp"

#include "machine/error.hpp"
#include "report/units.hpp"
#include "widgets/icons.hpp"
#include "widgets/text.hpp"
#include "widgets/theme.hpp"

#include <QScrollBar>

#include <map>

namespace everycycle::gui {
namespace {

constexpr int margin_columns = 2;
constexpr int code_width = 200;

/// The code needs the room. Exact figures are in the tooltips and in the CSV.
void abbreviate(Column& column, int width) {
    column.width = width;
    column.extra = [exact = column.text, extra = column.extra](Item item, int role) {
        const QVariant value = extra(item, role);
        return role == Qt::ToolTipRole && !value.isValid() ? exact(item) : value;
    };
    column.text = [number = column.number](Item item) {
        return number(item) < 0 ? QString() : qt(analyzer::format_short(number(item)));
    };
}

} // namespace

CodePane::CodePane(const char* name, Workspace& workspace) : TableGrid(name, Kind::Code), workspace_(&workspace) {
    setHorizontalScrollMode(ScrollPerPixel);
    const QList<QAction*> on_target{
        addAction("Toggle Breakpoint", Qt::Key_F9, this, [this] { toggle_breakpoint(current_item()); }),
        addAction("Run to Cursor", Qt::CTRL | Qt::Key_F10, this, &CodePane::run_to_cursor),
        addAction("Make Selection a PA Range", this, &CodePane::make_range)};
    for (QAction* action : on_target) {
        action->setShortcutContext(Qt::WidgetShortcut);
        connect(&workspace, &Workspace::opened, action, [action, &workspace] { action->setEnabled(workspace.live()); });
    }
    connect(this, &TableGrid::cell_clicked, this, [this](Item item, int column) {
        if (column < margin_columns) {
            toggle_breakpoint(item);
        }
    });
}

void CodePane::scrollTo(const QModelIndex& index, ScrollHint hint) {
    const int sideways = horizontalScrollBar()->value();
    TableGrid::scrollTo(index, hint);
    horizontalScrollBar()->setValue(sideways);
}

Table CodePane::code_table(Column place, std::vector<std::optional<RowCost>> costs, Column code) const {
    const auto rows = std::make_shared<const decltype(costs)>(std::move(costs));
    Cycles hottest = 1;
    for (const auto& row : *rows) {
        hottest = std::max(hottest, row ? row->cycles.total() : 0);
    }
    Column cycles = count_column(
        "Cycles", "Self. The red part of a bar is stalls, and its tooltip gives their causes", [rows](Item item) {
            const auto& row = (*rows)[item];
            return row && row->executions + row->cycles.total() > 0 ? std::optional(row->cycles.total()) : std::nullopt;
        });
    cycles.extra = [rows, hottest](Item item, int role) -> QVariant {
        const ByCause<Cycles> spent = (*rows)[item].value_or(RowCost{}).cycles;
        if (role == ShareRole) {
            return static_cast<double>(spent.total()) / static_cast<double>(hottest);
        }
        if (role == StallRole && spent.total() > 0) {
            return static_cast<double>(spent.total() - spent[Cause::Execution]) / static_cast<double>(spent.total());
        }
        return role == Qt::ToolTipRole ? causes_tip(spent) : QVariant();
    };
    const bool has_run = workspace_->profile()->instructions > 0;
    Column runs = count_column("Runs", "Executions. Code that never ran is tinted red", [rows, has_run](Item item) {
        return (*rows)[item] && has_run ? std::optional((*rows)[item]->executions) : std::nullopt;
    });
    runs.extra = [rows, has_run](Item item, int role) {
        const bool missed = has_run && (*rows)[item] && (*rows)[item]->executions == 0;
        return role == Qt::BackgroundRole && missed ? blend(colours().base, colours().bad, 0.15) : QVariant();
    };
    abbreviate(cycles, 10);
    abbreviate(runs, 8);
    place.extra = [](Item, int role) { return role == Qt::ForegroundRole ? colours().muted : QVariant(); };

    code.width = code_width;
    return {{margin(), std::move(place), std::move(cycles), std::move(runs), std::move(code)}, all_items(rows->size())};
}

Column CodePane::margin() const {
    const Snapshot& snapshot = *workspace_->snapshot();
    std::map<Item, Glyph> marks;
    for (const Address breakpoint : snapshot.breakpoints) {
        if (const auto item = item_at(breakpoint)) {
            marks[*item] = Glyph::Breakpoint;
        }
    }
    if (const auto item = snapshot.pc ? item_at(*snapshot.pc) : std::nullopt) {
        const bool at_breakpoint = marks.contains(*item);
        marks[*item] = at_breakpoint ? Glyph::PcAtBreakpoint : Glyph::Pc;
    }
    return {.help = "Click to set or clear a breakpoint",
            .width = 3,
            .text = [](Item) { return QString(); },
            .extra =
                [marks](Item item, int role) {
                    const auto mark = marks.find(item);
                    return role == Qt::DecorationRole && mark != marks.end() ? icon(mark->second) : QVariant();
                }};
}

std::vector<Address> CodePane::current_addresses() const {
    return current_item() ? addresses(*current_item()) : std::vector<Address>();
}

void CodePane::toggle_breakpoint(std::optional<Item> item) {
    if (item && !addresses(*item).empty()) {
        workspace_->toggle_breakpoint(addresses(*item), starts(*item));
    }
}

void CodePane::run_to_cursor() {
    if (const auto places = current_addresses(); !places.empty() && !workspace_->running()) {
        workspace_->command("G," + workspace_->address_text(places.front()));
    }
}

void CodePane::make_range() {
    const std::vector<Item> items = selected_items();
    const auto range = items.empty() ? std::nullopt : range_of(items.front(), items.back());
    workspace_->simulation().change([range](Simulation::Target& target) {
        if (!range) {
            throw InputError("Select rows that have code to make a range of.");
        }
        target.session.add_range(*range);
    });
}

} // namespace everycycle::gui
