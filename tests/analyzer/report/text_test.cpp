#include "report/table.hpp"
#include "report/text.hpp"
#include "report/units.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace everycycle::analyzer {
namespace {

std::string filtered(std::string_view bytes, std::size_t piece = std::string_view::npos) {
    ConsoleFilter filter;
    std::string text;
    for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size()))) {
        text += filter.feed(bytes.substr(0, piece));
    }
    return text + filter.finish();
}

TEST(ConsoleFilter, KeepsTextAndLineEnds) {
    EXPECT_EQ(filtered("a\tb\r\nc\n\rd\re\r\r\n\r\n25 °C €"), "a\tb\nc\nd\ne\n\n25 °C €");
    EXPECT_EQ(filtered("\x1B[1;32mok\x1B[0m\x1B[2J"), "ok");
    EXPECT_EQ(filtered("\x1B"
                       "c\a\xC2\x9B\xE2\x82"),
              "�c���");
}

TEST(ConsoleFilter, PassesNoControlHoweverTheBytesArrive) {
    constexpr std::string_view alphabet = "\x1B\x1B[[]0;m\r\n\a\x7F\x9B\xC2\xE2\x82\xAC\xF0 a";
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        std::string bytes(random() % 24, '\0');
        std::ranges::generate(bytes, [&] { return alphabet[random() % alphabet.size()]; });
        std::string text = filtered(bytes);
        ASSERT_EQ(filtered(bytes, 1 + random() % 3), text);
        std::erase(text, '\n');
        ASSERT_EQ(printable(text), text);
    }
}

TEST(Escapes, KeepNamesText) {
    EXPECT_EQ(csv_field("main"), "main");
    EXPECT_EQ(csv_field("f(int, \"x\")"), "\"f(int, \"\"x\"\")\"");
    for (const std::string formula : {"=1+1", "+1", "-1", "@SUM(A1)", " =1"}) {
        EXPECT_EQ(csv_field(formula), "'" + formula);
    }
    EXPECT_EQ(csv_field("a;=1"), "\"a;=1\"");
    EXPECT_EQ(markup_text("<a href='x'>&\""), "&#60;a href=&#39;x&#39;&#62;&#38;&#34;");
    EXPECT_EQ(markdown_text("[a](b)|<i>__x__"), "\\[a\\](b)\\|\\<i\\>\\_\\_x\\_\\_");
}

TEST(Units, RoundBeforeTheyChooseAUnit) {
    EXPECT_EQ(format_count(1'234'567), "1,234,567");
    EXPECT_EQ(format_short(12.34), "12.3");
    EXPECT_EQ(format_short(99'999), "99,999");
    EXPECT_EQ(format_short(999'600), "1.00 M");
    EXPECT_EQ(format_time(Seconds(0.0009996)), "1.00 ms");
    EXPECT_EQ(format_time(Seconds(62.5e-9)), "62.5 ns");
    EXPECT_EQ(format_time(Seconds(3600)), "3600 s");
    EXPECT_EQ(format_frequency(Hertz{11'059'200}), "11.0592 MHz");
    EXPECT_EQ(format_bytes(1536), "1.50 KiB");
    EXPECT_EQ(format_share(1, 1'000'000), "<0.1%");
    EXPECT_EQ(format_share(0, 0), "0.0%");
}

TEST(TextTable, GivesUpColumnsBeforeItCutsNamesShort) {
    using enum TableColumn::Kind;
    const Document document{{.columns = {{"Name", Text}, {"Calls", Number}, {"", Bar, 1}},
                             .rows = {{{"Größe"}, {"7"}, {"", 0.55}}, {{std::string(30, 'x')}, {"12"}, {"", 0}}}}};
    EXPECT_EQ(to_text(document, 0), "Name                            Calls\n"
                                    "Größe                               7  ██████▋\n"
                                    "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxx     12\n");
    EXPECT_EQ(to_text(document, 20), "Name           Calls\n"
                                     "Größe              7\n"
                                     "xxxxxxxxxxxx…     12\n");
}

} // namespace
} // namespace everycycle::analyzer
