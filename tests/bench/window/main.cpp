// bench_window repaint FIRMWARE SCRATCH        a line for each interaction: its name, and its slowest seconds of five
// bench_window live FIRMWARE SCRATCH REPEATS   the seconds of the same runs without and with the window

#include "main_window.hpp"
#include "pages/timeline_view.hpp"

#include <QApplication>
#include <QLineEdit>
#include <QScrollBar>
#include <QSettings>
#include <QTest>
#include <QTreeView>
#include <fmt/format.h>

namespace everycycle::gui {
namespace {

double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return Seconds(std::chrono::steady_clock::now() - start).count();
}

/// Runs the firmware to its end so many times. The figures add up.
std::vector<analyzer::CommandSource> repeated_runs(int repeats) {
    return {static_cast<std::size_t>(repeats), std::string("RESET; G")};
}

class WindowBench {
public:
    WindowBench() {
        window_.resize(1500, 920);
        window_.show();
    }

    void open(const QString& path) {
        window_.open_file(path);
        settle();
    }

    void run(int repeats) {
        workspace().simulation().execute(repeated_runs(repeats));
        settle();
    }

    void time_interactions(const QString& firmware, const QString& saved) {
        constexpr int runs_for_ten_million_calls = 500;
        open(firmware);
        workspace().granularity_choice().choose(analyzer::TimelineOptions::Granularity::Events);
        run(runs_for_ten_million_calls);
        time_analyzer();
        time_panels();
        time_timeline();
        window_.save_run(saved);
        settle();
        time("open a saved run", [&](int) { open(saved); });
    }

private:
    Workspace& workspace() { return window_.workspace(); }
    void show(const QString& panel) {
        window_.findChild<QMainWindow*>()->findChild<QWidget*>(panel)->raise();
        QApplication::processEvents();
    }

    void settle() {
        while (workspace().simulation().busy()) {
            QApplication::processEvents(QEventLoop::WaitForMoreEvents);
        }
        QApplication::processEvents();
    }

    /// From the action until all that it changed is painted.
    static void time(const QString& name, const std::function<void(int round)>& action) {
        double slowest = 0;
        for (int round = 1; round <= 5; ++round) {
            slowest = std::max(slowest, seconds_of([&] {
                                   action(round);
                                   QApplication::processEvents();
                                   QApplication::processEvents();
                               }));
        }
        fmt::print("{}\t{}\n", name.toStdString(), slowest);
    }

    void time_analyzer() {
        auto* grid = window_.findChild<QTreeView*>("analyzer");
        const auto order = [](int round) { return round % 2 == 0 ? Qt::AscendingOrder : Qt::DescendingOrder; };
        time("sort by name", [&](int round) { grid->sortByColumn(0, order(round)); });
        time("sort by share", [&](int round) { grid->sortByColumn(2, order(round)); });
        time("scroll", [&](int round) { grid->verticalScrollBar()->setValue(round * 3000); });
        time("filter", [&](int round) { window_.findChild<QLineEdit*>("filter")->setText(round % 2 == 0 ? "1" : ""); });
        time("switch the measure", [&](int round) { workspace().measure_choice().choose(round % 2); });
        time("go to source", [&](int round) { workspace().go_to_function(round * 3000); });
    }

    void time_panels() {
        for (const char* panel :
             {"Call Tree", "Coverage", "Callers", "Flame Graph", "Timeline", "Performance Analyzer"}) {
            time(QString("show ") + panel, [&](int) {
                show(panel);
                emit workspace().changed();
            });
            time("  then select", [&](int round) { workspace().select_function(round * 3000); });
            // Only one costly panel at a time is open in each group.
            show("Distribution");
            show("Source");
            show("Tasks");
        }
    }

    void time_timeline() {
        show("Timeline");
        auto* view = window_.findChild<TimelineView*>();
        const Cycles end = workspace().profile()->cycles;
        time("zoom the timeline", [&](int round) { view->zoom_to({{end / 3, end / 3 + (end >> 4 * round)}}); });
        view->zoom_to(std::nullopt);
        time("move its cursor", [&](int round) { QTest::mouseMove(view, {300 + 100 * round, 40}); });
    }

    MainWindow window_;
};

void time_live_views(const QString& firmware, int repeats) {
    double without = std::numeric_limits<double>::max();
    double with = without;
    for (int round = 0; round < 3; ++round) {
        Simulation::Target bare({.firmware = {firmware.toStdString()}}, [](std::string_view) {});
        without = std::min(without, seconds_of([&] {
                               for (const analyzer::CommandSource& command : repeated_runs(repeats)) {
                                   bare.interpreter.execute(command);
                               }
                               std::ignore = bare.session.snapshot();
                           }));
        WindowBench bench;
        bench.open(firmware);
        with = std::min(with, seconds_of([&] { bench.run(repeats); }));
    }
    fmt::print("{}\t{}\n", without, with);
}

} // namespace
} // namespace everycycle::gui

int main(int argc, char** argv) {
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    const QStringList words = QApplication::arguments();
    if (words.size() != (words.value(1) == "live" ? 5 : 4)) {
        fmt::print(stderr, "usage: bench_window repaint|live FIRMWARE SCRATCH [REPEATS]\n");
        return 2;
    }
    QApplication::setOrganizationName("everycycle");
    QSettings::setPath(QSettings::NativeFormat, QSettings::UserScope, words[3]);
    if (words[1] == "live") {
        everycycle::gui::time_live_views(words[2], words[4].toInt());
    } else {
        everycycle::gui::WindowBench().time_interactions(words[2], words[3] + "/run.db");
    }
}
