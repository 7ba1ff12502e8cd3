#include "welcome_page.hpp"

#include "program/samples.hpp"
#include "widgets/icons.hpp"
#include "widgets/text.hpp"

#include <QBoxLayout>
#include <QFileInfo>
#include <QGridLayout>
#include <QLabel>
#include <QPushButton>

namespace everycycle::gui {
namespace {

constexpr int cards_in_row = 3;
constexpr int card_width_in_digits = 34;

QLabel* strong_label(const QString& text, double scale) {
    QLabel* label = plain_label(text);
    QFont font = label->font();
    font.setPointSizeF(font.pointSizeF() * scale);
    font.setBold(true);
    label->setFont(font);
    return label;
}

QPushButton* card(const QString& title, const QString& detail, int detail_lines) {
    auto* button = new QPushButton;
    button->setObjectName(title);
    button->setAccessibleName(title);
    button->setProperty("style", "card");
    button->setCursor(Qt::PointingHandCursor);
    QLabel* text = plain_label(detail, "muted");
    text->setWordWrap(detail_lines > 1);
    text->setAlignment(Qt::AlignTop);
    auto* column = new QVBoxLayout(button);
    column->setContentsMargins(14, 11, 14, 8);
    column->setSpacing(4);
    column->addWidget(strong_label(title, 1));
    column->addWidget(text, 1);
    const QFontMetrics metrics = button->fontMetrics();
    button->setFixedSize(card_width_in_digits * metrics.horizontalAdvance('0'),
                         (detail_lines + 1) * metrics.lineSpacing() + 28);
    return button;
}

void add_cards(QVBoxLayout& column, const QString& heading, const QList<QPushButton*>& cards) {
    if (cards.isEmpty()) {
        return;
    }
    auto* grid = new QGridLayout;
    grid->setSpacing(10);
    for (int index = 0; index < cards.size(); ++index) {
        grid->addWidget(cards[index], index / cards_in_row, index % cards_in_row);
    }
    column.addSpacing(26);
    column.addWidget(plain_label(heading, "muted"), 0, Qt::AlignHCenter);
    column.addLayout(grid);
    column.setAlignment(grid, Qt::AlignHCenter);
}

} // namespace

WelcomePage::WelcomePage(const QStringList& recent_files) {
    constexpr int logo_side = 64;
    auto* logo = new QLabel;
    logo->setPixmap(icon(Glyph::Logo).pixmap(logo_side));
    auto* browse = new QPushButton("Open Firmware…");
    browse->setProperty("style", "primary");
    browse->setCursor(Qt::PointingHandCursor);
    connect(browse, &QPushButton::clicked, this, &WelcomePage::browse_requested);

    auto* column = new QVBoxLayout(this);
    column->setSpacing(8);
    column->addStretch(2);
    column->addWidget(logo, 0, Qt::AlignHCenter);
    column->addWidget(strong_label("everycycle", 2.4), 0, Qt::AlignHCenter);
    column->addWidget(plain_label("See where every cycle of your firmware goes. No board, no instrumentation."), 0,
                      Qt::AlignHCenter);
    column->addSpacing(18);
    column->addWidget(browse, 0, Qt::AlignHCenter);
    column->addWidget(plain_label("or drop an ELF, HEX, BIN or Keil file, or a saved run, on this window", "muted"), 0,
                      Qt::AlignHCenter);
    add_recent_files(*column, recent_files);
    add_samples(*column);
    column->addStretch(3);
}

void WelcomePage::add_samples(QVBoxLayout& column) {
    QList<QPushButton*> cards;
    for (const analyzer::Sample& sample : analyzer::list_samples()) {
        cards += card(path_text(sample.path.stem()), qt(sample.description), 3);
        connect(cards.last(), &QPushButton::clicked, this,
                [this, path = path_text(sample.path)] { emit sample_chosen(path); });
    }
    add_cards(column, "Run a sample", cards);
}

void WelcomePage::add_recent_files(QVBoxLayout& column, const QStringList& paths) {
    QList<QPushButton*> cards;
    for (const QString& path : paths.mid(0, cards_in_row)) {
        const int room = (card_width_in_digits - 5) * fontMetrics().horizontalAdvance('0');
        cards +=
            card(QFileInfo(path).fileName(), fontMetrics().elidedText(QFileInfo(path).path(), Qt::ElideLeft, room), 1);
        connect(cards.last(), &QPushButton::clicked, this, [this, path] { emit recent_chosen(path); });
    }
    add_cards(column, "Recent", cards);
}

} // namespace everycycle::gui
