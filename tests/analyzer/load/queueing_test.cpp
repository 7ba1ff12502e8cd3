// The sample request_server against queueing theory. Each request takes it 500 µs.
#include "analyzer/load/driven.hpp"
#include "load/arrivals.hpp"
#include "load/sweep.hpp"
#include "load/time_tally.hpp"

#include <cmath>

namespace everycycle::analyzer {
namespace {

using namespace std::chrono_literals;

constexpr double service = 500e-6;
/// Of the sample's workloads, at 1 kHz.
constexpr double offered = 0.5;

Workload sample_workload(const std::string& name) {
    return read_workload(EVERYCYCLE_SOURCE_DIR "/samples/cortex_m/request_server/" + name + ".toml");
}

StimulusFigures served(const Workload& workload, Picoseconds length) {
    Session session{server_options(workload, length)};
    return load_after_run(session).front();
}

double share_lost(const StimulusFigures& figures) {
    return static_cast<double>(figures.lost) / static_cast<double>(figures.requests);
}

// The margins are about three standard errors of 40,000 requests.

TEST(Queueing, TheMeanWaitIsThatOfPollaczekAndKhinchine) {
    const StimulusFigures figures = served(sample_workload("queue"), 40s);
    const double wait = offered * service / (2 * (1 - offered));
    EXPECT_NEAR(figures.mean_wait.count(), wait, wait * 0.07);
    EXPECT_NEAR(figures.mean.count(), wait + service, wait * 0.07);
    EXPECT_NEAR(figures.min.count(), service, 1e-6);
    EXPECT_NEAR(figures.utilisation(), offered, 0.008);
    EXPECT_NEAR(figures.throughput(), 1000, 15);
    EXPECT_NEAR(static_cast<double>(figures.waited) / static_cast<double>(figures.answered), offered, 0.012);
    EXPECT_EQ(figures.lost, 0);
}

TEST(Queueing, OnePlaceToWaitLosesWhatTheFormulaForMG12Says) {
    EXPECT_NEAR(share_lost(served(sample_workload("pending"), 40s)), 1 - 1 / (std::exp(-offered) + offered), 0.006);
}

TEST(Queueing, NoPlaceToWaitLosesWhatErlangsFormulaSays) {
    Workload workload = sample_workload("refusing");
    const StimulusFigures told = served(workload, 40s);
    EXPECT_NEAR(share_lost(told), offered / (1 + offered), 0.008);
    // Only the handlers of refused requests add to a response time.
    EXPECT_LT(told.max.count(), service * 1.1);

    workload.stimuli.front().drop.clear();
    workload.stimuli.front().queue = 0;
    EXPECT_NEAR(share_lost(served(workload, 4s)), offered / (1 + offered), 0.025);
}

TEST(Queueing, EachResponseTimeIsThatOfLindleysRecursion) {
    Workload workload = sample_workload("queue");
    Stimulus& stimulus = workload.stimuli.front();
    stimulus.count = 2000;
    stimulus.deadline = 1250us;
    std::vector<double> times;
    Arrivals arrivals{stimulus, workload.seed};
    double free_at = 0;
    for (Picoseconds arrival = arrivals.next(); arrival != no_time; arrival = arrivals.next()) {
        // Between two passes, the main loop takes about a microsecond.
        free_at = std::max(free_at, Seconds{arrival}.count()) + service + 1e-6;
        times.push_back(free_at - Seconds{arrival}.count());
    }
    std::ranges::sort(times);
    const StimulusFigures figures = served(workload, 3s);
    EXPECT_EQ(figures.answered, 2000);
    EXPECT_NEAR(figures.p99.count(), times[1979], 8e-6);
    EXPECT_NEAR(figures.max.count(), times.back(), 8e-6);
    EXPECT_NEAR(figures.missed, times.end() - std::ranges::upper_bound(times, 1250e-6), 3);
}

TEST(Arrivals, AreExponentialAndDependOnSeedAndNameAlone) {
    Stimulus stimulus{.name = "a", .timing = Stimulus::Timing::Poisson, .interval = 1ms};
    Arrivals arrivals{stimulus, 1};
    constexpr int count = 100'000;
    std::array<int, 3> longer{};
    Picoseconds last{0};
    for (int index = 0; index < count; ++index) {
        const Picoseconds time = arrivals.next();
        for (const int means : {0, 1, 2}) {
            longer[means] += time - last > 500us + means * 1ms ? 1 : 0;
        }
        last = time;
    }
    EXPECT_NEAR(Seconds{last}.count(), count * 1e-3, 1);
    for (const int means : {0, 1, 2}) {
        EXPECT_NEAR(longer[means], count * std::exp(-0.5 - means), 500);
    }
    const auto first = [&](std::uint32_t seed) { return Arrivals{stimulus, seed}.next(); };
    const Picoseconds of_a = first(1);
    EXPECT_NE(first(2), of_a);
    stimulus.name = "b";
    EXPECT_NE(first(1), of_a);
}

TEST(Arrivals, TakeALogarithmThatIsRightToEightPlaces) {
    std::mt19937_64 random(1);
    std::vector<std::uint64_t> fractions{1, 2, 3, std::uint64_t{1} << 63, ~std::uint64_t{0} >> 1, ~std::uint64_t{0}};
    std::generate_n(std::back_inserter(fractions), 1000, [&, shift = 0]() mutable { return random() >> shift++ % 50; });
    for (const std::uint64_t fraction : fractions) {
        EXPECT_NEAR(std::ldexp(minus_log(fraction), -32), -std::log(std::ldexp(fraction | 1, -64)), 1e-8) << fraction;
    }
}

TEST(TimeTally, GivesAPercentileToATenthOfAPercent) {
    TimeTally tally;
    for (int index = 100'000; index > 0; --index) {
        tally.add(index * 1us);
    }
    EXPECT_GE(tally.percentile(99), 99'000us);
    EXPECT_LE(tally.percentile(99), 99'099us);
    EXPECT_EQ(tally.min(), 1us);
    EXPECT_EQ(tally.max(), 100'000us);
}

TEST(Sweep, FindsTheServiceRateWithAnyNumberOfThreads) {
    const Workload workload = workload_of("[stimulus.a]\ninterrupt = 0\nrate = '300Hz'\nresponse = 'serve'");
    const auto run = [](const Workload& scaled) { return TrialOutcome{{served(scaled, 500ms)}}; };
    const Sweep alone = sweep(workload, {}, run);
    // The handler adds 0.5% to the service time, and the search stops within 1%.
    EXPECT_NEAR(alone.highest_sustained()->rate, 0.99 / service, 0.01 / service);
    EXPECT_THAT(alone.trials.back().shortfall, HasSubstr("lost"));
    EXPECT_TRUE(
        std::ranges::equal(alone.trials, sweep(workload, {.threads = 3}, run).trials, {}, &Trial::rate, &Trial::rate));
    EXPECT_THAT(test::refusal([&] { sweep(workload, {{"b"}}, run); }), HasSubstr("no stimulus 'b'"));
}

TEST(Sweep, SeesABacklogThatGrows) {
    const Workload workload =
        workload_of("[stimulus.a]\nvariable = 'arrived'\nadd = 1\nevery = '100us'\ncount = 10\nresponse = 'serve'");
    const Sweep result = sweep(workload, {}, [](const Workload& scaled) { return TrialOutcome{{served(scaled, 1s)}}; });
    EXPECT_NEAR(result.highest_sustained()->rate, 1 / service, 0.012 / service);
    EXPECT_THAT(result.trials.back().shortfall, HasSubstr("backlog"));
}

} // namespace
} // namespace everycycle::analyzer
