#include "gui/window.hpp"
#include "pages/code_page.hpp"
#include "pages/flame_page.hpp"

namespace everycycle::gui {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(WindowTest, ADoubleClickLeadsToSourceAndDisassemblyWithCosts) {
    open_and_run("counted");
    double_click("analyzer", "spin");
    EXPECT_THAT(selected("source", "Source"), HasSubstr("subs r0, #1"));
    EXPECT_EQ(selected("source", "Runs"), "103");
    // The branch is taken 2 + 99 times at 3 cycles, and falls through twice at 1.
    EXPECT_THAT(column("disassembly", "Cycles"), ElementsAre("103", "305", "6"));
    EXPECT_THAT(column("disassembly", "Instruction").at(1), HasSubstr("taken 101, not taken 2; 51.5 trips a loop"));
    EXPECT_THAT(cell("disassembly", "305").data(Qt::ToolTipRole).toString().toStdString(),
                HasSubstr("branch refill: 202 cycles"));
    // All 14 instructions but the function that is never called.
    EXPECT_THAT(label("code heading"), HasSubstr("13 of its 14 lines"));
}

TEST_F(WindowTest, BreakpointsAndRangesAreMadeInTheCode) {
    open(firmware("counted"));
    double_click("analyzer", "spin");
    click("disassembly", cell("disassembly", "0x00000026").siblingAtColumn(0));
    click("disassembly", cell("disassembly", "0x00000022").siblingAtColumn(2));
    click("disassembly", cell("disassembly", "0x00000024").siblingAtColumn(2), Qt::ShiftModifier);
    press("Make Selection a PA Range");
    press("Run");
    settle();
    EXPECT_THAT(label("state"), HasSubstr("breakpoint in spin"));
    EXPECT_THAT(row("analyzer", "0x00000022 – 0x00000025", {"Cycles"}), ElementsAre("10"));
    key(Qt::Key_F9);
    key(Qt::Key_F5);
    settle();
    EXPECT_EQ(label("state"), "Exited with code 0");
}

TEST_F(WindowTest, SourcesAreAskedForOnceAndReadInTheChosenEncoding) {
    const QString path = folder.filePath("a/b/c/d/app.elf");
    const QTemporaryDir sources;
    QDir().mkpath(QFileInfo(path).path());
    QFile::copy(firmware("relocated"), path);
    QFile source(sources.filePath("counted.S"));
    ASSERT_TRUE(source.open(QIODevice::WriteOnly));
    source.write("5 \xB5s\r\nsecond\r\n");
    source.flush();
    source.setFileTime(QDateTime::currentDateTime().addDays(1), QFileDevice::FileModificationTime);

    open(path);
    EXPECT_THAT(banner("source notice"), HasSubstr("counted.S was not found"));
    EXPECT_THAT(selected("disassembly", "Instruction"), HasSubstr("<work>"));
    dynamic_cast<CodePage&>(*find<Banner>("source notice").parent()).add_source_folder(sources.path());
    restart();
    open(path);
    EXPECT_THAT(banner("source notice"), HasSubstr("newer than the firmware"));
    EXPECT_THAT(column("source", "Source"), ElementsAre("5 \uFFFDs", "second"));
    press("Windows-1252");
    EXPECT_THAT(column("source", "Source"), ElementsAre("5 µs", "second"));
}

TEST_F(WindowTest, CallTreesShareTheSelection) {
    open(firmware("counted"));
    show("Call Tree");
    command("G,work");
    command("G");
    click("call tree", "Reset_Handler");
    key(Qt::Key_Asterisk);
    EXPECT_THAT(row("call tree", "work", {"Inclusive", "Self", "Calls"}), ElementsAre("431", "17", "1"));
    click("call tree", "spin");
    show("Callers");
    EXPECT_THAT(row("callers", "work", {"Inclusive", "Calls", "%"}), ElementsAre("414", "2", "100.0%"));
    double_click("callers", "work");
    EXPECT_THAT(column("callees", "Calls to"), ElementsAre("spin"));
    EXPECT_EQ(selected("call tree", "Function"), "work");
    press("Bottom-Up");
    EXPECT_THAT(column("call tree", "Function"), ElementsAre("spin", "work", "Reset_Handler"));
    EXPECT_EQ(selected("call tree", "Function"), "work");
    show("Performance Analyzer");
    EXPECT_EQ(selected("analyzer", "Function"), "work");
}

TEST_F(WindowTest, FlameGraphZoomsAndSearches) {
    open_and_run("counted");
    show("Flame Graph");
    auto& graph = dynamic_cast<FlameGraph&>(find<QWidget>("flame graph"));
    EXPECT_NEAR(graph.box_of("spin").width() / graph.box_of("work").width(), 414.0 / 431, 1e-9);
    QTest::mouseClick(&graph, Qt::LeftButton, {}, graph.box_of("spin").center().toPoint());
    EXPECT_EQ(graph.box_of("spin").width(), graph.box_of("work").width());
    EXPECT_EQ(selected("analyzer", "Function"), "spin");
    enter("flame search", "spin");
    EXPECT_THAT(label("flame note"), HasSubstr(row("analyzer", "spin", {"%"}).front()));
    QTest::mouseDClick(&graph, Qt::LeftButton, {}, graph.box_of("spin").center().toPoint());
    QTest::qWait(0);
    EXPECT_EQ(selected("disassembly", "Address"), "0x00000022");
}

TEST_F(WindowTest, DistributionGivesPercentiles) {
    open_and_run("counted");
    click("analyzer", "spin");
    EXPECT_THAT(label("distribution"), testing::AllOf(HasSubstr("Median 13 cycles"), HasSubstr("401 cycles")));
}

TEST_F(WindowTest, InterruptsAndTasksAreListed) {
    open_in_mood(5);
    command("G");
    show("Interrupts");
    EXPECT_THAT(row("interrupts", "SysTick_Handler (SysTick)", {"Count", "Jitter"}), ElementsAre("5", "0"));
    show("Tasks");
    EXPECT_EQ(column("tasks", "Task").size(), 1);
    show("Assumptions");
    EXPECT_THAT(column("assumptions", "Assumed"), testing::Contains(HasSubstr("16 MHz")));
}

TEST_F(WindowTest, DiagnosisAndGradeAreShown) {
    open_and_run("patients");
    show("Diagnosis");
    // 2,000 returns of two cycles each.
    EXPECT_THAT(row("diagnosis", "twice", {"Bottleneck", "At stake"}), ElementsAre("call overhead", "4,000"));
    double_click("diagnosis", "twice");
    EXPECT_THAT(label("code heading"), testing::StartsWith("twice"));
    show("Grade");
    EXPECT_THAT(column("grade", "Indicator"), testing::Contains(HasSubstr("headroom")));
}

} // namespace
} // namespace everycycle::gui
