#include "analyzer/command/desk.hpp"

namespace everycycle::analyzer {
namespace {

TEST(MemoryCommand, EntersAndDisplays) {
    Desk desk;
    desk("E CHAR 0x20000100 = \"Hi\", 0x1B, 1 + 1; E LONG 0x20000104 = -2, 0x41424344; E FLOAT 0x2000010C=1.5");
    EXPECT_EQ(desk("D 0x20000100, 0x20000110"),
              "0x20000100  48 69 1B 02 FE FF FF FF 44 43 42 41 00 00 C0 3F  Hi......DCBA...?\n"
              "0x20000110  00                                               .\n");
    EXPECT_THAT(desk("D"), testing::StartsWith("0x20000111  00"));
    EXPECT_THAT(desk("D magic"), HasSubstr("  78 56 34 12 FE FF"));
    EXPECT_THAT(desk.refusal("E INT counter = \"text\""), HasSubstr("needs E CHAR"));

    Desk small("echo51.ihx");
    EXPECT_THAT(small("E INT X:0x10 = 0x1234; D X:0x10, 0x11"), testing::StartsWith("X:0x0010  34 12  "));
}

TEST(MemoryCommand, Disassembles) {
    EXPECT_THAT(Desk()("U spin"), testing::StartsWith("spin:\n  0x00000022  subs r0, #1\n  0x00000024  bne"));
    // The literal of a load that comes before the start.
    EXPECT_THAT(Desk("scripted.elf")("G, scale; T 4; U"), HasSubstr(".word 0x2000"));
}

TEST(MemoryCommand, MapsMemoryWhereThereIsNone) {
    Desk desk("wired.elf", "stm32f103");
    EXPECT_THAT(desk.refusal("_RDWORD(0x10000000)"), HasSubstr("no memory"));
    EXPECT_EQ(
        desk("map 0x10000000, 0x1000004F WRITE READ\nMAP 0x08000000,0x0800FFFF EXEC READ\nMAP V:0, V:0xFFFF READ\n"
             "_WDWORD(0x1000004C, 9); _RDWORD(0x1000004C); _RDWORD(0x08000004) == Reset_Handler + 1"),
        "0x00000009\n0x00000001\n");
    EXPECT_THAT(desk("MAP"), HasSubstr("0x10000000 - 0x1000004F"));
}

TEST(MemoryCommand, WarnsWhereMapsPermissionsDoNotHold) {
    Desk desk("wired.elf", "stm32f103");
    EXPECT_THAT(desk("MAP 0x20000000, 0x200000FF READ"),
                HasSubstr("warning: MAP does not keep the firmware from writing here; BA WRITE 0x20000000, 256 stops"));
    EXPECT_THAT(desk("MAP 0x10000000, 0x10000003 WRITE"), HasSubstr("from reading here; BA READ 0x10000000, 4"));
    EXPECT_THAT(desk("MAP 0x10000000, 0x10000003 READ WRITE EXEC"), HasSubstr("code cannot run from it"));
    EXPECT_EQ(desk("MAP 0x08000000, 0x0800FFFF READ EXEC; MAP 0x20000000, 0x200000FF READ WRITE EXEC"), "");
}

TEST(MemoryCommand, RecordsVariablesInTheTimeline) {
    Desk desk({.firmware = {test::sample("scripted.elf")},
               .timeline = {.granularity = TimelineOptions::Granularity::Summaries}});
    EXPECT_THAT(desk("LA total; LA motors[0].offset; LA R0; LA KILL 0; G; LA"),
                testing::ContainsRegex("warning: skipped.*\n  0: motors.0..offset at 0x2"));
    EXPECT_THAT(desk.session.snapshot().timeline.slices.back().values, testing::ElementsAre(-2));
}

TEST(SymbolCommand, ListsModulesAndFunctions) {
    Desk desk;
    EXPECT_EQ(desk("SCOPE \\counted\\spin"), "counted.S\n  spin RANGE: 0x00000022-0x00000027\n");
    EXPECT_EQ(desk("DIR MODULE"), "  counted.S\n");
    EXPECT_THAT(desk("DIR \\\\app\\counted.S\\spin LINE"),
                testing::StartsWith("  0x00000022  spin\n    0x00000022  counted.S:"));
    EXPECT_THAT(desk("DIR PUBLIC"), HasSubstr("table, 12 bytes"));
    EXPECT_EQ(desk("DEFINE uchar low = 259; DIR DEFSYM"), "  uint8_t low = 0x00000003\n");
    EXPECT_THAT(desk.refusal("SCOPE \\nowhere"), HasSubstr("no such module"));
}

TEST(CoverageCommand, CountsClearsAndMerges) {
    const test::Scratch scratch;
    Desk desk;
    EXPECT_EQ(desk("G, 0x1A; COVERAGE \\counted\\work; COVERAGE SAVE " + scratch.path("first")),
              "\\\\counted\\counted.S\\work - 50% of 6 instructions executed\n");
    const std::string details = desk("COVERAGE CLEAR; G, spin; T 2; PA RESET; COVERAGE \\counted\\spin DETAILS");
    EXPECT_THAT(details,
                testing::ContainsRegex("66% of 3 instructions.*\n.* 1  bne.* - always taken\n.*bx lr - not executed"));
    EXPECT_THAT(desk("COVERAGE LOAD " + scratch.path("first") + "; COVERAGE ASM \\counted\\spin"),
                testing::ContainsRegex("100% of 3 instructions executed\n  0x00000022 +4  subs"));
    EXPECT_THAT(Desk("slower.elf").refusal("COVERAGE LOAD " + scratch.path("first")), HasSubstr("another build"));
}

TEST(FileCommand, FindsFilesAsWindowsDoesAndLogs) {
    const test::Scratch scratch;
    std::filesystem::create_directory(scratch.path("Scripts"));
    scratch.write("Scripts/Inner.INI", "EVAL 2\r\nINCLUDE last.ini");
    scratch.write("last.ini", "LOG OFF\nEVAL 3\nLOG >>.\\logs\\out.txt // again\nEVAL 4\n  BK 1");
    Desk desk;
    const std::string outer = scratch.write("outer.ini", "LOG >Logs\\Out.txt\nEVAL 1\ninclude .\\scripts\\inner.ini\n");
    EXPECT_THAT(test::refusal([&] { desk.script(outer); }), HasSubstr("last.ini:5:3: there is no breakpoint"));
    desk("LOG OFF");
    EXPECT_EQ(test::content_of(scratch.path("Logs/Out.txt")), "0x00000001 1\n0x00000002 2\n0x00000004 4\n");

    EXPECT_THAT(desk.refusal("INCLUDE " + scratch.write("self.ini", "INCLUDE self.ini")), HasSubstr("16 deep"));
    EXPECT_THAT(desk.refusal("INCLUDE " + scratch.write("own.ini", "LOG >own.ini")),
                HasSubstr("firmware or the script"));
    desk.interpreter.attendance().reaches_files = false;
    EXPECT_THAT(desk.refusal("SAVE " + scratch.path("dump.hex") + " 0, 1"), HasSubstr("may not use the files"));
}

TEST(FileCommand, LogsAnItmPort) {
    const test::Scratch scratch;
    Desk("scripted.elf").script(scratch.write("itm.ini", "ITMLOG 3 > three.log\nITMLOG 0 >zero.log\nG"));
    EXPECT_EQ(test::content_of(scratch.path("three.log")), "i");
    EXPECT_EQ(test::content_of(scratch.path("zero.log")), "");
}

TEST(LoadCommand, TakesTheFirmwareUnderAnyOfItsNames) {
    for (const char* name : {"%L", "$L@L.elf", ".\\Objects\\Counted.axf", "\"..\\\\obj\\\\counted.axf\""}) {
        Desk desk;
        // A chip that has not run keeps its set-up; one that has is reset, and holds the image again.
        EXPECT_EQ(desk(std::string("R5 = 9; LOAD ") + name + " INCREMENTAL\nR5; G, spin; magic = 1; LOAD " + name +
                       "\n$; magic"),
                  "0x00000009\n0x00000008\n0x12345678\n")
            << name;
    }
    EXPECT_EQ(Desk()("G, spin; LOAD %L NORESET; $"), "0x00000022\n");
    EXPECT_THAT(Desk().refusal("LOAD other.axf"), HasSubstr("other.axf"));
}

TEST(LoadCommand, RunsASetUpForABoard) {
    Desk desk;
    desk("FUNC void Setup(void) { SP = _RDWORD(0); PC = _RDWORD(4); xPSR = 1 << 24; _WDWORD(0xE000ED08, 0); }\n"
         "LOAD %L INCREMENTAL\nSetup();\ng, finish");
    EXPECT_EQ(desk.session.cycles(), 438);
}

TEST(LoadCommand, PatchesTheCodeAndExternalDataOfAn8051) {
    const test::Scratch scratch;
    Desk("echo51.ihx")
        .script(scratch.write("save.ini", "E CHAR C:3 = 7; E CHAR X:3 = 9\n"
                                          "SAVE code.hex C:3, 3\nSAVE data.hex X:3, 3"));
    EXPECT_EQ(test::content_of(scratch.path("code.hex")), ":0100030007F5\n:00000001FF\n");
    EXPECT_EQ(Desk("echo51.ihx")
                  .script(scratch.write("load.ini", "LOAD code.hex\nLOAD data.hex\n_RBYTE(C:3) * 16 + _RBYTE(X:3)")),
              "0x00000079\n");
}

TEST(LoadCommand, TakesAnotherProgramAndASavedPatch) {
    const test::Scratch scratch;
    Desk desk;
    desk("E CHAR 0x20000FFF = 1, 2; SAVE " + scratch.path("patch.hex") + " 0x20000FFF, 0x20001000");
    EXPECT_EQ(test::content_of(scratch.path("patch.hex")),
              ":020000042000DA\n:010FFF0001F0\n:0110000002ED\n:00000001FF\n");

    Desk other;
    EXPECT_THAT(other("LOAD " + test::sample("slower.elf")), HasSubstr("has replaced the firmware"));
    EXPECT_EQ(other("G, 0x1C; R0; LOAD " + scratch.path("patch.hex") + "; _RBYTE(0x20001000); $"),
              "0x00000096\n0x00000002\n0x0000001C\n");
    EXPECT_THAT(other.refusal("LOAD " + test::sample("moods.elf")), HasSubstr("another program in the place of"));
}

} // namespace
} // namespace everycycle::analyzer
