#include "gui/window.hpp"
#include "pages/timeline_view.hpp"

#include <QApplication>
#include <QWheelEvent>

namespace everycycle::gui {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

QPoint point_at(const TimelineView& view, double cycle) { return {qRound(view.picture()->x_of(cycle)), 30}; }

// In `counted` the first pass of spin lasts from cycle 11 to 24, and the second from 29 to 430.
TEST_F(WindowTest, TimelineShowsSingleCallsAndRestrictsTheOtherViews) {
    open_and_run("counted");
    show("Timeline");
    auto& view = find<TimelineView>();
    wait_until([&] { return !view.picture()->calls().empty(); });
    const auto calls = view.picture()->calls();
    const auto second = std::ranges::find(calls, analyzer::CycleSpan{29, 430}, &analyzer::CallBox::cycles);
    ASSERT_NE(second, calls.end());
    QTest::mouseClick(&view, Qt::LeftButton, {}, view.picture()->box(*second).center());
    EXPECT_EQ(selected("analyzer", "Function"), "spin");

    QTest::mousePress(&view, Qt::LeftButton, {}, point_at(view, 11));
    QTest::mouseMove(&view, point_at(view, 25));
    EXPECT_THAT(label("timeline remark"), HasSubstr("work"));
    QTest::mouseRelease(&view, Qt::LeftButton, {}, point_at(view, 25));
    wait_until([this] { return window->workspace().profile()->cycles == 14; });
    EXPECT_THAT(row("analyzer", "spin", {"Cycles"}), ElementsAre("13"));
    EXPECT_THAT(row("analyzer", "work", {"Cycles"}), ElementsAre("1"));
    press("Zoom to Span");
    EXPECT_EQ(view.picture()->view().start, 11);
    press("Show Whole Run");
    EXPECT_THAT(row("analyzer", "spin", {"Cycles"}), ElementsAre("414"));
}

TEST_F(WindowTest, TimelineZoomsByReplayAndWatchesVariables) {
    window->start(
        {{.firmware = {firmware("sensor_pipeline").toStdString()}, .limit = Cycles{20'000'000}}, {std::string("G")}});
    settle();
    show("Timeline");
    auto& view = find<TimelineView>();
    EXPECT_THAT(label("timeline remark"), HasSubstr("coarsened"));
    EXPECT_TRUE(view.picture()->calls().empty());
    const QPointF middle = point_at(view, 10'000'000);
    QWheelEvent twelve_notches(middle, middle, {}, {0, 12 * 120}, {}, {}, Qt::NoScrollPhase, false);
    QApplication::sendEvent(&view, &twelve_notches);
    wait_until([&] { return !view.picture()->calls().empty(); });
    EXPECT_NEAR(static_cast<double>(view.picture()->view().start), 10'000'000, 100'000);

    enter("watch", "main");
    EXPECT_THAT(banner("watch error"), HasSubstr("not a variable"));

    open_in_mood(5);
    command("G");
    enter("watch", "ticks");
    wait_until([&] { return !view.picture()->run().timeline.watches.empty() && !view.awaits_detail(); });
    EXPECT_THAT(view.picture()->run().timeline.slices.front().values, ElementsAre(0));
    EXPECT_THAT(view.picture()->run().timeline.slices.back().values, ElementsAre(5));
}

TEST_F(WindowTest, TheSlowestPassIsReachedLiveAndFromASavedRun) {
    open_and_run("counted");
    window->save_run(folder.filePath("run.db"));
    for (int round = 0; round < 2; ++round) {
        settle();
        show("Distribution");
        click("analyzer", "spin");
        press("Go to the Slowest Pass");
        settle();
        EXPECT_THAT(label("time"), HasSubstr(" 29 cycles"));
        EXPECT_EQ(selected("disassembly", "Address"), "0x00000022");
        show("Registers");
        EXPECT_THAT(row("registers", "R0", {"Decimal"}), ElementsAre("100"));
        press("Step Out");
        settle();
        EXPECT_THAT(row("analyzer", "spin", {"Max"}), ElementsAre("401"));
        open(folder.filePath("run.db"));
    }
}

} // namespace
} // namespace everycycle::gui
