#include "analyzer/target/boards.hpp"
#include "target/catalogue.hpp"

namespace everycycle::analyzer {
namespace {

using testing::EndsWith;
using testing::HasSubstr;

struct TargetFileTest : testing::Test {
    std::string refusal_of_name(const std::string& target) {
        return test::refusal([&] { Board(program, {.target = target}); });
    }
    std::string refusal_of(std::string_view text) { return refusal_of_name(scratch.write("mine.toml", text)); }

    test::Scratch scratch;
    Program program = bare_image(0x0800'0000);
};

TEST_F(TargetFileTest, EveryBuiltInCortexMTargetBuilds) {
    for (const TargetListing& listing : list_targets()) {
        EXPECT_NE(listing.description, "");
        if (listing.core.starts_with("cortex-m")) {
            Program floating{.floating = true, .segments = {{0, std::vector<std::uint8_t>(64)}}};
            EXPECT_EQ(test::refusal([&] { Board(floating, {.target = listing.name}); }), "(accepted)");
        }
    }
}

TEST_F(TargetFileTest, TheRulesOfRecognitionNameOnlyTargets) {
    const auto names = target_names();
    const Settings rules = std::ranges::find(built_in_files(), "recognition/cortex-m", &BuiltInFile::name)->parse();
    for (const Settings& family : rules.entries()) {
        EXPECT_THAT(names, testing::Contains(family.key()));
        for (const Settings& variant : family.entries("variants")) {
            EXPECT_THAT(names, testing::Contains(variant.key()));
        }
    }
}

TEST_F(TargetFileTest, SuggestsANameAndIgnoresCase) {
    EXPECT_THAT(refusal_of_name("stm32f1003"), HasSubstr("did you mean 'stm32f100'"));
    EXPECT_THAT(refusal_of_name("STM32F103C8T6"), EndsWith("did you mean 'stm32f103'?"));
    EXPECT_THAT(refusal_of_name("families/stm32"), HasSubstr("there is no target"));
    EXPECT_EQ(refusal_of_name("STM32F103"), "(accepted)");
}

TEST_F(TargetFileTest, NamesTheLineOfWhatIsWrong) {
    const std::initializer_list<std::pair<std::string, std::string>> cases{
        {"core = cortex", "2: Error while parsing"},
        {"\nclok = \"8MHz\"", "3: clok: unknown key; did you mean 'clock'?"},
        {"core = \"cortex-m5\"", "2: core: 'cortex-m5' is unknown; did you mean"},
        {"clock = \"fast\"", "2: clock: 'fast' is not a clock rate"},
        {"[cortex_m]\nfpu = \"single\"", "3: fpu: this core cannot have such an FPU"},
        {"[memory]\nsram.size = 1000", "3: sram: a memory must start and end on a multiple of 1 KiB"},
        {"[memory.more]\nkind = \"ram\"\nstart = 0x20001000\nsize = \"4K\"", "2: more: overlaps 'sram' at 0x20001000"},
        {"[memory.more]\nkind = \"ram\"\nstrat = 0\nsize = \"4K\"", "4: strat: unknown key; did you mean 'start'?"},
        {"[peripherals]\nTIM2.interrupt = 68", "3: interrupt: expected a whole number from 0 to 67"},
        {"[peripherals]\nTIM2.clock = \"apb3\"", "3: clock: 'apb3' is unknown; did you mean"},
        {"[peripherals]\nX = { like = \"X\" }", "3: like: there is no 'X' that it can be like"},
        {"[peripherals]\nX = { like = \"TIM2\", base = 0x40000010 }", "3: X: overlaps TIM2"},
        {"[peripherals.RCC.clocks]\npll.on = \"CR[32]\"", "3: on: 'CR[32]' is not a field"},
        {"[peripherals.RCC.clocks]\nhsi_halved.from = \"pll\"", "feed each other in a circle"},
        {"[parts.a]\nbus = \"I2C1\"\naddress = 0xD0", "4: address: an address has seven bits"},
        {"[inputs]\nGPIOZ = { 1 = 1 }", "3: GPIOZ: this target has no such port"},
    };
    for (const auto& [text, message] : cases) {
        const std::string refusal = refusal_of("extends = \"stm32f103\"\n" + text);
        EXPECT_THAT(refusal, HasSubstr(message));
        EXPECT_THAT(refusal, HasSubstr(".toml:"));
    }
    EXPECT_THAT(refusal_of("extends = \"mine.toml\""),
                EndsWith("mine.toml:1: extends: these files extend each other in a circle"));
    EXPECT_THAT(refusal_of("clock = \"8MHz\""), EndsWith("mine.toml:1: 'core' is missing"));
}

TEST_F(TargetFileTest, AUsersChipIsMadeOfKnownParts) {
    scratch.write("family.toml", R"(core = "cortex-m0"
        clock = "8MHz"
        clocks.slow = "1MHz"
        memory.flash = { kind = "flash", start = 0x0800_0000, size = "16K" }
        memory.ram = { kind = "ram", start = 0x2000_0000, size = "2K" }
        peripherals.SPARE = { model = "st-crc", version = 1, base = 0x4000_2000 })");
    const std::string file = scratch.write("chip.toml", "\xEF\xBB\xBF"
                                                        R"(extends = "family.toml")"
                                                        "\r\n"
                                                        R"([peripherals]
        SPARE = false
        T = { model = "st-timer", base = 0x4000_0000, clock = "slow" })");
    Board board(program, {.target = file});
    sim::Machine& machine = board.machine();
    machine.bus().write(0x4000'0000, sim::Width::Word, 1);
    machine.scheduler().advance(80);
    EXPECT_EQ(machine.bus().peek(0x4000'0024, sim::Width::Word), 10);
    EXPECT_EQ(machine.bus().peek(0x4000'2000, sim::Width::Word), std::nullopt);
    EXPECT_EQ(board.summary().name, "chip");
}

TEST_F(TargetFileTest, AnSpiPartAnswersWhileItIsSelected) {
    Board board(program, {.target = scratch.write("flash.toml", R"(extends = "stm32f103"
        [parts.flash]
        bus = "SPI1"
        select = "GPIOA.4"
        replies = [{ to = [0x9F], with = [0xEF, 0x40] }])")});
    sim::Machine& machine = board.machine();
    const auto write = [&](Address address, std::uint32_t value) {
        machine.bus().write(address, sim::Width::Word, value);
    };
    const auto identify = [&](std::uint32_t pins) {
        write(0x4001'080C, pins);
        std::vector<std::uint32_t> answers;
        for (const std::uint32_t byte : {0x9F, 0, 0, 0}) {
            write(0x4001'300C, byte);
            machine.scheduler().advance(16);
            machine.scheduler().run_due();
            answers.push_back(*machine.bus().read(0x4001'300C, sim::Width::Word));
        }
        return answers;
    };
    write(0x4002'1018, 0x1004);
    write(0x4001'0800, 0x2'0000);
    write(0x4001'3000, 0x344);
    EXPECT_THAT(identify(0x10), testing::Each(0));
    EXPECT_THAT(identify(0), testing::ElementsAre(0, 0xEF, 0x40, 0));
}

TEST_F(TargetFileTest, ANamedChipMustHoldTheImage) {
    program = bare_image(0x1000'0000);
    EXPECT_EQ(refusal_of_name("stm32f103"),
              "image: the image has bytes at 0x10000000, where the target stm32f103 has no memory");
    program = bare_image(0x0800'0000);
    program.segments[0].bytes[1] = 0x50;
    EXPECT_EQ(refusal_of_name("stm32f100"),
              "image: the stack starts at 0x20005000, where the target stm32f100 has no memory");
}

} // namespace
} // namespace everycycle::analyzer
