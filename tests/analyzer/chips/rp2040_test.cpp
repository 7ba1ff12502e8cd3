#include "analyzer/program/loading.hpp"
#include "program/lookup.hpp"
#include "target/board.hpp"

namespace everycycle::analyzer {
namespace {

TEST(Rp2040, IsRecognisedAndGivesFirmwareItsRomDividerUartAndTimer) {
    Program program = load_built("pico.elf");
    Board board{program, {}};
    std::string console;
    board.machine().console = [&](std::string_view bytes) { console += bytes; };
    EXPECT_EQ(board.summary().name, "rp2040");
    EXPECT_EQ(board.machine().run(1'000'000).exit_code, 0) << "a line of pico.c";
    EXPECT_EQ(console, "ok");
    EXPECT_EQ(program.modules[Lookup{program}.function("rom_memcpy").module].name, "<boot ROM>");
    EXPECT_THAT(program.notes, testing::ElementsAre(testing::HasSubstr("stand-in")));
}

} // namespace
} // namespace everycycle::analyzer
