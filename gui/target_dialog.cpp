#include "target_dialog.hpp"

#include "command/quantities.hpp"
#include "machine/error.hpp"
#include "target/catalogue.hpp"
#include "widgets/icons.hpp"
#include "widgets/text.hpp"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>

namespace everycycle::gui {
namespace {

constexpr QLatin1StringView automatic_target("Automatic");

void offer_browsing(QLineEdit* edit, const QString& title) {
    QAction* browse = edit->addAction(icon(Glyph::Open), QLineEdit::TrailingPosition);
    browse->setToolTip(title);
    QObject::connect(browse, &QAction::triggered, edit, [edit, title] {
        if (const QString path = QFileDialog::getOpenFileName(edit, title); !path.isEmpty()) {
            edit->setText(path);
        }
    });
}

QString duration_text(const analyzer::Duration& duration) {
    if (const auto* cycles = std::get_if<Cycles>(&duration)) {
        return QString::number(*cycles) + " cycles";
    }
    return QString::number(Seconds(std::get<Picoseconds>(duration)).count(), 'f', QLocale::FloatingPointShortest) +
           " s";
}

/// Empty for an empty field.
template <typename Parse> auto parsed(const QLineEdit* edit, Parse parse) {
    const std::string text = edit->text().trimmed().toStdString();
    return text.empty() ? std::nullopt : std::optional(parse(text));
}

} // namespace

TargetDialog::TargetDialog(analyzer::SessionOptions options, QWidget* parent)
    : QDialog(parent), options_(std::move(options)), target_(new QComboBox),
      clock_(line_edit("clock", "The crystal, or a generic core's clock, such as 8 MHz")),
      limit_(line_edit("limit", "Until stopped, or such as 2 s or 1000000 cycles")),
      address_(line_edit("address", "For a raw binary, such as 0x08004000")),
      symbols_(line_edit("symbols", "Found beside a HEX or BIN file")), svd_(line_edit("svd", "None")),
      banner_(new Banner("target error")) {
    setWindowTitle("Target");
    setAttribute(Qt::WA_DeleteOnClose);
    setMinimumWidth(520);
    target_->setObjectName("targets");
    target_->setEditable(true);
    target_->setInsertPolicy(QComboBox::NoInsert);
    target_->addItem(automatic_target);
    for (const std::string_view name : analyzer::target_names()) {
        target_->addItem(qt(name));
    }
    target_->setCurrentText(options_.target.empty() ? QString(automatic_target) : qt(options_.target));
    clock_->setText(options_.clock ? QString::number(static_cast<double>(options_.clock->value) / 1e6, 'f',
                                                     QLocale::FloatingPointShortest) +
                                         " MHz"
                                   : "");
    limit_->setText(options_.limit ? duration_text(*options_.limit) : "");
    address_->setText(options_.firmware.address ? "0x" + QString::number(*options_.firmware.address, 16) : "");
    symbols_->setText(path_text(options_.symbols.value_or("")));
    svd_->setText(path_text(options_.svd.value_or("")));
    offer_browsing(target_->lineEdit(), "Choose a Target File");
    offer_browsing(symbols_, "Choose a Map or Debug File");
    offer_browsing(svd_, "Choose an SVD File");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    buttons->button(QDialogButtonBox::Ok)->setText("Load");
    auto* form = new QFormLayout(this);
    form->setSpacing(10);
    form->addRow(plain_label(
        "Loads " + path_text(options_.firmware.path.filename()) + " afresh. Ranges and breakpoints stay.", "muted"));
    form->addRow("&Target:", target_);
    form->addRow("&Clock:", clock_);
    form->addRow("&Run for:", limit_);
    form->addRow("Load &address:", address_);
    form->addRow("&Symbols:", symbols_);
    form->addRow("S&VD file:", svd_);
    form->addRow(banner_);
    form->addRow(buttons);
    connect(buttons, &QDialogButtonBox::accepted, this, &TargetDialog::submit);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
}

void TargetDialog::conclude(const QString& error) {
    if (error.isEmpty()) {
        accept();
    } else {
        banner_->say(Banner::Tone::Error, error);
    }
}

void TargetDialog::submit() {
    const auto as_path = [](const std::string& text) { return std::filesystem::path(text); };
    const auto as_address = [](const std::string& text) {
        bool valid = false;
        const Address address = qt(text).toUInt(&valid, text.starts_with("0x") || text.starts_with("0X") ? 16 : 10);
        if (!valid) {
            throw InputError("'" + text + "' is not an address; write it like 0x08004000");
        }
        return address;
    };
    try {
        const QString target = target_->currentText().trimmed();
        options_.target = target == automatic_target ? "" : target.toStdString();
        options_.clock = parsed(clock_, analyzer::parse_frequency);
        options_.limit = parsed(limit_, analyzer::parse_duration);
        options_.firmware.address = parsed(address_, as_address);
        options_.symbols = parsed(symbols_, as_path);
        options_.svd = parsed(svd_, as_path);
        emit chosen(options_);
    } catch (const InputError& error) {
        conclude(qt(error.what()));
    }
}

} // namespace everycycle::gui
