#include "cli/process.hpp"

namespace everycycle::test {
namespace {

TEST(RunStatus, FollowsTheFirmwaresExitCode) {
    EXPECT_EQ(everycycle(in_mood(Mood::Greet)).status, 0);
    const Outcome failed = everycycle(in_mood(Mood::Fail, {"--format", "json"}));
    EXPECT_EQ(failed.status, 1);
    EXPECT_EQ(failed.json()["stop"]["reason"], "exit");
    EXPECT_EQ(failed.json()["stop"]["exit_code"], 7);
}

TEST(RunStatus, AFaultIsReportedWithItsPlaceItsCallersAndTheProfile) {
    const Outcome table = everycycle(in_mood(Mood::Crash));
    EXPECT_EQ(table.status, 1);
    EXPECT_THAT(table.err, AllOf(HasSubstr("Fault in crash (moods.c:14)"), ContainsRegex("[Uu]ndefined")));
    EXPECT_THAT(table.out, ContainsRegex("Call stack\n +0x[0-9A-F]{8} +crash .*approach .*main .*\nReset_Handler "));

    const Json stop = everycycle(in_mood(Mood::Crash, {"--format", "json"})).json()["stop"];
    EXPECT_EQ(std::tuple(stop["reason"], stop["function"], stop["line"]), std::tuple("fault", "crash", 14));
    EXPECT_EQ(stop["call_stack"][1]["function"], "approach");
}

TEST(RunStatus, TheLimitIsNoFailureUnlessItCutsUntilShort) {
    const Outcome limited = run_counted({"--for", "100cycles", "--format", "json"});
    EXPECT_EQ(limited.status, 0);
    EXPECT_EQ(limited.json()["stop"]["reason"], "limit");
    EXPECT_THAT(limited.json()["cycles"].get<int>(), AllOf(testing::Ge(100), testing::Le(102)));

    const Outcome missed = run_counted({"--for", "100cycles", "--until", "finish"});
    EXPECT_EQ(missed.status, 1);
    EXPECT_THAT(missed.err, HasSubstr("'finish' was not reached"));
}

TEST(RunStatus, TheDefaultLimitIsTenSecondsAndBoundsG) {
    const Json report = everycycle(in_mood(Mood::RunOn, {"--clock", "10kHz", "--format", "json"})).json();
    EXPECT_EQ(report["stop"]["reason"], "limit");
    EXPECT_NEAR(report["seconds"], 10, 0.001);
}

TEST(RunCommands, RunInTheOrderGivenAndTheRunFollowsUnlessTheyRan) {
    const Scratch scratch;
    const Outcome ordered = run_counted({"-c", "EVAL 1", "--script", scratch.write("a.ini", "EVAL 2"), "-c", "EVAL 3"});
    EXPECT_THAT(ordered.out, AllOf(StartsWith("0x00000001 1\n0x00000002 2\n0x00000003 3\n"), HasSubstr("Exited")));
    EXPECT_EQ(run_counted({"-c", "G, spin", "--format", "json"}).json()["cycles"], 11);
    EXPECT_EQ(run_counted({"-c", "G, spin; PA RESET", "--until", "finish", "--format", "json"}).json()["cycles"], 427);
}

TEST(RunCommands, ABadOneLosesNothingAlreadyCollected) {
    const Scratch scratch;
    const Outcome run =
        run_counted({"-c", "G, finish", "-c", "PA spni", "--format", "json", "--save", scratch.path("a.db")});
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("did you mean 'spin'"));
    EXPECT_EQ(run.json()["cycles"], 438);
    EXPECT_EQ(everycycle({"report", scratch.path("a.db"), "--format", "json"}).out, run.out);
}

TEST(RunUsage, BadInputNamesItsCauseAndPrintsNoReport) {
    const Scratch scratch;
    const std::string elf = sample("counted.elf");
    const std::string notes = scratch.write("notes.txt", "keep me");
    const std::vector<std::pair<Arguments, std::string>> cases{
        {{}, "Usage"},
        {{"rnu", elf}, "did you mean 'run'"},
        {{elf}, "did you mean 'everycycle run"},
        {{"run"}, "FIRMWARE is required"},
        {{"run", scratch.path("none.elf")}, "none.elf"},
        {{"run", scratch.write("cut.elf", content_of(elf).substr(0, 100))}, "cut.elf"},
        {{"run", elf, "--formt", "json"}, "did you mean '--format'"},
        {{"run", elf, "--format", "xml"}, "table|json|csv"},
        {{"run", elf, "--for", "5"}, "not a duration"},
        {{"run", elf, "--clock", "fast"}, "not a clock rate"},
        {{"run", elf, "--top", "-1"}, "not a whole number"},
        {{"run", elf, "--show", "module"}, "did you mean 'modules'"},
        {{"run", elf, "--target", "cortex-n0"}, "cortex-m0"},
        {{"run", elf, "--until", "wrok"}, "did you mean 'work'"},
        {{"run", elf, "-c", "PA spin; PA 0x24, 0x29"}, "overlaps"},
        {{"run", elf, "--script", scratch.write("a.ini", "G\nPA spin,")}, "a.ini:2:9: expected"},
        {{"run", elf, "--save", scratch.path("no/a.db")}, "its folder does not exist"},
        {{"run", elf, "--save", scratch.path()}, "cannot write"},
        {{"run", elf, "--save", notes}, "is not a saved run"},
        {{"report", notes}, "is not a saved run"},
        {{"report", scratch.path("none.db")}, "No such file"},
    };
    for (const auto& [arguments, cause] : cases) {
        const Outcome refused = everycycle(arguments);
        EXPECT_EQ(refused.status, 2) << cause;
        EXPECT_THAT(refused.err, HasSubstr(cause));
        EXPECT_EQ(refused.out, "") << cause;
    }
    EXPECT_EQ(content_of(notes), "keep me");
}

TEST(RunUsage, AReportThatCannotBeWrittenIsAnError) {
    const Outcome run = Process(everycycle_command({"run", sample("counted.elf")}), {.out = "/dev/full"}).wait();
    EXPECT_EQ(run.status, 2);
    EXPECT_THAT(run.err, HasSubstr("No space left"));
}

TEST(RunOptions, AStubReplacesAFunctionAndIsListed) {
    const Json report = run_counted({"--stub", "spin=0,50cycles", "--format", "json"}).json();
    // Its return takes three more.
    EXPECT_EQ(row_named(report["functions"], "spin")["self"]["max"], 53);
    EXPECT_THAT(report["assumptions"].dump(), HasSubstr("spin"));
}

} // namespace
} // namespace everycycle::test
