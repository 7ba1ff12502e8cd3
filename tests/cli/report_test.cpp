#include "cli/process.hpp"
#include "machine/units.hpp"

#include <algorithm>

namespace everycycle::test {
namespace {

Cycles sum_of(const Json& rows, const std::string& pointer) {
    Cycles sum = 0;
    for (const Json& row : rows) {
        sum += row.at(Json::json_pointer(pointer)).get<Cycles>();
    }
    return sum;
}

// Up to `finish`, Reset_Handler takes 7 cycles, work 17 and spin 414.
TEST(JsonReport, HoldsTheHandCountedFigures) {
    const Outcome run = run_counted({"--format", "json", "--until", "finish", "--clock", "1MHz", "-c", "PA spin"});
    ASSERT_EQ(run.status, 0) << run.err;
    const Json report = run.json();
    EXPECT_EQ(report["format"], 1);
    EXPECT_EQ(report["target"]["name"], "cortex-m0");
    EXPECT_EQ(report["stop"]["reason"], "until");
    EXPECT_EQ(report["cycles"], 438);
    EXPECT_EQ(report["instructions"], 3 + 6 + 2 * 103 + 2);
    EXPECT_DOUBLE_EQ(report["seconds"], 438e-6);

    Json spin = report["functions"][0];
    EXPECT_EQ(spin["name"], "spin");
    EXPECT_EQ(spin["address"], 0x22);
    EXPECT_EQ(spin["calls"], 2);
    spin["self"].erase("seconds");
    EXPECT_EQ(spin["self"], Json::parse(R"({"total": 414, "min": 13, "max": 401, "avg": 207.0})"));
    EXPECT_EQ(row_named(report["functions"], "work")["inclusive"]["total"], 431);
    EXPECT_TRUE(row_named(report["functions"], "Reset_Handler")["self"]["min"].is_null());

    const Json range = row_named(report["ranges"], "spin");
    EXPECT_EQ(std::tuple(range["start"], range["end"], range["count"]), std::tuple(0x22, 0x27, 2));
    EXPECT_EQ(row_named(report["ranges"], "<unspecified>")["self"]["total"], 24);
    for (const char* list : {"functions", "modules", "ranges"}) {
        EXPECT_EQ(sum_of(report[list], "/self/total"), 438) << list;
    }
    EXPECT_EQ(sum_of(report["instruction_costs"], "/cycles"), 438);
    // Two of the three cycles of each of 101 taken branches and two returns.
    EXPECT_EQ(spin["causes"]["branch_refill"], 206);
    EXPECT_EQ(spin["causes"]["execution"], 208);
}

TEST(JsonReport, HoldsInterruptsAndSystemFigures) {
    const Json report = everycycle(in_mood(Mood::Tick, {"--format", "json"})).json();
    const Json tick = row_named(report["interrupts"], "SysTick_Handler");
    EXPECT_EQ(tick["count"], 5);
    EXPECT_EQ(tick["period"]["avg"], 1000);
    EXPECT_EQ(tick["jitter"], 0);
    const double idle = row_named(report["functions"], "<idle>")["self"]["total"];
    EXPECT_NEAR(report["system"]["cpu_load"], 1 - idle / report["cycles"].get<double>(), 1e-9);
    EXPECT_EQ(report["system"]["peak_stack_path"][0], "SysTick_Handler");
}

TEST(TableReport, ShowsTheBusiestFirstWithBarsAndUnits) {
    const std::string table = run_counted({"--until", "finish", "--clock", "1MHz"}).out;
    EXPECT_THAT(table, StartsWith("counted.elf on cortex-m0 at 1 MHz\n"));
    EXPECT_THAT(table, HasSubstr("438 cycles, 217 instructions, 438 µs"));
    EXPECT_THAT(table, ContainsRegex("\nspin +2 +414 µs +94.5% +████████████ +414 +13 +207 +401 +counted.S\nwork "));
    EXPECT_THAT(table, Not(HasSubstr("HYPERLINK")));
}

TEST(TableReport, ShowsWhatIsAskedFor) {
    const auto table = [](Arguments options) {
        options.insert(options.end(), {"--until", "finish"});
        return run_counted(options).out;
    };
    EXPECT_THAT(table({"--inclusive"}),
                ContainsRegex("by inclusive time.*\nReset_Handler .*\nwork [^\n]* 431 .*\nspin"));
    EXPECT_THAT(table({"--all"}), HasSubstr("HYPERLINK"));
    EXPECT_THAT(table({"--top", "1"}), AllOf(Not(HasSubstr("\nwork")), HasSubstr("... and 2 more")));
    EXPECT_THAT(table({"--filter", "WOR"}), AllOf(HasSubstr("\nwork"), Not(HasSubstr("\nspin"))));
    EXPECT_THAT(table({"--show", "modules"}),
                AllOf(ContainsRegex("\ncounted.S [^\n]* 438 "), Not(HasSubstr("\nspin"))));
    EXPECT_THAT(table({"-c", "PA 0x22, 0x25"}), ContainsRegex("\n0x00000022-0x00000025 +2 [^\n]* 408 +10 +204 +398\n"));
    EXPECT_THAT(table({"--show", "causes"}), ContainsRegex("Execute +Refill.*\nspin +414 +208 +206"));
    EXPECT_THAT(table({"--show", "instructions"}), ContainsRegex("\n0x00000024 +spin +bne [^ ]+ +103 +305 +103 +202"));
    EXPECT_THAT(table({"--show", "interrupts"}), HasSubstr("No interrupts to show."));
    EXPECT_THAT(everycycle(in_mood(Mood::Tick)).out, ContainsRegex("\nSysTick_Handler +SysTick +5 .*CPU load"));
}

TEST(TableReport, ShowsCallsSourceAndCoverage) {
    const Scratch scratch;
    const std::string saved = saved_run(scratch, "counted.elf", {"--until", "finish"});
    const auto show = [&](const char* part, const char* format = "table") {
        return everycycle({"report", saved, "--show", part, "--format", format});
    };
    EXPECT_THAT(show("calls").out,
                ContainsRegex("\n  Reset_Handler +1 +438 [^\n]* 7\n    work +1 +431 [^\n]* 17\n      spin +2 +414 "));
    EXPECT_THAT(show("callers").out, ContainsRegex("\nspin +2 +414 [^\n]*\n  work +2 +414 "));
    EXPECT_THAT(show("source").out, ContainsRegex("\n +305 +69.6% +103 +37 +bne spin +@ 3 taken"));
    // Of its 14 instructions, the BKPT and one that is never called have not run.
    EXPECT_THAT(show("coverage").out, ContainsRegex("\ncounted.S +14 +12 +85.7%"));
    EXPECT_EQ(sum_of(show("source", "json").json()["lines"], "/cycles"), 438);
    EXPECT_EQ(sum_of(show("calls", "json").json()["call_paths"], "/self"), 438);
}

TEST(TableReport, FitsTheWidth) {
    for (const int width : {80, 100}) {
        const Outcome run = everycycle({"run", sample("motor_control.elf"), "--for", "50ms", "--width",
                                        std::to_string(width), "--show", "functions,causes,interrupts,system"});
        const auto lines = lines_of(run.out.substr(run.out.find("motor_control.elf on")));
        ASSERT_GT(lines.size(), 20);
        for (const std::string& line : lines) {
            EXPECT_LE(std::ranges::count_if(line, [](char byte) { return (byte & 0xC0) != 0x80; }), width) << line;
        }
    }
}

TEST(CsvReport, IsOneTableWhoseNamesStayText) {
    const auto lines = lines_of(run_counted({"--format", "csv"}).out);
    ASSERT_EQ(lines.size(), 6);
    EXPECT_THAT(lines[0], StartsWith("name,module,address,calls,self_total,self_min,self_max,self_avg,"));
    EXPECT_THAT(lines[1], StartsWith("spin,counted.S,34,2,414,13,401,207.0,"));
    EXPECT_THAT(lines[4], StartsWith("\"'=HYPERLINK(<b>,'x')|--\",counted.S,40,0,0,,,,"));

    const auto parts = lines_of(run_counted({"--format", "csv", "--show", "modules,system"}).out);
    EXPECT_THAT(parts.front(), StartsWith("part,name,calls,"));
    EXPECT_THAT(parts.back(), StartsWith("system,,,"));
    EXPECT_EQ(std::ranges::count(parts[1], ','), std::ranges::count(parts[0], ','));
}

TEST(SavedReport, EqualsTheRunsOwnWithoutTheFirmware) {
    const Scratch scratch;
    const std::string firmware = scratch.write("copy.elf", content_of(sample("sensor_pipeline.elf")));
    const std::string saved = scratch.path("run.db");
    const Outcome run =
        everycycle({"run", firmware, "--for", "20ms", "-c", "PA main", "--format", "json", "--save", saved});
    ASSERT_EQ(run.status, 0) << run.err;
    std::filesystem::remove(firmware);
    EXPECT_EQ(everycycle({"report", saved, "--format", "json"}).out, run.out);
    EXPECT_THAT(everycycle({"report", saved, "--show", "instructions"}).out, ContainsRegex("\n0x0000[0-9A-F]+ .* ldr"));
    EXPECT_THAT(everycycle({"run", saved}).err, HasSubstr("is a saved run"));
}

TEST(Targets, ListsCoresAndChips) {
    const Outcome targets = everycycle({"targets"});
    EXPECT_EQ(targets.status, 0);
    EXPECT_THAT(targets.out, AllOf(HasSubstr("\ncortex-m0plus "), HasSubstr("\nstm32f100 ")));
}

} // namespace
} // namespace everycycle::test
