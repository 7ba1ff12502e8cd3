#include "machine/clock.hpp"
#include "machine/scheduler.hpp"

#include <gmock/gmock.h>

namespace everycycle::sim {
namespace {

using namespace std::chrono_literals;

TEST(Scheduler, RunsEventsByCycleThenBySchedulingOrder) {
    Scheduler scheduler;
    std::string order;
    Event a(scheduler, [&](Cycles) { order += 'a'; });
    Event b(scheduler, [&](Cycles) { order += 'b'; });
    Event c(scheduler, [&](Cycles) { order += 'c'; });
    c.schedule_at(7);
    a.schedule_at(7);
    b.schedule_at(3);
    scheduler.advance(7);
    scheduler.run_due();
    EXPECT_EQ(order, "bca");
    EXPECT_EQ(scheduler.next_event(), never);
}

TEST(Scheduler, PeriodicEventDoesNotDriftWhenServedLate) {
    Scheduler scheduler;
    std::vector<Cycles> times;
    Event tick(scheduler, [&](Cycles due) {
        times.push_back(due);
        tick.schedule_at(due + 10);
    });
    tick.schedule_at(10);
    scheduler.advance(34);
    scheduler.run_due();
    EXPECT_THAT(times, testing::ElementsAre(10, 20, 30));
    EXPECT_EQ(tick.due(), 40);
}

TEST(Scheduler, EarlierEventPullsTheDeadlineIn) {
    Scheduler scheduler;
    Event event(scheduler, [](Cycles) {});
    scheduler.arm(100);
    event.schedule_at(40);
    EXPECT_EQ(scheduler.deadline(), 40);
    event.cancel();
    scheduler.arm(100);
    EXPECT_EQ(scheduler.deadline(), 100);
}

TEST(Clock, TimeAddsUpAtTheRateInForce) {
    Scheduler scheduler;
    Arena arena;
    Trace trace(arena);
    Clock clock(scheduler, trace, Hertz{8'000'000});
    scheduler.advance(8'000);
    clock.set_rate(Hertz{72'000'000});
    scheduler.advance(144'000);
    EXPECT_EQ(clock.now(), 3ms);
    EXPECT_EQ(clock.cycle_at(4ms), 8'000 + 216'000);
}

} // namespace
} // namespace everycycle::sim
