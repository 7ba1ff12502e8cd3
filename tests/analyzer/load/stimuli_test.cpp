#include "analyzer/load/driven.hpp"
#include "analyzer/session/wired.hpp"
#include "command/interpreter.hpp"
#include "load/responder.hpp"
#include "session/probes.hpp"
#include "views/interrupt_rate.hpp"

namespace everycycle::analyzer {
namespace {

using namespace std::chrono_literals;

SessionOptions wired_with(std::string_view toml, std::string_view csv = "") {
    return {.limit = 100ms, .workload = workload_of(toml, csv)};
}

TEST(Stimuli, PinEdgesAndSamplesReachTheFirmware) {
    Wired session{wired_with(R"(
        [stimulus.trigger]
        pin = "PA0"
        edge = "rising"
        at = ["1.5ms", "2.5ms", "3.5ms"]
        response = "IRQ6_Handler"
        [stimulus.sensor]
        adc = "ADC1.3"
        csv = "samples.csv"
        every = "1ms")",
                             "volts\n0.825\n1.65\n")};
    std::vector<std::uint32_t> samples;
    session.triggers().add(Triggers::AfterAccess{{session.place("sample"), sim::Direction::Write}}, [&](const auto&) {
        samples.push_back(session.word("sample"));
        return false;
    });
    const std::vector<StimulusFigures> load = load_after_run(session);
    // The first write is the start-up code's.
    EXPECT_THAT(samples, ElementsAre(0, 1024, 2048, 1024));
    EXPECT_EQ(load[0].answered, 3);
    EXPECT_EQ(load[1].requests, 100);
    session.expect_exact_replay();
}

TEST(Stimuli, AnEdgeThatTheChipDoesNotKeepIsLostAndDelaysNoOther) {
    // The first comes before the pin is set up, and the third and last before the handler has cleared the flag.
    Wired session{wired_with(R"(
        [stimulus.trigger]
        pin = "PA0"
        edge = "rising"
        at = ["1us", "10ms", "10002us", "50ms", "90ms", "90002us"]
        response = "IRQ6_Handler"
        deadline = "1ms")")};
    const StimulusFigures figures = load_after_run(session).front();
    EXPECT_EQ(session.word("edges"), 3);
    EXPECT_EQ(figures.answered, 3);
    EXPECT_EQ(figures.lost, 3);
    EXPECT_EQ(figures.missed, 0);
}

TEST(Stimuli, AMessageArrivesWithItsLastByteAndIsLostWithAny) {
    const auto toml = "[stimulus.line]\nuart = 'USART1'\nsend = [\"ab\\n\", [0x63, 10]]\nevery = '10ms'\ncount = 4\n"
                      "response = 'on_line'";
    Wired prompt{wired_with(toml)};
    const StimulusFigures kept = load_after_run(prompt).front();
    EXPECT_EQ(prompt.console, "bc\vd\vbc\vd\v");
    EXPECT_EQ(kept.answered, 4);
    // A byte takes 100 µs, and its handler fewer than 80 cycles.
    EXPECT_LT(kept.max, 10us);
    EXPECT_EQ(prompt.snapshot().stop.reason, StopReason::Halted);

    Wired slow{wired_with(toml)};
    slow.go(Lookup{*slow.program()}.address_of("main"));
    slow.set_word("dawdle", 1000);
    // The first byte is being handled and the second waits, so only a third finds no room.
    const StimulusFigures overrun = load_after_run(slow).front();
    EXPECT_EQ(overrun.lost, 2);
    EXPECT_EQ(overrun.answered, 2);
}

TEST(Stimuli, WriteMembersInTheirTypes) {
    Wired session{wired_with(R"(
        [stimulus]
        offset = { variable = "settings.offset", add = -2, rate = "100Hz", start = "5ms", stop = "30ms" }
        gain = { variable = "settings.gain", value = [0.5, 2.5], at = ["1ms", "2ms"] })")};
    session.go();
    EXPECT_EQ(session.word("settings"), 0xFFFA);
    std::array<std::uint8_t, 4> gain{};
    session.read_memory(session.place("settings").first + 4, gain);
    EXPECT_EQ(std::bit_cast<float>(gain), 2.5);
}

TEST(Stimuli, DriveAn8051) {
    Session session{{.firmware = {test::sample("echo51.ihx")}, .limit = 2s, .workload = workload_of(R"(
        [stimulus]
        tick = { interrupt = "TIMER0", every = "1ms", count = 10, response = "on_timer" }
        letter = { uart = "SIN", send = ["o", "k"], at = ["1500ms", "1600ms"] })")}};
    std::string console;
    session.on_console([&](std::string_view bytes) { console += bytes; });
    EXPECT_EQ(load_after_run(session).front().answered, 10);
    EXPECT_EQ(console, "OK");
}

TEST(Stimuli, AnEdgeWhoseInterruptGoesAwayUntakenIsLost) {
    // Until its start-up is over, INT0 follows the pin's level.
    Session session{{.firmware = {test::sample("edges51.ihx")}, .limit = 100ms, .workload = workload_of(R"(
        [stimulus.key]
        pin = "P3.2"
        edge = "falling"
        width = "20us"
        at = ["10us", "50ms"]
        response = "on_key"
        deadline = "100us")")}};
    const StimulusFigures figures = load_after_run(session).front();
    EXPECT_EQ(figures.answered, 1);
    EXPECT_EQ(figures.lost, 1);
    EXPECT_EQ(figures.missed, 0);
}

TEST(Stimuli, AreAnsweredByEachPassOfAWaitingLoop) {
    const Workload workload = workload_of("[stimulus.a]\nvariable = 'level'\nadd = 0\nresponse = 'poll'\n"
                                          "at = ['1ms', '1ms', '1ms', '1ms', '1ms', '1ms', '9ms']");
    Session session{{.firmware = {test::sample("polling.elf")}, .clock = Hertz{1'000'000}, .workload = workload}};
    const StimulusFigures figures = load_after_run(session).front();
    const std::vector<Row> functions = session.snapshot().profile.functions;
    EXPECT_EQ(figures.answered, 7);
    EXPECT_EQ(figures.answered + figures.unpaired_passes,
              std::ranges::find(functions, "poll", &Row::name)->elapsed.passes);
    // A round is BL 4, two LDR of 2, BX 3 and B 3. The sixth request waits for five rounds, and less than one more.
    EXPECT_GE(figures.max, (5 * 14 + 7) * 1us);
    EXPECT_LT(figures.max, (6 * 14 + 7) * 1us);
}

TEST(Stimuli, AreAnsweredByARegion) {
    const Workload workload = workload_of("[stimulus.a]\nvariable = 'errno'\nvalue = 0\nat = '0s'\nresponse = 'notch'");
    Session session{{.firmware = {test::sample("dsp_filter.elf")}, .limit = 100ms, .workload = workload}};
    const StimulusFigures figures = load_after_run(session).front();
    const std::vector<Row> regions = session.snapshot().profile.regions;
    const Row& notch = *std::ranges::find(regions, "notch", &Row::name);
    EXPECT_EQ(figures.answered + figures.unpaired_passes, notch.elapsed.passes);
    EXPECT_NEAR(figures.busy.count() * static_cast<double>(session.clock().value), notch.elapsed.average(),
                static_cast<double>(notch.elapsed.max - notch.elapsed.min) + 1);
}

/// By the comments of counted.S, the first call of `spin` lasts from cycle 7 to 24, and `work` returns at 435.
TEST(Stimuli, AreAnsweredAndDroppedByProbes) {
    const Workload workload = workload_of(
        "[stimulus.a]\nvariable = 'counter'\nadd = 1\nat = ['1us', '5us']\nresponse = 'reply'\ndrop = 'refusal'");
    Session session{{.firmware = {test::sample("counted.elf")}, .clock = Hertz{1'000'000}, .workload = workload}};
    Interpreter interpreter(session, [](std::string_view) {});
    const auto perform = [&](const char* commands) { interpreter.execute(std::string(commands)); };
    EXPECT_THAT(test::refusal([&] { perform(R"(PROBE work, spin, "reply"; G)"); }),
                HasSubstr("load.toml:1: a: no function or region is named 'refusal'; a PROBE of that name"));
    perform(R"(PROBE KILL 0; PROBE work, 0x0C, "reply"; PROBE 0x16, 0x1A, "refusal"; G)");
    const analyzer::Run run = session.snapshot();
    EXPECT_EQ(run.profile.load.at(0).answered, 1);
    EXPECT_EQ(run.profile.load.at(0).lost, 1);
    EXPECT_EQ(run.profile.load.at(0).max, 434us);

    Session again{run};
    EXPECT_TRUE(load_after_run(again) == run.profile.load);
}

TEST(Stimuli, KeepTheirRateWhenRecordingIsOnJustAsTheyCome) {
    const auto rate_with_windows_of = [](Cycles length) {
        Session session{server_options(workload_of("[stimulus.a]\ninterrupt = 0\nrate = '1kHz'"), 1s)};
        for (Cycles start = 15'000; start < 500'000; start += 160'000) {
            session.probes().record(false);
            session.go_to_cycle(start);
            session.probes().record(true);
            session.go_to_cycle(start + length);
        }
        const Profile profile = session.snapshot().profile;
        return rate_of(profile, profile.interrupts.at(0));
    };
    // A period is 16,000 cycles, so these hold two entries, and then one.
    EXPECT_NEAR(rate_with_windows_of(18'000).value_or(0), 1000, 0.5);
    EXPECT_EQ(rate_with_windows_of(2'000), std::nullopt);
}

TEST(Stimuli, KeepTheirTimesWhenTheClockChanges) {
    Session session{{.firmware = {test::sample("stm32_logger.elf")},
                     .limit = 50500us,
                     .workload = workload_of("[stimulus.a]\npin = 'GPIOC.13'\nedge = 'both'\nrate = '1kHz'")}};
    EXPECT_EQ(load_after_run(session).front().requests, 50);
}

TEST(Stimuli, GiveTheSameFiguresHoweverTheRunIsCutAndOnEitherEngine) {
    const Workload workload =
        workload_of("[stimulus.a]\ninterrupt = 0\npoisson = 1500\nresponse = 'serve'\n"
                    "[stimulus.b]\nvariable = 'arrived'\nadd = 1\npoisson = 200\nresponse = 'serve'");
    Session whole{server_options(workload, 30ms)};
    SessionOptions options = server_options(workload, 30ms);
    options.engine = sim::EngineChoice::Unicorn;
    Session cut{options};
    for (Cycles cycle = 0; cycle < 470'000; cycle += 9973) {
        cut.go_to_cycle(cycle);
        (void)cut.snapshot();
    }
    EXPECT_TRUE(load_after_run(whole) == load_after_run(cut));
}

TEST(Stimuli, StartAgainAfterAResetAndCountAfreshWithTheFigures) {
    Wired session{wired_with("[stimulus.a]\ninterrupt = 'TIM2'\nat = ['1ms', '2ms']\nresponse = 'IRQ28_Handler'")};
    session.go();
    session.reset();
    EXPECT_EQ(load_after_run(session).front().answered, 4);
    session.expect_exact_replay();
    session.reset_figures();
    session.reset();
    EXPECT_EQ(load_after_run(session).front().requests, 2);
}

TEST(Stimuli, NameTheLineOfWhatTheFirmwareOrTargetLacks) {
    const auto refusal = [](const std::string& keys) {
        return test::refusal([&] { Wired{wired_with("\n[stimulus.a]\nat = '1ms'\n" + keys)}.go(); });
    };
    EXPECT_THAT(refusal("uart = 'UART9'\nsend = 'a'"),
                HasSubstr("load.toml:2: a: this target has no UART 'UART9', but"));
    EXPECT_THAT(refusal("pin = 'GPIOA.16'\nedge = 'both'"), HasSubstr("GPIOA has no pin 16"));
    EXPECT_THAT(refusal("interrupt = 6\nresponse = 'on_lime'"), HasSubstr("did you mean 'on_line'"));
    EXPECT_THAT(refusal("variable = 'settings'\nvalue = 1"), HasSubstr("choose a member"));
    EXPECT_THAT(refusal("variable = 'settings.offset'\nvalue = 70000"), HasSubstr("does not fit"));
}

/// Cycles are microseconds.
struct Pairing {
    explicit Pairing(Stimulus given, std::initializer_list<Cycles> arrivals) : stimulus(std::move(given)) {
        responder.serve(stimulus);
        for (const Cycles cycle : arrivals) {
            responder.post({0, cycle, cycle * 1us});
        }
    }
    StimulusFigures after(std::initializer_list<CycleSpan> passes, Cycles now = 1000) {
        for (const CycleSpan pass : passes) {
            responder.on_pass(pass);
        }
        responder.take(now);
        StimulusFigures figures;
        responder.fill(0, now * 1us, figures);
        return figures;
    }

    Stimulus stimulus;
    Responder responder{{.rate = {1'000'000}}};
};

TEST(Pairing, APassThatIsUnderWayAnswersOnlyIfItWaitsForRequests) {
    EXPECT_EQ(Pairing({}, {15}).after({{0, 5}, {10, 20}, {30, 40}}).max, 25us);
    EXPECT_EQ(Pairing({}, {15, 100}).after({{0, 20}, {21, 105}}).max, 5us);
    EXPECT_EQ(Pairing({.waits = true}, {15}).after({{0, 5}, {10, 20}, {30, 40}}).max, 5us);
}

TEST(Pairing, ASampleOverwritesTheOneThatWaitsButASignalDoesNot) {
    const auto longest = [](Stimulus::Kind kind, std::vector<double> values) {
        return Pairing({.kind = kind, .values = std::move(values), .queue = 1}, {10, 20, 30}).after({{35, 40}}).max;
    };
    EXPECT_EQ(longest(Stimulus::Kind::Adc, {1}), 10us);
    EXPECT_EQ(longest(Stimulus::Kind::Assignment, {1, 2}), 10us);
    EXPECT_EQ(longest(Stimulus::Kind::RisingEdge, {}), 10us);
    EXPECT_EQ(longest(Stimulus::Kind::Assignment, {1}), 30us);
}

TEST(Pairing, AHandlerAnswersAnEdgeThatItsSharedInterruptHid) {
    Pairing pairing({.kind = Stimulus::Kind::RisingEdge, .queue = 1}, {});
    for (const auto& [cycle, raising] :
         {std::pair{Cycles{10}, Raising::Raised}, {20, Raising::None}, {150, Raising::Raised}}) {
        pairing.responder.post({0, cycle, cycle * 1us, true, raising});
    }
    const StimulusFigures figures = pairing.after({{11, 100}, {101, 200}, {201, 300}});
    EXPECT_EQ(figures.answered, 3);
    EXPECT_EQ(figures.max, 180us);
}

TEST(Pairing, AFullQueueLosesTheNewestAndAnOpenRequestMissesItsDeadline) {
    const StimulusFigures figures =
        Pairing({.deadline = 150us, .queue = 1}, {10, 20, 30, 40, 500}).after({{11, 100}, {101, 200}});
    EXPECT_EQ(figures.answered, 2);
    EXPECT_EQ(figures.waited, 1);
    EXPECT_EQ(figures.lost, 2);
    EXPECT_EQ(figures.max, 180us);
    EXPECT_EQ(figures.missed, 2);
    EXPECT_DOUBLE_EQ(figures.busy.count(), 188e-6);
}

} // namespace
} // namespace everycycle::analyzer
