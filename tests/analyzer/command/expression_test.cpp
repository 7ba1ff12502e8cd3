#include "analyzer/command/desk.hpp"
#include "command/formula.hpp"

namespace everycycle::analyzer {
namespace {

// The host's compiler gives the expected value.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wparentheses"
#define EXPECT_AS_IN_C(expression) EXPECT_EQ(desk.value(#expression), (expression)) << #expression

TEST(Expression, FollowsC) {
    Desk desk;
    EXPECT_AS_IN_C(1 + 2 * 3 - 4 / 3 % 5);
    EXPECT_AS_IN_C(100 - 10 - 1);
    EXPECT_AS_IN_C(-7 / 2 + -7 % 3 * 100);
    EXPECT_AS_IN_C(1 << 2 + 1 | 64 >> 1 & 48 ^ 5);
    EXPECT_AS_IN_C(3 > 2 == 2 >= 3 != 1 <= 1);
    EXPECT_AS_IN_C(1 || 0 && 0);
    EXPECT_AS_IN_C(!5 + ~5 + - -5 + +1);
    EXPECT_AS_IN_C(0 ? 1 : 0 ? 2 : 3 + 4);
    EXPECT_AS_IN_C((1 + 2) * (3 < 4));
    EXPECT_AS_IN_C((unsigned char)511 + (signed char)200 + (short)0x18000 + (int)2.9);
    EXPECT_AS_IN_C((unsigned int)-1);
    EXPECT_AS_IN_C('A' + '\n' + '\x41' + '\101' + '\'');
    EXPECT_AS_IN_C(0x1F + 017 + 10UL + 0x1e);
    EXPECT_AS_IN_C(0U - 1);
    EXPECT_AS_IN_C(~0x0FU >> 4);
    EXPECT_AS_IN_C(0xFFFFFFFF + 2);
    EXPECT_AS_IN_C((uint16_t)-1 + (int8_t)0x80 + (long long)1.5e10);
    EXPECT_EQ(desk.value("-1 < 1U"), 0);
    EXPECT_EQ(desk.value("(long)0x80000000 == 0x80000000"), 1);
    EXPECT_EQ(desk.value("0 && 1 / 0"), 0);
}
#pragma GCC diagnostic pop

TEST(Expression, TakesMicrovisionsNumbers) {
    Desk desk;
    for (const char* text :
         {"0FFH", "0ffh", "11111111Y", "1111$1111y", "377Q", "377O", "0377", "255T", "255L", "0XFF"}) {
        EXPECT_EQ(desk.value(text), 255) << text;
    }
    EXPECT_EQ(desk.value("1E3H"), 0x1E3);
    EXPECT_EQ(desk("EVAL 4660; EVAL -1; EVAL 1 << 32; EVAL 1.5e3 / 8"),
              "0x00001234 4660\n0xFFFFFFFF -1\n0x100000000 4294967296\n187.5\n");
    EXPECT_EQ(desk("26; radix = 10; 26"), "0x0000001A\n26\n");
}

TEST(Expression, ReadsSymbolsMemoryAndRegisters) {
    Desk desk;
    EXPECT_EQ(desk.value("spin"), 0x22);
    EXPECT_EQ(desk.value("\\counted\\SPIN + 2"), 0x24);
    EXPECT_EQ(desk.value("\\\\app\\counted.S\\spin"), 0x22);
    EXPECT_EQ(desk.value("\"=HYPERLINK(<b>,'x')|--\""), 0x28);
    EXPECT_EQ(desk.value("magic"), 0x12345678);
    EXPECT_EQ(desk.value("magic.3 + magic.0"), 1);
    EXPECT_EQ(desk.value("(short)half"), -2);
    EXPECT_EQ(desk.value("_RBYTE(&magic) + _rword(&magic + 2)"), 0x78 + 0x1234);
    EXPECT_EQ(desk.value("_RDWORD(table + 4)"), 20);
    EXPECT_EQ(desk("EVAL _RFLOAT(&gain)"), "1.5\n");

    desk("G, spin");
    EXPECT_EQ(desk.value("r0"), 3);
    EXPECT_EQ(desk.value("$ == PC && R15 == spin && R13 == SP"), 1);
    EXPECT_EQ(desk.value("states"), 11);
    EXPECT_EQ(desk.value("(int)(seconds * CLOCK + 0.5)"), 11);
}

TEST(Expression, WritesSilently) {
    Desk desk;
    EXPECT_EQ(desk("counter = 5; counter <<= 1; counter.0 = 1; R1 = 7; `r1 = 0x108; _WWORD(&counter + 2, 1)"), "");
    EXPECT_EQ(desk.value("counter"), 0x1000B);
    EXPECT_EQ(desk.value("R1 * 10 + `r1"), 78);
}

TEST(Expression, WarnsWhereARegisterHidesAVariable) {
    EXPECT_THAT(
        Desk()("R1 = 7; r1"),
        testing::EndsWith("1:9: warning: 'r1' means the register; the program's variable is `r1\n0x00000007\n"));
}

TEST(Expression, ReadsMembersElementsAndPointers) {
    Desk desk("scripted.elf");
    desk("G, main");
    EXPECT_EQ(desk.value("motors[0].offset"), -2);
    EXPECT_EQ(desk.value("motors[0].gear * 100 + motors->history[1 + 1]"), 530);
    EXPECT_EQ(desk.value("motors[0].state == BUSY && motors[1].state == IDLE"), 1);
    EXPECT_EQ(desk.value("motors[0].next->offset + (*motors[0].next).offset"), 22);
    EXPECT_EQ(desk.value("*(motors[0].history + 3) + motors[0].history[0].1"), 41);
    EXPECT_EQ(desk.value("((struct Motor*)&spare)->offset + *(unsigned char*)greeting"), 11 + 'E');
    EXPECT_EQ(desk.value("&motors[1] - &motors[0] == sizeof(spare)"), 1);
    EXPECT_EQ(desk("EVAL motors[0].gain * 3; radix = 10; motors[0].history"), "4.5\n{10, 20, 30, 40}\n");
    EXPECT_THAT(desk.refusal("EVAL 1 + spare.ofset"), HasSubstr("1:10:"));
    EXPECT_THAT(desk.refusal("EVAL *sensor"), HasSubstr("not a pointer"));
}

TEST(Expression, WritesMembersAndFindsItsTargetOnce) {
    Desk desk("scripted.elf");
    desk("G, main; DEFINE int i; motors[i++].history[1] += 5; spare.gain = 2.5; spare.gear = 9; spare.next = "
         "&motors[1]");
    EXPECT_EQ(desk("radix = 10; i; motors[0].history[1]; spare.gain; spare.gear; spare.next == &motors[1]"),
              "1\n25\n2.5\n1\n1\n");
}

TEST(Expression, SeesTheLocalsOfWhereTheTargetStands) {
    Desk desk("scripted.elf");
    EXPECT_THAT(desk.refusal("EVAL factor"), HasSubstr("unknown symbol"));
    EXPECT_EQ(desk("radix = 10; BS scale, 8, \"factor\"; G"), "21\n24\n27\n");
}

TEST(Expression, IsCompiledOnceForManyEvaluations) {
    Desk desk("scripted.elf");
    const command::Formula formula = desk.interpreter.compile("factor + rounds", desk.interpreter.address_of("scale"));
    for (const std::int64_t expected : {0, 4, 8}) {
        desk("G, scale");
        EXPECT_EQ(formula(), command::Number{expected});
    }
}

TEST(Expression, LooksNamesUpInOrder) {
    Desk desk;
    EXPECT_THAT(desk("DEFINE int counter, Magic, x"),
                HasSubstr("1:12: warning: 'counter' still means the target's own"));
    desk("counter = 7; MAGIC = 3; FUNC int shadow(int counter) { return counter * 10 + `counter; }");
    EXPECT_EQ(desk.value("_RDWORD(&counter) * 10 + Magic"), 73);
    EXPECT_EQ(desk.value("shadow(2)"), 27);
    EXPECT_EQ(desk.value("(x = 4)?x:0"), 4);
}

TEST(Expression, SaysWhatIsWrongAndWhere) {
    Desk desk;
    EXPECT_EQ(desk.refusal("EVAL 1\r\n\tEVAL 2 + magci // ä"),
              "command:2:11: unknown symbol 'magci'; did you mean 'magic'?\n   EVAL 2 + magci // ä\n            ^");
    for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
             {"EVAL 1 / (2 - 2)", "1:6: division by zero"},
             {"EVAL (1 + 2", "1:12: expected ')'"},
             {"EVAL 1 +", "1:9: expected a number"},
             {"EVAL 1 2", "1:8: expected the end of the command"},
             {"EVAL 09", "not a number"},
             {"EVAL 0x12H", "not a number"},
             {"EVAL 99999999999999999999", "does not fit"},
             {"EVAL 1 << 64", "cannot shift"},
             {"EVAL 1.5 & 1", "whole numbers"},
             {"EVAL \"spin", "closing quote"},
             {"EVAL _RDWOD(0)", "did you mean '_RDWORD'"},
             {"EVAL _RDWORD()", "expected _RDWORD(address)"},
             {"EVAL _RDWORD(1 << 32)", "not a 32-bit address"},
             {"EVAL C:0x10", "is for an 8051"},
             {"spin = 1", "can be set"},
             {"states = 0", "can only be read"},
             {"EVAL 1 /* open\nBL", "1:8: expected '*/' to end this comment"},
             {"EVAL " + std::string(100'000, '('), "200 levels deep"},
         }) {
        EXPECT_THAT(desk.refusal(text), HasSubstr(cause)) << text.substr(0, 40);
    }
    std::string chain = "1";
    for (int term = 0; term < 1000; ++term) {
        chain += "+1";
    }
    EXPECT_THAT(desk.refusal(chain), HasSubstr("200 levels deep"));
}

} // namespace
} // namespace everycycle::analyzer
