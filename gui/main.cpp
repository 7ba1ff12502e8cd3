#include "main_window.hpp"

#include <QApplication>
#include <fmt/format.h>

#include <clocale>

int main(int argc, char** argv) {
    namespace cli = everycycle::cli;
    cli::RunOptions options;
    if (const auto status = cli::parse_window_arguments(argc, argv, options)) {
        return static_cast<int>(*status);
    }
    if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"}, qEnvironmentVariableIsEmpty)) {
        fmt::print(stderr, "everycycle-gui: there is no display; 'everycycle run' profiles in a terminal\n");
        return static_cast<int>(cli::ExitStatus::BadInput);
    }

    int name_only = 1;
    const QApplication application(name_only, argv);
    // Qt adopts the user's locale, in which "1.5" may not be a number.
    std::setlocale(LC_NUMERIC, "C");
    QApplication::setOrganizationName("everycycle");
    QApplication::setApplicationName("everycycle");
    QApplication::setApplicationVersion(EVERYCYCLE_VERSION);
    QApplication::setDesktopFileName("everycycle");

    everycycle::gui::MainWindow window;
    window.show();
    window.start(options);
    QApplication::exec();
    return static_cast<int>(window.only_failed() ? cli::ExitStatus::BadInput : cli::ExitStatus::Success);
}
