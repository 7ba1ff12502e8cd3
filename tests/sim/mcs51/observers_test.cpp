#include "machine/sample.hpp"
#include "sim/mcs51/rig.hpp"

#include <gmock/gmock.h>

namespace everycycle::sim::mcs51 {
namespace {

TEST(Counters, AreThoseOfAHandCount) {
    // On this core a taken DJNZ costs 3 and the last one 2.
    Rig rig{"mov r2,#3; again: inc 0x30; mov a,@r0; movx @dptr,a; acall sub; djnz r2,again; sjmp .; sub: ret",
            "c8051f120"};
    rig.machine.set_counting(true);
    const Counters before = rig.machine.core().counters();
    const Cycles end = rig.run_to(10);
    const Counters counted = rig.machine.core().counters() - before;
    EXPECT_EQ(counted.instructions, 1 + 3 * 6);
    EXPECT_EQ(counted.loads, 3 * 3);
    EXPECT_EQ(counted.stores, 3 * 3);
    EXPECT_EQ(counted.branches, 3 * 2 + 2);
    EXPECT_EQ(counted.cycles[Cause::BranchRefill], 2);
    EXPECT_EQ(counted.cycles.total(), end);
}

TEST(Counters, AgreeWithTheCostsThroughWaitsAndInterrupts) {
    Rig rig{load_sample("thermostat")};
    rig.machine.set_counting(true);
    rig.run(300'000);
    Counters summed;
    for (const InstructionCost& cost : rig.machine.core().costs()) {
        summed.add({.instructions = cost.executions, .branches = cost.taken, .cycles = cost.cycles});
    }
    Counters counted = rig.machine.core().counters();
    counted.loads = counted.stores = 0;
    EXPECT_EQ(counted, summed);
    EXPECT_GT(counted.cycles[Cause::Exception], 0);
}

TEST(Marks, AreSeenInEveryPassOfALoopThatOnlyWaits) {
    Rig rig{"ljmp start; .org 0x0B; reti; start: mov tmod,#1; mov ie,#0x82; setb tr0; wait: nop; sjmp wait"};
    constexpr Address wait = code_address(20);
    std::vector<Cycles> called;
    rig.machine.on_mark = [&](Address) { called.push_back(rig.machine.now()); };
    rig.machine.set_marks({{wait, true}});
    rig.run(70'000);
    std::vector<Cycles> traced;
    SampleReader reader;
    Counters counted;
    for (const TraceEvent* event = rig.events.data(); event != rig.events.data() + rig.events.size(); ++event) {
        if (event->kind == TraceKind::ExceptionEntry || event->kind == TraceKind::ExceptionExit) {
            EXPECT_EQ((event - 1 - Sample::slots)->kind, TraceKind::Counted);
        } else if (has_sample(event->kind)) {
            counted.add(reader.read(event).counters());
            EXPECT_EQ(counted.cycles.total(), event->cycle);
            traced.insert(traced.end(), event->kind == TraceKind::Mark ? 1 : 0, event->cycle);
            event += Sample::slots;
        }
    }
    // 7 cycles lead to the loop, whose passes take 3; the one interrupt takes 4. The last pass is only begun.
    EXPECT_EQ(called.size(), (70'000 - 7 - 4) / 3 + 1);
    EXPECT_EQ(traced, called);
}

TEST(Marks, DoNotKeepAnEndlessLoopFromHalting) {
    Rig rig{"nop; sjmp ."};
    rig.machine.set_marks({{code_address(1)}});
    EXPECT_EQ(rig.run().reason, StopReason::Halted);
}

/// Each access that the watchpoint catches, as the value that the debugger then sees at its start.
std::vector<unsigned> caught(const std::string& source, Address address, Direction direction) {
    Rig rig{source + "; sjmp ."};
    std::vector<unsigned> values;
    rig.machine.on_access = [&](DataAccess) { values.push_back(rig.read(address, 1)[0]); };
    rig.machine.set_watchpoints({{{address, address}, direction}});
    rig.run();
    return values;
}

TEST(Watchpoints, CatchEachWayToTheirAddress) {
    using testing::ElementsAre;
    const std::string ram = "mov 0x21,#1; mov r0,#0x21; inc @r0; inc 0x22; setb 0x0F; mov sp,#0x20; push b; pop acc";
    EXPECT_THAT(caught(ram, 0x21, Direction::Write), ElementsAre(1, 2, 0x82, 0));
    EXPECT_THAT(caught(ram, 0x21, Direction::Read), ElementsAre(1, 0));
    EXPECT_THAT(caught(ram, bit_address(0x0F), Direction::Write), ElementsAre(0, 0, 1, 0));
    EXPECT_THAT(caught("setb 0x0E", bit_address(0x0F), Direction::Write), ElementsAre());
    const std::string external = "mov dptr,#0x1234; inc a; movx @dptr,a; inc dptr; movx @dptr,a; mov p2,#0x12; "
                                 "mov r1,#0x34; movx a,@r1";
    EXPECT_THAT(caught(external, xdata_address(0x1234), Direction::Write), ElementsAre(1));
    EXPECT_THAT(caught(external, xdata_address(0x1234), Direction::Read), ElementsAre(1));
    EXPECT_THAT(caught("mov p1,#3; cpl p1.0; mov p2,#0", direct_address(0x90), Direction::Write), ElementsAre(3, 2));
    EXPECT_THAT(caught("mov b,#3", direct_address(0xF0), Direction::Write), ElementsAre(3));
    EXPECT_THAT(caught("movc a,@a+dptr", code_address(0), Direction::Read), ElementsAre(0x93));
}

TEST(Watchpoints, CanEndAWait) {
    Rig rig{"wait: mov a,0x30; jz wait; sjmp ."};
    unsigned reads = 0;
    rig.machine.on_access = [&](DataAccess) {
        const std::uint8_t value = ++reads == 5000 ? 1 : 0;
        rig.machine.core().poke(0x30, {&value, 1});
    };
    rig.machine.set_watchpoints({{{0x30, 0x30}, Direction::Read}});
    EXPECT_EQ(rig.run_to(4), 5000 * 3);
}

} // namespace
} // namespace everycycle::sim::mcs51
