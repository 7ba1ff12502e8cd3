#include "pages/range_dialog.hpp"

#include "widgets/text.hpp"

#include <QCompleter>
#include <QDialogButtonBox>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace everycycle::gui {
namespace {

QCompleter* function_completer(const analyzer::Program& program, QObject* parent) {
    QStringList names;
    for (const analyzer::Function& function : program.functions) {
        names += qt(function.name);
    }
    auto* completer = new QCompleter(names, parent);
    completer->setCaseSensitivity(Qt::CaseInsensitive);
    completer->setFilterMode(Qt::MatchContains);
    return completer;
}

analyzer::NamedRange resolve_range(Simulation::Target& target, const std::string& start, const std::string& end) {
    if (end.empty()) {
        const analyzer::Function& function = analyzer::Lookup(*target.session.program()).function(start);
        return {function.name, {function.entry, function.extents.back().last}};
    }
    return {start + "-" + end, {target.interpreter.address_of(start), target.interpreter.address_of(end)}};
}

} // namespace

RangeDialog::RangeDialog(Workspace& workspace, QWidget* parent)
    : QDialog(parent), workspace_(&workspace), grid_(new TableGrid("ranges")),
      start_(line_edit("start", R"(A function, an address or a line such as \main.c\42)")),
      end_(line_edit("end", "The last address; empty for a whole function")), name_(line_edit("name", "Optional")),
      banner_(new Banner("range error")) {
    setWindowTitle("Set Up Performance Analyzer");
    setAttribute(Qt::WA_DeleteOnClose);
    resize(600, 440);
    grid_->setFrameShape(QFrame::StyledPanel);
    grid_->set_placeholder("No ranges yet. Functions and modules are measured without any;\n"
                           "a range measures the span of addresses that you choose.");
    start_->setCompleter(function_completer(workspace.program(), this));

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
    QPushButton* define_button = buttons->addButton("Define", QDialogButtonBox::ActionRole);
    kill_ = buttons->addButton("Kill Selected", QDialogButtonBox::ResetRole);
    kill_all_ = buttons->addButton("Kill All", QDialogButtonBox::ResetRole);
    auto* form = new QFormLayout;
    form->addRow("&Start:", start_);
    form->addRow("&End:", end_);
    form->addRow("&Name:", name_);
    auto* column = new QVBoxLayout(this);
    column->addWidget(grid_, 1);
    column->addLayout(form);
    column->addWidget(banner_);
    column->addWidget(buttons);
    define_button->setDefault(true);
    start_->setFocus();

    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    connect(define_button, &QPushButton::clicked, this, &RangeDialog::define);
    connect(kill_, &QPushButton::clicked, this, [this] { kill(grid_->selected_items()); });
    connect(kill_all_, &QPushButton::clicked, this, [this] { kill(all_items(workspace_->snapshot()->ranges.size())); });
    connect(grid_, &TableGrid::picked, this, &RangeDialog::refresh);
    connect(&workspace, &Workspace::changed, this, &RangeDialog::refresh);
    refresh();
}

void RangeDialog::refresh() {
    const SnapshotPtr snapshot = workspace_->snapshot();
    const auto address = [&](const char* title, Address AddressRange::*end) {
        return text_column(title, 14, [=, this](Item item) {
            return workspace_->address_text(snapshot->ranges[item].addresses.*end);
        });
    };
    grid_->update_table({{text_column("#", 6, [](Item item) { return std::to_string(item); }),
                          text_column("Range", 0, [snapshot](Item item) { return snapshot->ranges[item].name; }),
                          address("Start", &AddressRange::first), address("End", &AddressRange::last)},
                         all_items(snapshot->ranges.size())});
    kill_->setEnabled(grid_->current_item().has_value());
    kill_all_->setEnabled(!snapshot->ranges.empty());
}

void RangeDialog::define() {
    const auto typed = [](const QLineEdit* edit) { return edit->text().trimmed().toStdString(); };
    if (typed(start_).empty()) {
        banner_->say(Banner::Tone::Error, "Give a function, or the first and the last address of the range.");
        return;
    }
    workspace_->simulation().change(
        [start = typed(start_), end = typed(end_), name = typed(name_)](Simulation::Target& target) {
            analyzer::NamedRange range = resolve_range(target, start, end);
            target.session.add_range({name.empty() ? range.name : name, range.addresses});
        },
        while_alive(this, [this](const QString& error) {
            banner_->say(Banner::Tone::Error, error);
            if (error.isEmpty()) {
                for (QLineEdit* edit : {start_, end_, name_}) {
                    edit->clear();
                }
                start_->setFocus();
            }
        }));
}

void RangeDialog::kill(std::vector<std::size_t> indexes) {
    grid_->select(std::nullopt);
    workspace_->simulation().change(
        [indexes = std::move(indexes)](Simulation::Target& target) { target.session.kill_ranges(indexes); },
        while_alive(this, [this](const QString& error) { banner_->say(Banner::Tone::Error, error); }));
}

} // namespace everycycle::gui
