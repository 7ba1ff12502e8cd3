#include "analyzer/program/loading.hpp"
#include "program/lookup.hpp"
#include "program/source_finder.hpp"
#include "program/text.hpp"

namespace everycycle::analyzer {
namespace {

TEST(Lookup, ALineBeginsAtItsStatementAndNotAtCodeThatWasMovedOutOfItsLoop) {
    const Program program{.files = {"loop.c"},
                          .lines = {{{0x10, 0x11}, {0, 9}}, {{0x12, 0x1F}, {0, 7}}, {{0x20, 0x27}, {0, 9}}},
                          .statements = {{0x12, {0, 6}}, {0x12, {0, 7}}, {0x20, {0, 9}}}};
    EXPECT_EQ(Lookup{program}.address_of("loop.c:9"), 0x20U);
    EXPECT_EQ(Lookup{program}.address_of("loop.c:6"), 0x12U);
}

TEST(Lookup, TakesAModuleByItsPathFromTheProject) {
    const Program program{.functions = {{.name = "init", .entry = 0x10}, {.name = "init", .entry = 0x20, .module = 1}},
                          .modules = {{"main.c"}, {"uart.c"}},
                          .files = {"/app/src/main.c"},
                          .lines = {{{0x14, 0x17}, {0, 42}}}};
    const Lookup lookup{program};
    EXPECT_EQ(lookup.address_of(R"(\\app\../src/main.c\42)"), 0x14U);
    EXPECT_EQ(lookup.address_of(R"(\\app\../../drivers/uart.c\init)"), 0x20U);
    EXPECT_EQ(lookup.address_of(R"(\\app\./main\init)"), 0x10U);
    EXPECT_THAT([&] { return lookup.address_of(R"(\\app\../lib/main.c\42)"); }, refuses_with("no code from"));
}

TEST(Lookup, TakesCppNamesInPart) {
    const Program program = load_built("motor_control.elf");
    const Lookup lookup{program};
    for (const auto* name :
         {"drive::PiController::update(float)", "PiController::update", "update", "UPDATE",
          "_ZN5drive12PiController6updateEf", "controller.cpp:update", "\\\\app\\controller\\update"}) {
        EXPECT_EQ(lookup.function(name).name, "drive::PiController::update(float)") << name;
    }
    EXPECT_THAT([&] { return lookup.function("run"); }, refuses_with("controller.cpp:drive::Motor::run()"));
}

TEST(Lookup, HeedsCaseOnlyWhereItTellsNamesApart) {
    const Program program{.symbols = {{"Count", 1}, {"count", 2}, {"Limit", 3}}};
    const Lookup lookup{program};
    EXPECT_EQ(lookup.address_of("count"), 2U);
    EXPECT_EQ(lookup.address_of("LIMIT"), 3U);
    EXPECT_THAT([&] { return lookup.address_of("COUNT"); }, refuses_with("ambiguous"));
}

TEST(Lookup, SaysWhyANameDoesNotServe) {
    const Program program = load_built("loading_dwarf5.elf");
    const Lookup lookup{program};
    const auto asking = [&](std::string_view text) { return [&lookup, text] { return lookup.address_of(text); }; };
    EXPECT_THAT(asking("mian"), refuses_with("unknown symbol 'mian'; did you mean 'main'?"));
    EXPECT_THAT(asking("poke"), refuses_with("inlined"));
    EXPECT_THAT(asking("init"), refuses_with("left/init.c:init"));
    EXPECT_NE(lookup.address_of("left/init.c:init"), lookup.address_of("right/init.c:init"));
    EXPECT_THAT(asking("main.c:900"), refuses_with("no code at or after line 900"));
    EXPECT_THAT(asking("mains.c:1"), refuses_with("did you mean 'main.c'?"));
    EXPECT_THAT([&] { return lookup.function("sink"); }, refuses_with("not a function"));
}

TEST(Text, BecomesPrintableUtf8) {
    EXPECT_EQ(printable("温度.c"), "温度.c");
    EXPECT_EQ(printable("a\x1B[2J\xC2\x9B\n"), "a\uFFFD[2J\uFFFD\uFFFD");
    EXPECT_EQ(printable("\xFFx\xE6"), "\uFFFDx\uFFFD");
    EXPECT_EQ(printable("x\xF0\x9F"), "x\uFFFD");
}

TEST(Text, PathsFromWindowsBecomeNormal) {
    EXPECT_EQ(normal_path("C:\\work\\USER/..\\src\\\\.\\misc.c"), "C:/work/src/misc.c");
    EXPECT_EQ(normal_path("/build/D:\\keil\\stdio.h"), "D:/keil/stdio.h");
    EXPECT_EQ(normal_path("../../a.c"), "../../a.c");
}

TEST(SourceFinder, TakesTheLongestSuffixInTheProjectIgnoringCase) {
    TemporaryFolder folder;
    folder.write("project/.git");
    const auto uart = folder.write("project/Drivers/UART/Init.c");
    const auto spi = folder.write("project/Drivers/SPI/init.c");
    const auto elsewhere = folder.write("sdk/hal.c");
    SourceFinder finder{folder.write("project/MDK/Objects/app.axf")};
    EXPECT_EQ(finder.find("C:/old/drivers/uart/INIT.C"), uart);
    EXPECT_EQ(finder.find("../drivers/spi/init.c"), spi);
    EXPECT_EQ(finder.find(elsewhere.string()), elsewhere);
    EXPECT_FALSE(finder.find("C:/sdk/hal.c"));
    finder.add_folder(elsewhere.parent_path());
    EXPECT_EQ(finder.find("C:/sdk/hal.c"), elsewhere);
}

TEST(SourceFinder, DoesNotGuessAmongNamesakes) {
    TemporaryFolder folder;
    folder.write("all/.git");
    folder.write("all/apps/clock/main.c");
    const auto own = folder.write("all/apps/Heater/main.c");
    EXPECT_EQ(SourceFinder{folder.write("all/out/heater.ihx")}.find("main.c"), own);
    EXPECT_FALSE(SourceFinder{folder.write("all/out/other.ihx")}.find("main.c"));
    const auto near = folder.write("all/src/main.c");
    EXPECT_EQ(SourceFinder{folder.write("all/out/other.ihx")}.find("main.c"), near);
}

} // namespace
} // namespace everycycle::analyzer
