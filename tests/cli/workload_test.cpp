#include "cli/process.hpp"

namespace everycycle::test {
namespace {

std::string periodic_workload(const Scratch& scratch, const std::string& period) {
    return scratch.write(period + ".toml", "[stimulus.tick]\ninterrupt = 0\nresponse = 'serve'\ndeadline = '1ms'\n"
                                           "every = '" +
                                               period + "'");
}

TEST(Workload, IsReportedSavedExportedGradedAndCompared) {
    const Scratch scratch;
    const auto run = [&](const std::string& period) {
        return everycycle({"run", sample("request_server.elf"), "--for", "101ms", "--format", "json", "--workload",
                           periodic_workload(scratch, period), "--save", scratch.path(period + ".db")});
    };
    const Json load = run("2ms").json()["load"];
    EXPECT_EQ(load[0]["answered"], 50);
    EXPECT_NEAR(load[0]["response_seconds"]["max"].get<double>(), 500e-6, 3e-6);

    const std::string saved = scratch.path("2ms.db");
    std::filesystem::remove(scratch.path("2ms.toml"));
    EXPECT_EQ(everycycle({"report", saved, "--format", "json"}).json()["load"], load);
    EXPECT_THAT(everycycle({"report", saved}).out, ContainsRegex("tick +serve +50. µs"));
    EXPECT_THAT(everycycle({"export", saved, "--as", "html", "-o", "-"}).out, HasSubstr("Response times"));
    EXPECT_THAT(everycycle({"export", saved, "--as", "perfetto", "-o", "-"}).out, HasSubstr("IRQ0_Handler"));
    EXPECT_THAT(everycycle({"grade", saved, "--format", "json"}).out, ContainsRegex("tick .*deadline of 1.00 ms"));

    run("3ms");
    const Outcome compared = everycycle({"compare", saved, scratch.path("3ms.db")});
    EXPECT_THAT(compared.out + compared.err, HasSubstr("the workloads differ"));
}

TEST(Workload, IsSweptToTheHighestLoad) {
    const Scratch scratch;
    Arguments command{"sweep", sample("request_server.elf"), "--for", "200ms", "--format", "json"};
    EXPECT_THAT(everycycle(command).err, HasSubstr("--workload is required"));
    command.insert(command.end(), {"--workload", periodic_workload(scratch, "2ms")});
    EXPECT_NEAR(everycycle(command).json()["highest_rate"].get<double>(), 1985, 20);

    command.insert(command.end(), {"-c", "BS main; G"});
    EXPECT_NEAR(everycycle(command).json()["highest_rate"].get<double>(), 1985, 20);
    command.insert(command.end(), {"-c", "BS serve, 20"});
    EXPECT_THAT(everycycle(command).err, HasSubstr("cut short. Stopped at a breakpoint in serve"));
}

TEST(Workload, IsSweptWithAProbeForItsResponse) {
    const Scratch scratch;
    const std::string load =
        scratch.write("load.toml", "[stimulus.tick]\ninterrupt = 0\nresponse = 'reply'\nevery = '2ms'");
    const Outcome swept = everycycle({"sweep", sample("request_server.elf"), "--for", "200ms", "--format", "json",
                                      "--workload", load, "-c", "PROBE IRQ0_Handler, serve, \"reply\""});
    // One request in 500 µs and a little more, as each finds the one before no longer pending.
    EXPECT_NEAR(swept.json()["highest_rate"].get<double>(), 1990, 30);
}

} // namespace
} // namespace everycycle::test
