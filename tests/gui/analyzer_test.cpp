// The figures of `counted` are counted by hand in its source.

#include "gui/window.hpp"

#include <QApplication>
#include <QClipboard>
#include <QDialog>
#include <QLineEdit>

namespace everycycle::gui {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(WindowTest, AnalyzerShowsEachMeasureInEachUnit) {
    const QStringList figures{"Calls", "Cycles", "Min", "Max", "Avg"};
    open_and_run("counted");
    EXPECT_EQ(column("analyzer", "Function").front(), "spin");
    EXPECT_THAT(row("analyzer", "spin", figures), ElementsAre("2", "414", "13", "401", "207"));
    EXPECT_THAT(row("analyzer", "work", figures), ElementsAre("1", "17", "17", "17", "17"));
    press("Inclusive");
    EXPECT_THAT(row("analyzer", "work", figures), ElementsAre("1", "431", "431", "431", "431"));
    press("Time");
    // A cycle of the default 16 MHz is 62.5 ns.
    EXPECT_THAT(row("analyzer", "spin", {"Time", "Max"}), ElementsAre("25.9 µs", "25.1 µs"));
    press("Modules");
    EXPECT_THAT(row("analyzer", "counted.S", {"%"}), ElementsAre("100.0%"));
    EXPECT_EQ(label("state"), "Exited with code 0");
    EXPECT_THAT(label("target"), HasSubstr("cortex-m0 at 16 MHz"));
}

TEST_F(WindowTest, AnalyzerSortsFiltersCopiesAndResets) {
    open_and_run("counted");
    click("analyzer", "work");
    click_heading("analyzer", "Function");
    EXPECT_THAT(column("analyzer", "Function"),
                ElementsAre("<idle>", "<unspecified>", "=HYPERLINK(<b>,'x')|--", "Reset_Handler", "spin", "work"));
    click_heading("analyzer", "Min");
    EXPECT_EQ(column("analyzer", "Function").front(), "work");
    EXPECT_EQ(selected("analyzer", "Function"), "work");

    key(Qt::Key_C, Qt::ControlModifier);
    EXPECT_THAT(QApplication::clipboard()->text().toStdString(),
                testing::AllOf(HasSubstr(",414,2,13,401,207\n"), HasSubstr("'=HYPERLINK")));

    enter("filter", "SPI");
    EXPECT_THAT(column("analyzer", "Function"), ElementsAre("spin"));
    press("Reset Figures");
    settle();
    EXPECT_THAT(row("analyzer", "spin", {"Calls", "Cycles", "Max"}), ElementsAre("0", "0", ""));
}

TEST_F(WindowTest, RowsSortThemselvesDuringARunAndTheSelectionStays) {
    open(firmware("sensor_pipeline"));
    click("analyzer", "low_pass");
    const int first_place = cell("analyzer", "low_pass").row();
    key(Qt::Key_F5);
    wait_until([this] { return log("console").find("1 s") != std::string::npos; });
    const Texts calls = row("analyzer", "low_pass", {"Calls"});
    wait_until([&] { return row("analyzer", "low_pass", {"Calls"}) != calls; });
    EXPECT_EQ(label("state"), "Running…");
    EXPECT_NE(cell("analyzer", "low_pass").row(), first_place);
    EXPECT_EQ(selected("analyzer", "Function"), "low_pass");

    enter("command", "PA low_pass");
    wait_until([this] { return window->workspace().snapshot()->ranges.size() == 1; });
    EXPECT_EQ(label("state"), "Running…");
    press("Stop");
    settle();
    EXPECT_THAT(label("state"), HasSubstr("Interrupted"));
}

TEST_F(WindowTest, SetupDefinesAndKillsRanges) {
    open(firmware("counted"));
    press("Setup…");
    enter("start", "spim");
    settle();
    EXPECT_THAT(banner("range error"), HasSubstr("did you mean 'spin'"));
    enter("start", "work");
    settle();
    find<QLineEdit>("start").setText("0x22");
    find<QLineEdit>("name").setText("loop");
    enter("end", "0x25");
    settle();
    enter("start", "spin");
    settle();
    EXPECT_THAT(banner("range error"), HasSubstr("overlap"));
    EXPECT_THAT(column("ranges", "Range"), ElementsAre("work", "loop"));

    click("ranges", "work");
    press("Kill Selected");
    settle();
    press("Close");
    press("Run");
    settle();
    // Both passes of spin, less its return.
    EXPECT_THAT(row("analyzer", "loop", {"Calls", "Cycles", "Min", "Max"}), ElementsAre("2", "408", "10", "398"));
    EXPECT_THAT(column("analyzer", "Range"), testing::AllOf(Contains("<unspecified>"), testing::Not(Contains("work"))));
}

TEST_F(WindowTest, InlinedFunctionsCanBeListed) {
    start_echo();
    enter("console input", "quit");
    wait_until([this] { return label("state") == "Exited with code 0"; });
    const int whole = std::stoi(row("analyzer", "shout", {"Cycles"}).front());
    press("List Inlined Functions");
    const int inlined = std::stoi(row("analyzer", "upper (inlined)", {"Cycles"}).front());
    EXPECT_GT(inlined, 0);
    EXPECT_EQ(inlined + std::stoi(row("analyzer", "shout", {"Cycles"}).front()), whole);
}

} // namespace
} // namespace everycycle::gui
