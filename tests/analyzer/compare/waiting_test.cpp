#include "compare/waiting.hpp"
#include "session.hpp"
#include "support/scratch.hpp"

#include <gtest/gtest.h>

namespace everycycle::analyzer {
namespace {

class WaitingLoops : public testing::TestWithParam<const char*> {};

TEST_P(WaitingLoops, AreToldFromLoopsThatEndThemselves) {
    Session session({.firmware = {test::sample(GetParam())}});
    ASSERT_EQ(session.go(Lookup(*session.program()).address_of("finished")).reason, StopReason::Until);
    const analyzer::Run run = session.snapshot();
    const Waiting waiting(run);
    int checked = 0;
    Cycles waited = 0;
    for (std::size_t index = 0; index < run.profile.functions.size(); ++index) {
        const Row& row = run.profile.functions[index];
        if (row.name.starts_with("wait_")) {
            EXPECT_GT(waiting.in_function(index), 0.9) << row.name;
            EXPECT_NEAR(waiting.in_range(row), waiting.in_function(index), 0.001) << row.name;
            waited += row.inclusive.total;
            ++checked;
        } else if (row.name.starts_with("work_")) {
            EXPECT_EQ(waiting.in_function(index), 0) << row.name;
            ++checked;
        }
    }
    EXPECT_GE(checked, 8);
    EXPECT_NEAR(waiting.busy(), run.profile.cycles - waited, 0.03 * waited);
}

INSTANTIATE_TEST_SUITE_P(Builds, WaitingLoops, testing::Values("loops_plain.elf", "loops_optimised.elf", "echo51.ihx"));

} // namespace
} // namespace everycycle::analyzer
