#include "widgets/banner.hpp"

#include "widgets/icons.hpp"
#include "widgets/text.hpp"
#include "widgets/theme.hpp"

#include <QAction>
#include <QHBoxLayout>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QToolButton>

namespace everycycle::gui {

Banner::Banner(const char* name) : label_(plain_label()), button_(new QPushButton) {
    setObjectName(name);
    label_->setWordWrap(true);
    label_->setTextInteractionFlags(Qt::TextSelectableByMouse);
    // A long name must not widen the window.
    label_->setMinimumWidth(1);
    auto* close = new QToolButton;
    close->setIcon(icon(Glyph::Close));
    close->setToolTip("Dismiss");
    connect(close, &QToolButton::clicked, this, &QWidget::hide);
    connect(button_, &QPushButton::clicked, this, [this] { remedy_->trigger(); });

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins(14, 4, 6, 4);
    layout->addWidget(label_, 1);
    layout->addWidget(button_);
    layout->addWidget(close);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    hide();
}

void Banner::say(Tone tone, const QString& message, QAction* remedy) {
    constexpr qsizetype longest = 1500;
    tone_ = tone;
    remedy_ = remedy;
    label_->setText(message.size() > longest ? message.left(longest) + "…" : message);
    button_->setVisible(remedy != nullptr);
    button_->setText(remedy != nullptr ? remedy->text().remove('&') : QString());
    setVisible(!message.isEmpty());
    update();
}

QString Banner::message() const { return isHidden() ? QString() : label_->text(); }

void Banner::paintEvent(QPaintEvent* /*event*/) {
    const Colours& c = colours();
    const QColor& tint = tone_ == Tone::Error ? c.bad : tone_ == Tone::Caution ? c.caution : c.accent;
    QPainter painter(this);
    painter.fillRect(rect(), blend(c.base, tint, 0.14));
    painter.fillRect(0, 0, 4, height(), tint);
}

} // namespace everycycle::gui
