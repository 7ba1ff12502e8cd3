// Random instructions from the encoding table, against Unicorn and GNU objdump.
#include "arm7/core.hpp"
#include "arm7/disassembler.hpp"
#include "arm7/encoding.hpp"
#include "sim/arm7/rig.hpp"

#include <fmt/format.h>
#include <random>

namespace everycycle::sim::arm7 {
namespace {

/// As it lies in memory.
std::uint32_t random_word(const Form& form, bool thumb, std::mt19937& random) {
    const std::uint32_t ignored = Form::bits_of(form.pattern, ".");
    const std::uint32_t bits = form.value | (random() & ~form.mask & (form.syntax.empty() ? ~0U : ~ignored));
    return !thumb ? bits : form.pattern.size() == 16 ? bits & 0xFFFF : std::rotl(bits, 16);
}

void append(std::vector<std::uint8_t>& bytes, std::uint32_t word, unsigned length) {
    for (unsigned byte = 0; byte < length; ++byte) {
        bytes.push_back(word >> 8 * byte);
    }
}

/// objdump's line without its address, bytes and comment.
std::string objdump_text(const std::string& line) {
    std::string text = line.substr(line.find('\t', line.find('\t') + 1) + 1);
    text = text.substr(0, text.find_first_of("@;"));
    std::ranges::replace(text, '\t', ' ');
    text.erase(text.find_last_not_of(' ') + 1);
    if (const std::size_t width = text.find(".n "); width != std::string::npos) {
        text.erase(width, 2);
    }
    return text;
}

/// Where objdump spells an encoding otherwise, or shows what the ARM7TDMI does not have.
bool is_spelled_otherwise(const Instruction& instruction, const Form& form) {
    const bool is_lone_half = instruction.op == Op::BlSuffix || form.unit == 4096;
    const bool is_short_list = instruction.is_multiple() && std::popcount(instruction.list) < 2;
    // It shows an immediate's rotation if a smaller one would do.
    bool has_rotation = false;
    for (int amount = 0; instruction.operand == Operand::Immediate && amount < instruction.amount; amount += 2) {
        has_rotation = has_rotation || std::rotl(instruction.imm, amount) <= 0xFF;
    }
    // It minds a register field that the instruction has no use for.
    const std::uint32_t unused = (instruction.d == no_reg ? 0xF000 : 0) | (instruction.n == no_reg ? 0xF'0000 : 0);
    const bool has_stray_bits = !instruction.thumb && instruction.op <= Op::Mul &&
                                (instruction.bits & (instruction.op == Op::Mul ? 0xF000 : unused)) != 0;
    const bool is_plain_stm = instruction.op == Op::StoreMultiple && instruction.up && !instruction.pre_indexed;
    return instruction.op == Op::Undefined || is_lone_half || is_short_list ||
           (is_plain_stm && instruction.other_bank && !instruction.writeback) || has_rotation || has_stray_bits;
}

TEST(Arm7Encoding, ReachesEveryRowAndAgreesWithObjdump) {
    std::mt19937 random(7);
    const test::Scratch scratch;
    for (const bool thumb : {false, true}) {
        std::vector<std::uint8_t> bytes;
        std::map<Address, std::string> texts;
        for (const Form& form : forms(thumb)) {
            unsigned reached = 0;
            for (int round = 0; round < 200; ++round) {
                const std::uint32_t word = random_word(form, thumb, random);
                const Instruction instruction = decode(bytes.size(), word, thumb);
                const Form& found = form_of(word, thumb);
                reached += &found == &form ? 1 : 0;
                if (!is_spelled_otherwise(instruction, found)) {
                    append(bytes, word, instruction.length);
                    const auto own = std::span{bytes}.subspan(instruction.address);
                    texts[instruction.address] = disassemble(instruction.address, own, thumb).front().text;
                }
            }
            EXPECT_GT(reached, 0) << form.pattern;
        }
        const std::string image = scratch.write("image", {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
        ASSERT_EQ(std::system(fmt::format("arm-none-eabi-objdump -Dz -b binary -m armv4t -M reg-names-std{} {} > {}",
                                          thumb ? ",force-thumb" : "", image, scratch.path("listing"))
                                  .c_str()),
                  0);
        std::ifstream listing(scratch.path("listing"));
        std::size_t compared = 0;
        for (std::string line; std::getline(listing, line);) {
            if (line.find(":\t") != std::string::npos) {
                ++compared;
                EXPECT_EQ(texts[std::stoul(line, nullptr, 16)], objdump_text(line)) << line;
            }
        }
        EXPECT_EQ(compared, texts.size());
    }
}

TEST(Arm7Encoding, ListsPoolsAndTablesAsData) {
    // bx pc; nop; then in ARM: ldr r0, [pc, #8]; ldrls pc, [pc, r0, lsl #2]; b 0x100; a table's entry; the literal.
    std::vector<std::uint8_t> bytes;
    for (const std::uint32_t word : {0x46C0'4778U, 0xE59F'0008U, 0x979F'F100U, 0xEAFF'FFFBU, 0x104U, 0xE1A0'0000U}) {
        append(bytes, word, 4);
    }
    std::vector<std::string> texts;
    std::ranges::transform(disassemble(0x100, bytes, true), std::back_inserter(texts), &DisassembledInstruction::text);
    EXPECT_THAT(texts, ::testing::ElementsAre("bx pc", "nop", "ldr r0, [pc, #8]", "ldrls pc, [pc, r0, lsl #2]",
                                              "b 0x100", ".word 0x00000104", ".word 0xe1a00000"));
}

constexpr Address random_ram = 0x4000'0000;
constexpr Address slow_ram = 0x4000'4000;

/// Mostly straight code with short branches ahead, and vectors that pass over whatever aborts.
std::vector<std::uint8_t> random_program(bool thumb, std::mt19937& random) {
    constexpr std::size_t code_start = 0x40;
    std::vector<std::uint8_t> bytes;
    while (bytes.size() < code_start) {
        append(bytes, bytes.size() == 8 ? 0xE1B0'F00E : thumb ? 0xE25E'F006 : 0xE25E'F004, 4);
    }
    const std::span table = forms(thumb);
    while (bytes.size() < 0x4000) {
        const Form& form = table[random() % table.size()];
        std::uint32_t word = random_word(form, thumb, random);
        word = !thumb && random() % 2 == 0 ? (word & 0x0FFF'FFFF) | 0xE000'0000 : word;
        if (decode(0, word, thumb).is_direct_branch()) {
            const std::uint32_t offset = Form::bits_of(form.pattern, "j");
            word = form.pattern.size() == 32 && thumb ? 0xF802'F000 : (word & ~offset) | (word & 2);
        }
        const Instruction instruction = decode(bytes.size(), word, thumb);
        const bool leaves = instruction.flow != Flow::Straight && !instruction.is_direct_branch();
        if (instruction.op < Op::Stub && !leaves && instruction.op != Op::Msr && !instruction.is_semihosting_call() &&
            form.unit != 4096) {
            append(bytes, word, instruction.length);
        }
    }
    return bytes;
}

/// Most stray addresses reach it; the rest abort.
struct Echo final : Device {
    std::uint32_t read(Address offset, Width width) override { return peek(offset, width); }
    void write(Address /*offset*/, Width /*width*/, std::uint32_t value) override { last = value; }
    [[nodiscard]] std::uint32_t peek(Address /*offset*/, Width width) const override { return last & mask_of(width); }
    void reset() override {}

    std::uint32_t last = 0;
};

struct Twin : TraceSink {
    Twin(EngineChoice engine, std::span<const std::uint8_t> image, Accelerator::Mode mode)
        : machine({.core = CoreModel::Arm7Tdmi,
                   .memories = {{.range = {0, 0x7FFF}, .kind = MemoryKind::Flash},
                                {.range = {random_ram, slow_ram - 1}},
                                {.range = {slow_ram, slow_ram + 0x3FFF}, .wait_states = 2}},
                   .engine = engine},
                  [](Machine& made) { return make_core(made); }) {
        machine.add_device({0, 0xEFFF'FFFF}, std::make_unique<Echo>());
        machine.bus().load(0, image);
        machine.bus().load(random_ram, image);
        machine.trace().connect(this);
        machine.set_partition(Partition{{0x100, 0x180, 0x1000, 0x1004, 0x2000}});
        machine.set_counting(true);
        machine.reset();
        dynamic_cast<Core&>(machine.core()).set_accelerator(mode, 3);
    }
    std::size_t consume(std::span<const TraceEvent> batch) override {
        std::ranges::copy(batch, std::back_inserter(trace));
        return 0;
    }
    [[nodiscard]] std::vector<std::uint32_t> state() {
        std::vector<std::uint32_t> values{static_cast<std::uint32_t>(machine.now())};
        std::ranges::transform(machine.core().registers(), std::back_inserter(values), &RegisterValue::value);
        return values;
    }

    Machine machine;
    std::vector<TraceEvent> trace;
};

TEST(Arm7Engines, AgreeOnRandomCode) {
    std::mt19937 random(1);
    for (unsigned round = 0; round < 6; ++round) {
        const bool thumb = round % 2 == 1;
        const std::vector<std::uint8_t> image = random_program(thumb, random);
        const auto mode = static_cast<Accelerator::Mode>(round / 2);
        std::array<Twin, 3> twins{Twin{EngineChoice::Unicorn, image, mode}, Twin{EngineChoice::Best, image, mode},
                                  Twin{EngineChoice::Best, image, mode}};
        for (Address start = 0x40; start < 0x3C00; start += 0x40) {
            std::vector<std::pair<std::string, std::uint32_t>> settings{
                {"CPSR", (random() & 0xF000'0000) | (thumb ? 0x3F : 0x1F)}, {"PC", start}};
            for (unsigned reg = 0; reg < 15; ++reg) {
                const std::array<std::uint32_t, 4> values{
                    static_cast<std::uint32_t>(random()), static_cast<std::uint32_t>(random() % 40),
                    static_cast<std::uint32_t>(random() % 0x1000 * 4),
                    static_cast<std::uint32_t>(random_ram + random() % 0x2000 * 4)};
                settings.emplace_back(fmt::format("R{}", reg), values[std::min<unsigned>(random() % 6, 3)]);
            }
            const Cycles limit = twins[0].machine.now() + 100 + random() % 900;
            for (Twin& twin : twins) {
                for (const auto& [name, value] : settings) {
                    twin.machine.core().set_register(name, value);
                }
                while (twin.machine.now() < limit &&
                       (&twin == &twins[2] ? twin.machine.step(limit) : twin.machine.run(limit)).reason ==
                           StopReason::Limit) {
                }
            }
            ASSERT_EQ(twins[1].state(), twins[0].state()) << "round " << round << " from " << std::hex << start;
            ASSERT_EQ(twins[2].state(), twins[0].state()) << "round " << round << " from " << std::hex << start;
        }
        EXPECT_GT(twins[0].machine.core().counters().instructions, 5000);
        for (Twin& twin : std::span{twins}.subspan(1)) {
            EXPECT_TRUE(twin.trace == twins[0].trace);
            EXPECT_TRUE(twin.machine.core().costs() == twins[0].machine.core().costs());
            EXPECT_TRUE(twin.machine.core().counters() == twins[0].machine.core().counters());
            for (const Address ram : {random_ram, slow_ram}) {
                EXPECT_TRUE(std::ranges::equal(twin.machine.bus().memory_at(ram)->bytes,
                                               twins[0].machine.bus().memory_at(ram)->bytes));
            }
        }
    }
}

} // namespace
} // namespace everycycle::sim::arm7
