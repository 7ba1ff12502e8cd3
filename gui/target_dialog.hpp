#pragma once

#include "session.hpp"
#include "widgets/banner.hpp"

#include <QDialog>

class QComboBox;
class QLineEdit;

namespace everycycle::gui {

/// Chooses what a firmware runs on, where the file alone does not say or says wrong.
class TargetDialog : public QDialog {
    Q_OBJECT

public:
    TargetDialog(analyzer::SessionOptions options, QWidget* parent);

    /// Closes the dialog, or shows why the options that it gave did not work.
    void conclude(const QString& error);

signals:
    void chosen(const analyzer::SessionOptions& options);

private:
    void submit();

    analyzer::SessionOptions options_;
    QComboBox* target_;
    QLineEdit* clock_;
    QLineEdit* limit_;
    QLineEdit* address_;
    QLineEdit* symbols_;
    QLineEdit* svd_;
    Banner* banner_;
};

} // namespace everycycle::gui
