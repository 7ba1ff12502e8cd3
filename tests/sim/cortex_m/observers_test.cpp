#include "machine/sample.hpp"
#include "sim/cortex_m/rig.hpp"

namespace everycycle::sim::cortex_m::testing {
namespace {

EVERYCYCLE_ON_EACH_ENGINE(Observers);

/// What was counted from each event of those kinds to the next. Of `Counted`, only those before an exception's event.
std::vector<Counters> between(const std::vector<TraceEvent>& trace, TraceKind kind) {
    SampleReader reader;
    Counters now;
    std::optional<Counters> before;
    std::vector<Counters> stretches;
    for (std::size_t index = 0; index < trace.size(); ++index) {
        const TraceEvent& event = trace[index];
        if (has_sample(event.kind) || is_mark(event.kind)) {
            now.add(reader.read(&event).counters());
            index += places_of(event.kind) - 1;
        }
        if (event.kind == kind || (is_mark(kind) && is_mark(event.kind)) ||
            (kind == TraceKind::ExceptionEntry && event.kind == TraceKind::ExceptionExit)) {
            if (const auto earlier = std::exchange(before, now)) {
                stretches.push_back(now - *earlier);
            }
        }
    }
    return stretches;
}

TEST_P(Observers, AMarkCarriesWhatEachPassOfALoopHasDone) {
    Rig rig = assemble(R"(
        ldr r0, =RAM; ldr r2, =5000
        again: nop; ldr r1, [r0]; adds r1, #1; str r1, [r0]; subs r2, #1; bne again
        done: b done)",
                       spec(CoreModel::CortexM0));
    rig.machine.set_marks({{rig["again"]}});
    rig.run_to("done");

    // The Cortex-M0's manual: 2 cycles for a load or store, 3 for a branch taken, 1 for the rest.
    Counters pass{.instructions = 6, .loads = 1, .stores = 1, .branches = 1};
    pass.cycles[Cause::Execution] = 6;
    pass.cycles[Cause::LoadStore] = 2;
    pass.cycles[Cause::BranchRefill] = 2;
    EXPECT_EQ(between(rig.trace, TraceKind::Mark), std::vector(4999, pass));
}

TEST_P(Observers, AMarkCarriesCountsThatOutgrowSixteenBits) {
    Rig rig = assemble(R"(
        movs r2, #3
        again: nop; ldr r1, =40000
        delay: subs r1, #1; bne delay
        subs r2, #1; bne again
        done: b done)",
                       spec(CoreModel::CortexM0));
    rig.machine.set_marks({{rig["again"]}});
    rig.run_to("done");

    Counters pass{.instructions = 80'004, .loads = 1, .branches = 40'000};
    pass.cycles[Cause::Execution] = 80'004;
    pass.cycles[Cause::LoadStore] = 1;
    pass.cycles[Cause::BranchRefill] = 80'000;
    EXPECT_EQ(between(rig.trace, TraceKind::Mark), std::vector(2, pass));
}

TEST_P(Observers, AMarkCarriesTheDividesOfItsOwnPass) {
    Rig rig = assemble(R"(
        ldr r2, =3000
        again: nop; udiv r1, r2, r2
        between: nop; subs r2, #1; bne again
        done: b done)",
                       spec(CoreModel::CortexM23));
    rig.machine.set_marks({{rig["again"]}, {rig["between"]}});
    rig.run_to("done");

    // The Cortex-M23's manual gives its fast divider 17 cycles, of which the first is execution.
    const std::vector<Counters> stretches = between(rig.trace, TraceKind::Mark);
    ASSERT_EQ(stretches.size(), 5999);
    for (std::size_t index = 0; index < stretches.size(); ++index) {
        ASSERT_EQ(stretches[index].cycles[Cause::Divide], index % 2 == 0 ? 16 : 0) << index;
    }
}

TEST_P(Observers, AMarkCountsOnceHoweverItIsInterruptedOrStepped) {
    for (const bool stepped : {false, true}) {
        Rig rig = assemble(R"(
            put SYST_RVR, 46; put SYST_CSR, 7; ldr r4, =300; ldr r0, =RAM
            plain: nop; cmp r0, r0; it eq
            within: ldreq r1, [r0]; subs r4, #1; bne plain
            done: b done
            handler sys_tick; bx lr)");
        std::map<Address, unsigned> passes;
        rig.machine.set_marks({{rig["plain"], true}, {rig["within"], true}});
        rig.machine.on_mark = [&](Address address) { passes[address] += rig.reg("PC") == address ? 1 : 0; };
        while (stepped && rig.reg("PC") != rig["done"]) {
            rig.machine.step(never);
        }
        rig.run(rig.machine.now() + 20'000);
        EXPECT_THAT(passes, ::testing::ElementsAre(std::pair{rig["plain"], 300}, std::pair{rig["within"], 300}));
    }
}

TEST_P(Observers, AnExceptionIsSampledAtItsEntryAndExit) {
    Rig rig = assemble(R"(
        svc #0
        done: nop; b done
        handler svc; movs r0, #1; bx lr)");
    rig.machine.set_marks({{rig["done"]}});
    rig.run_to("done");
    const std::vector<Counters> handler = between(rig.trace, TraceKind::ExceptionEntry);
    ASSERT_EQ(handler.size(), 1);
    EXPECT_EQ(handler[0].instructions, 2);
    EXPECT_EQ(handler[0].cycles.total(), rig.machine.now() - rig.events(TraceKind::ExceptionEntry).at(0).cycle);
    EXPECT_GE(handler[0].cycles[Cause::Exception], 12);
}

TEST_P(Observers, AWatchpointHearsOfAReadBeforeItAndOfAWriteAfterIt) {
    Rig rig = assemble(R"(
        ldr r0, =RAM; ldr r2, =3000; movs r3, #0
        1: ldr r1, [r0, #4]; adds r3, r1; str r3, [r0, #8]; str r2, [r0, #12]; ldr r1, [r0, #8]; subs r2, #1; bne 1b
        done: b done)");
    rig.machine.set_watchpoints(
        {{{Rig::ram + 5, Rig::ram + 5}, Direction::Read}, {{Rig::ram + 8, Rig::ram + 11}, Direction::Write}});
    std::vector<std::uint32_t> written;
    rig.machine.on_access = [&](DataAccess access) {
        if (access.direction == Direction::Read) {
            rig.machine.core().poke(access.range.first, std::array<std::uint8_t, 1>{2});
        } else {
            written.push_back(rig.word(access.range.first));
        }
    };
    rig.run_to("done");
    ASSERT_EQ(written.size(), 3000);
    EXPECT_EQ(written.front(), 2);
    EXPECT_EQ(written.back(), 6000);
}

TEST_P(Observers, AWaitingLoopIsNotSkippedPastAWatchpoint) {
    Rig rig = assemble(R"(
        put SYST_RVR, 900000; put SYST_CSR, 7; ldr r0, =RAM
        1: ldr r1, [r0]; cmp r1, #0; beq 1b
        done: b done)");
    rig.machine.set_watchpoints({{{Rig::ram, Rig::ram + 3}, Direction::Read}});
    unsigned reads = 0;
    rig.machine.on_access = [&](DataAccess) {
        if (++reads == 10'000) {
            rig.machine.core().poke(Rig::ram, std::array<std::uint8_t, 1>{1});
        }
    };
    rig.run_to("done");
    EXPECT_EQ(reads, 10'000);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
