#include "cli/process.hpp"

namespace everycycle::test {
namespace {

Json diagnoses_with(const Arguments& options) {
    Arguments arguments{"run", sample("patients.elf"), "--show", "diagnosis", "--format", "json"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return everycycle(arguments).json().at("diagnoses");
}

TEST(Diagnosis, NamesWhatHoldsEachHotFunctionBack) {
    const Json diagnoses = diagnoses_with({"--target", "cortex-m3"});
    EXPECT_EQ(row_named(diagnoses, "transpose")["bottleneck"], "memory traffic");
    EXPECT_EQ(row_named(diagnoses, "cool")["bottleneck"], "software floating point");
    EXPECT_EQ(row_named(diagnoses, "is_prime")["bottleneck"], "division");
    EXPECT_EQ(row_named(diagnoses, "twice")["bottleneck"], "call overhead");
    EXPECT_EQ(row_named(diagnoses, "settle")["bottleneck"], "busy waiting");
    EXPECT_EQ(row_named(diagnoses, "quarter_rounds")["bottleneck"], "computation");
    // 2,000 returns of two cycles each.
    EXPECT_EQ(row_named(diagnoses, "twice")["cycles_at_stake"], 4000);
    for (const Json& diagnosis : diagnoses) {
        EXPECT_THAT(diagnosis["name"].get<std::string>(), Not(StartsWith("__")));
        EXPECT_GE(diagnosis["probability"], 0.9);
    }
}

TEST(Diagnosis, BlamesSlowFlashButNotForWaiting) {
    const Json diagnoses = diagnoses_with({"--target", "cortex-m3", "--flash-wait", "3"});
    EXPECT_EQ(row_named(diagnoses, "quarter_rounds")["bottleneck"], "flash waits");
    EXPECT_EQ(row_named(diagnoses, "settle")["bottleneck"], "busy waiting");
}

class Grading : public testing::Test {
protected:
    std::string save(const std::string& firmware) const {
        std::string path = scratch.path(firmware + ".db");
        EXPECT_EQ(everycycle({"run", sample(firmware + ".elf"), "--target", "stm32f103", "--save", path}).status, 0);
        return path;
    }

    Scratch scratch;
};

TEST_F(Grading, RanksBuildsAndFailsOneThatIsOverItsBudget) {
    const std::string slow = save("patients_unoptimised");
    const std::string fast = save("patients");
    const int fast_cycles = everycycle({"report", fast, "--format", "json"}).json()["cycles"];
    const std::string budget = scratch.write("budget.toml", "system.run = " + std::to_string(fast_cycles * 4 / 3));

    const Json ranking = everycycle({"grade", slow, fast, "--budget", budget, "--format", "json"}).json()["runs"];
    EXPECT_EQ(ranking[0]["name"], fast);
    EXPECT_NEAR(row_named(ranking[0]["indicators"], "deadline")["score"], 60, 0.01);
    EXPECT_EQ(ranking[1]["grade"], "failing");
    EXPECT_THAT(everycycle({"grade", slow, fast}).out, AllOf(HasSubstr("Ranking"), HasSubstr("flash")));
}

TEST_F(Grading, AppearsInTheReportAndOnThePage) {
    const std::string saved = save("patients");
    const auto both = AllOf(HasSubstr("Grade: "), HasSubstr("RAM headroom"), HasSubstr("software floating point"));
    EXPECT_THAT(everycycle({"report", saved, "--show", "grade,diagnosis", "--width", "0"}).out, both);
    EXPECT_THAT(everycycle({"export", saved, "--as", "html", "-o", "-"}).out, both);

    const Outcome refused =
        everycycle({"report", saved, "--weights", scratch.write("weights.toml", "\ntime.latncy.deadline = 2")});
    EXPECT_EQ(refused.status, 2);
    EXPECT_THAT(refused.err, AllOf(HasSubstr("weights.toml:2"), HasSubstr("latency")));
}

} // namespace
} // namespace everycycle::test
