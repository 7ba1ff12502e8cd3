#include "cortex_m/encoding.hpp"
#include "sim/cortex_m/rig.hpp"

#include <random>

namespace everycycle::sim::cortex_m::testing {
namespace {

constexpr Features every_feature{true, true, true, true, true, true};

Instruction decoded(std::uint32_t bits, const Features& features = every_feature, ItState it = {}) {
    return decode(0x1002, bits, it, features);
}

TEST(Encoding, EveryRowIsReachedByAnInstruction) {
    std::mt19937 random(1);
    for (const auto rows : {narrow_encodings(), wide_encodings()}) {
        for (const Encoding& row : rows) {
            ASSERT_EQ(row.pattern.size(), rows.size() == narrow_encodings().size() ? 16 : 32) << row.name;
            bool reached = false;
            for (int attempt = 0; attempt < 5000 && !reached; ++attempt) {
                const std::uint32_t bits = row.value | (random() >> (32 - row.pattern.size()) & ~row.mask);
                reached = find_encoding(bits) == &row && decoded(bits).op == row.op;
            }
            EXPECT_TRUE(reached) << row.name;
        }
    }
}

// The bits below are the GNU assembler's for the text beside them.

TEST(Encoding, ExpandsImmediates) {
    EXPECT_EQ(decoded(0xF04F20AB).imm, 0xAB00AB00); // mov.w r0, #0xab00ab00
    EXPECT_EQ(decoded(0xF44F7080).imm, 0x100);      // mov.w r0, #256
    EXPECT_EQ(decoded(0xF64A30CD).imm, 0xABCD);     // movw r0, #0xabcd
    EXPECT_EQ(decoded(0xEEB70A00).imm, 0x3F800000); // vmov.f32 s0, #1.0
    EXPECT_EQ(decoded(0x4801).imm, 0x1008);         // ldr r0, [pc, #4]
    EXPECT_EQ(decoded(0xF7FFFFFE).imm, 0x1002);     // bl .
}

TEST(Encoding, TellsReturnsFromOtherBranches) {
    EXPECT_EQ(decoded(0x4770).flow, Flow::Return);     // bx lr
    EXPECT_EQ(decoded(0xBD10).flow, Flow::Return);     // pop {r4, pc}
    EXPECT_EQ(decoded(0xF85DFB04).flow, Flow::Return); // ldr pc, [sp], #4
    EXPECT_EQ(decoded(0x46F7).flow, Flow::Return);     // mov pc, lr
    EXPECT_EQ(decoded(0x469F).flow, Flow::Jump);       // mov pc, r3
    EXPECT_EQ(decoded(0xE8DFF003).flow, Flow::Jump);   // tbb [pc, r3]
    EXPECT_EQ(decoded(0x4798).flow, Flow::Call);       // blx r3
}

TEST(Encoding, NamesTheRegistersReadAndWritten) {
    const Instruction umlal = decoded(0xFBE20103); // umlal r0, r1, r2, r3
    EXPECT_EQ(umlal.reads, 0b1111);
    EXPECT_EQ(umlal.writes, 0b0011);
    const Instruction vpush = decoded(0xED2D8B04); // vpush {d8, d9}
    EXPECT_EQ(vpush.writes, reg_bit(sp_reg));
    EXPECT_EQ(vpush.fp_reads, 0xFU << 16U);
    EXPECT_EQ(vpush.fp_writes, 0);
}

TEST(Encoding, ACoreRefusesWhatItLacks) {
    EXPECT_EQ(decoded(0xB100, {}).op, Op::Undefined);                             // cbz
    EXPECT_EQ(decoded(0xB100, {.v8 = true}).op, Op::Cbz);                         //
    EXPECT_EQ(decoded(0xBF08, {.v8 = true}).op, Op::Undefined);                   // it eq
    EXPECT_EQ(decoded(0xFB21F002, {.main = true}).op, Op::Undefined);             // smuad
    EXPECT_EQ(decoded(0xEE300A00, {.main = true}).op, Op::NoCoprocessor);         // vadd.f32
    EXPECT_EQ(decoded(0xEE300B00, {.main = true, .fp = true}).op, Op::Undefined); // vadd.f64
}

TEST(Encoding, NarrowFormsSetNoFlagsInAnItBlock) {
    EXPECT_TRUE(decoded(0x3001).sets_flags); // adds r0, #1
    const Instruction inside = decoded(0x3001, every_feature, {0x18});
    EXPECT_FALSE(inside.sets_flags);
    EXPECT_EQ(inside.condition, Condition::Ne);
}

} // namespace
} // namespace everycycle::sim::cortex_m::testing
