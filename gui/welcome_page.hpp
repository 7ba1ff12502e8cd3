#pragma once

#include <QWidget>

class QVBoxLayout;

namespace everycycle::gui {

/// The first screen: open a file, go back to a recent one, or try a sample.
class WelcomePage : public QWidget {
    Q_OBJECT

public:
    explicit WelcomePage(const QStringList& recent_files);

signals:
    void browse_requested();
    void recent_chosen(const QString& path);
    void sample_chosen(const QString& path);

private:
    void add_samples(QVBoxLayout& column);
    void add_recent_files(QVBoxLayout& column, const QStringList& paths);
};

} // namespace everycycle::gui
