#include "analyzer/program/loading.hpp"
#include "target/board.hpp"

namespace everycycle::analyzer {
namespace {

TEST(HostedProgram, StartsAtItsEntryWithoutAVectorTable) {
    Program program = load_built("hosted.elf");
    Board board{program, {}};
    std::string console;
    board.machine().console = [&](std::string_view bytes) { console += bytes; };
    EXPECT_EQ(board.machine().run(1'000'000).exit_code, 7);
    EXPECT_EQ(console, "42\n");
    EXPECT_THAT(program.notes, testing::ElementsAre(testing::HasSubstr("no vector table")));
}

} // namespace
} // namespace everycycle::analyzer
