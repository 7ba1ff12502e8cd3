#include "analyzer/program/loading.hpp"
#include "program/builder.hpp"
#include "program/hex.hpp"
#include "program/lookup.hpp"
#include "program/vector_table.hpp"

#include <fmt/format.h>

#include <map>
#include <numeric>
#include <random>

namespace everycycle::analyzer {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

using Bytes = std::map<Address, std::uint8_t>;

Bytes bytes_of(const std::vector<Segment>& segments) {
    Bytes bytes;
    for (const Segment& segment : segments) {
        for (Address offset = 0; offset < segment.bytes.size(); ++offset) {
            bytes[segment.address + offset] = segment.bytes[offset];
        }
    }
    return bytes;
}

TEST(IntelHex, ReadsRecordsAsPeopleSaveThem) {
    const Bytes expected{{0x12340, 0xAB}, {0x12341, 0xCD}};
    for (const std::string_view text : {
             ":020000040001F9\n:02234000ABCD23\n:00000001FF\n",
             "\xEF\xBB\xBF; a note\r\n\r\n  :020000021234b6 \r\n:01000100cd31\r\n:01000000ab54\r\n:00000001ff\x1A",
             ":020000040001F9\r:01234000ABF1\r:00000001FF\r:020000040001F9\r:02234000ABCD23\r:00000001FF",
         }) {
        EXPECT_TRUE(is_intel_hex(text));
        EXPECT_EQ(bytes_of(read_intel_hex(text)), expected);
    }
}

TEST(IntelHex, NamesWhatIsWrongAndWhere) {
    const auto reading = [](std::string_view text) { return [=] { read_intel_hex(text); }; };
    EXPECT_THAT(reading("\n:01000000AB55\n"), refuses_with("line 2: the checksum is 55 and should be 54"));
    EXPECT_THAT(reading(":02234000AB"), refuses_with("line 1: the record is truncated"));
    EXPECT_THAT(reading(":01000000AB54\n"), refuses_with("no end-of-file record"));
    EXPECT_THAT(reading(":01000000AG54\n"), refuses_with("'AG' is not"));
    EXPECT_THAT(reading(":01000000AB54\n:01000000AC53\n:00000001FF"), refuses_with("0x00000000 is given two"));
    EXPECT_THAT(reading(":02000004FFFFFC\n:02FFFF00000000\n:00000001FF"), refuses_with("past the end"));
}

TEST(IntelHex, GivesBackRandomBytesInAnyOrder) {
    const auto record = [](std::vector<std::uint8_t> fields) {
        fields.push_back(-std::accumulate(fields.begin(), fields.end(), 0));
        return fmt::format(":{:02X}\n", fmt::join(fields, ""));
    };
    std::mt19937 random{2};
    for (int round = 0; round < 50; ++round) {
        Bytes expected;
        std::string text;
        for (int count = 0; count < 20; ++count) {
            const auto high = static_cast<std::uint8_t>(random() % 2);
            const auto low = static_cast<std::uint8_t>(random());
            std::vector<std::uint8_t> fields{static_cast<std::uint8_t>(random() % 40), 0, low, 0};
            for (Address offset = 0; offset < fields[0]; ++offset) {
                fields.push_back(expected.emplace((high << 24) + low + offset, random()).first->second);
            }
            text += record({2, 0, 0, 4, high, 0}) + record(fields);
        }
        EXPECT_EQ(bytes_of(read_intel_hex(text + ":00000001FF")), expected);
    }
}

TEST(Loader, AnImageAloneHasTheBytesOfItsElf) {
    TemporaryFolder folder;
    const Bytes expected = bytes_of(load_built("loading_symbols.elf").segments);
    for (const std::string name : {"loading_symbols.hex", "loading_symbols.bin"}) {
        const Program program = load_program({folder.write("image", built_content(name))});
        EXPECT_EQ(bytes_of(program.segments), expected) << name;
        EXPECT_EQ(program.architecture, Architecture::CortexM);
        EXPECT_EQ(program.vector_table, 0x0800'2000U);
        EXPECT_THAT(program.functions, IsEmpty());
    }
}

TEST(Loader, ARawBinaryMayHaveABootStageBeforeItsVectors) {
    TemporaryFolder folder;
    std::string image(0x200, '\0');
    image.replace(0, 8, {"\x00\xB5\x32\x4B\x21\x20\x58\x60", 8});
    image.replace(0x100, 16, {"\x00\x20\x04\x20\xF7\x01\x00\x10\xC3\x01\x00\x10\xC5\x01\x00\x10", 16});
    EXPECT_EQ(load_program({folder.write("image", image)}).vector_table, 0x1000'0100U);
}

TEST(Loader, APoolOfFunctionPointersIsNoVectorTable) {
    Program program{.segments = {{0, std::vector<std::uint8_t>(0x80)}}};
    std::vector<std::uint8_t>& bytes = program.segments.front().bytes;
    // mov r8, r5; pop {r4-r7, pc}; and three pointers.
    bytes.insert(bytes.end(), {0xA8, 0x46, 0xF0, 0xBD, 0x11, 0, 0, 0, 0x21, 0, 0, 0, 0x31, 0, 0, 0});
    EXPECT_FALSE(find_vector_table(program));
    bytes[0x83] = 0x20;
    EXPECT_EQ(find_vector_table(program), 0x80U);
}

TEST(Loader, ARawBinaryFloatsUntilItIsGivenAnAddress) {
    TemporaryFolder folder;
    const std::string path = folder.write("code.bin", {"\x02\x00\x30", 3});
    EXPECT_TRUE(load_program(ImageFile::parse(path)).floating);
    const Program placed = load_program(ImageFile::parse(path + "@0x800"));
    EXPECT_FALSE(placed.floating);
    EXPECT_EQ(placed.segments.front().address, 0x800U);
    EXPECT_THAT([&] { ImageFile::parse(path + "@0x8G"); }, refuses_with("'0x8G' is not an address"));
    EXPECT_FALSE(ImageFile::parse(folder.write("v@2").string()).address);
}

TEST(Loader, TakesNamesFromBesideOnlyIfTheBuildIsTheSame) {
    TemporaryFolder folder;
    const auto image = folder.write("App.hex", built_content("loading_symbols.hex"));
    const auto other = folder.write("app.ELF", built_content("loading_dwarf3.elf"));
    EXPECT_THAT(load_program({image}).functions, IsEmpty());
    EXPECT_THAT(load_program({image}).notes, ElementsAre(HasSubstr("another build")));
    EXPECT_THAT([&] { load_program({image}, other); }, refuses_with("another build"));

    folder.write("app.ELF", built_content("loading_symbols.elf"));
    const Program named = load_program({image});
    EXPECT_TRUE(Lookup{named}.find("main"));
    EXPECT_EQ(named.path, image);
}

TEST(Loader, AGnuMapGivesTheFunctionsOfTheElf) {
    const Program elf = load_built("motor_control.elf");
    const Program mapped = load_program({built_file("motor_control.elf")}, built_file("motor_control.map"));
    for (const auto* name : {"main", "drive::SpeedLoop::run()", "Default_Handler", "printf"}) {
        EXPECT_EQ(Lookup{mapped}.function(name).name, name);
        EXPECT_EQ(Lookup{mapped}.function(name).entry, Lookup{elf}.function(name).entry) << name;
    }
    EXPECT_EQ(mapped.modules[Lookup{mapped}.function("printf").module].name, "libg_nano");
    EXPECT_THAT([] { load_program({built_file("sensor_pipeline.hex")}, built_file("motor_control.map")); },
                refuses_with("another build"));
}

TEST(Loader, AKeilMapGivesFunctionsAndVariables) {
    TemporaryFolder folder;
    folder.write("app.map", "Image Symbol Table\r\n\r\n    Global Symbols\r\n\r\n"
                            "    i.blink     0x00000110   Section        0  led.o(i.blink)\r\n"
                            "    start       0x00000101   Thumb Code     0  boot.o(.text)\r\n"
                            "    blink(int)  0x00000111   Thumb Code     6  led.o(i.blink)\r\n"
                            "    ticks       0x20000004   Data           4  led.o(.data)\r\n");
    const Program program = load_program({folder.write("app.bin", std::string(0x20, '\0')), 0x100});
    const Lookup lookup{program};
    EXPECT_THAT(lookup.function("start").extents, ElementsAre(AddressRange{0x100, 0x10F}));
    EXPECT_THAT(lookup.function("blink").extents, ElementsAre(AddressRange{0x110, 0x115}));
    EXPECT_EQ(lookup.address_of("ticks"), 0x2000'0004U);
}

TEST(Loader, SaysWhatAFileIsInstead) {
    TemporaryFolder folder;
    const auto loading = [&](const std::string& name, std::string_view content) {
        return [path = folder.write(name, content)] { load_program({path}); };
    };
    EXPECT_THAT(loading("a.elf", ""), refuses_with("a.elf: the file is empty"));
    EXPECT_THAT(loading("a.bin", "int main(void) {}\n"), refuses_with("not in a known firmware format"));
    EXPECT_THAT(loading("a.axf", "!<arch>\n"), refuses_with("a library"));
    EXPECT_THAT(loading("a.hex", ":00000001FF"), refuses_with("no code"));
    EXPECT_THAT(loading("a.map", built_content("motor_control.map")), refuses_with("--symbols"));
    EXPECT_THAT([] { load_program({"/no/such/file"}); }, refuses_with("No such file"));
    EXPECT_THAT([] { load_program({"/dev/zero"}); }, refuses_with("not a regular file"));
    EXPECT_THAT([] { load_program({built_file("motor_control.elf"), 0}); }, refuses_with("@ADDRESS is for"));
    const auto huge = folder.write("huge.bin");
    std::filesystem::resize_file(huge, max_file_bytes + 1);
    EXPECT_THAT([&] { load_program({huge}); }, refuses_with("limit of 512 MiB"));
}

TEST(Loader, MergesABootloaderOrChangesNothing) {
    Program program = load_built("loading_symbols.elf");
    const Program bootloader = load_built("sensor_pipeline.elf");
    const std::size_t functions = program.functions.size() + bootloader.functions.size();
    merge_program(program, bootloader);
    EXPECT_EQ(program.vector_table, 0U);
    EXPECT_THAT(Lookup{program}.locate(Lookup{program}.address_of("low_pass")).file, testing::EndsWith("filter.c"));
    EXPECT_THAT([&] { merge_program(program, load_built("motor_control.elf")); }, refuses_with("two different values"));
    EXPECT_EQ(program.functions.size(), functions);
}

TEST(ProgramBuilder, GivesEachAddressToTheFunctionThatStartsLast) {
    std::mt19937 random{3};
    for (int round = 0; round < 200; ++round) {
        std::map<Address, Address> lasts;
        ProgramBuilder builder;
        for (int count = 0; count < 8; ++count) {
            const auto first = static_cast<Address>(random() % 40);
            const auto last = static_cast<Address>(first + random() % 20);
            lasts[first] = std::max(lasts[first], last);
            builder.add_function({.name = std::to_string(first), .entry = first, .extents = {{first, last}}});
        }
        const Program program = std::move(builder).finish();
        for (Address address = 0; address < 64; ++address) {
            std::string expected;
            for (const auto& [first, last] : lasts) {
                expected = first <= address && address <= last ? std::to_string(first) : expected;
            }
            ASSERT_EQ(Lookup{program}.locate(address).function, expected) << "round " << round;
        }
    }
}

} // namespace
} // namespace everycycle::analyzer
