#include "analyzer/chips/probed_chip.hpp"
#include "analyzer/program/loading.hpp"
#include "target/svd.hpp"

namespace everycycle::analyzer {
namespace {

using testing::Pair;

std::string svd_with(const std::string& peripherals) {
    return "<?xml version=\"1.0\"?>\n<device><resetValue>0</resetValue><peripherals>\n" + peripherals +
           "</peripherals></device>";
}

const std::string two_peripherals = svd_with(R"(
<peripheral derivedFrom="A"><name>B</name><baseAddress> 0xC0000000 </baseAddress></peripheral>
<peripheral><name>A</name><baseAddress>0x40000000</baseAddress><size>8</size>
  <interrupt><name>ALPHA</name><value>3</value></interrupt>
  <registers>
    <register><name>R%s</name><dim>2</dim><dimIndex>A-B</dimIndex><dimIncrement>1</dimIncrement>
      <addressOffset>0</addressOffset><resetValue>#101</resetValue></register>
    <cluster><name>CH[%s]</name><dim>2</dim><dimIncrement>0x10</dimIncrement><addressOffset>16</addressOffset>
      <register><name>X</name><addressOffset>4</addressOffset><size>32</size><resetValue>0x12345678</resetValue></register>
    </cluster>
    <register derivedFrom="A.CH[%s].X"><name>Y</name><addressOffset>0X40</addressOffset></register>
  </registers>
</peripheral>)");

TEST(Svd, CountsOutArraysClustersAndDerivedElements) {
    const RegisterDescription described = read_svd({"a.svd", two_peripherals});
    EXPECT_THAT(described.names, testing::IsSupersetOf({Pair(0x4000'0001U, "A.RB"), Pair(0x4000'0024U, "A.CH[1].X"),
                                                        Pair(0xC000'0040U, "B.Y")}));
    EXPECT_EQ(described.names.size(), 10U);
    EXPECT_EQ(described.reset_values.at(0x4000'0000), 0x0505U);
    EXPECT_EQ(described.reset_values.at(0xC000'0040), 0x1234'5678U);
}

TEST(Svd, NamesTheLineOfWhatIsWrong) {
    const auto reading = [](const std::string& text) { return [=] { read_svd({"a.svd", text}); }; };
    const std::string start = "<peripheral><name>A</name><baseAddress>0</baseAddress>";
    EXPECT_THAT(reading(svd_with("\n<peripheral>")), refuses_with("a.svd:4: this is not well-formed XML"));
    EXPECT_THAT(reading("<html/>"), refuses_with("not an SVD file"));
    EXPECT_THAT(reading(svd_with("<peripheral><name>A</name></peripheral>")),
                refuses_with("a.svd:3: <peripheral> has no <baseAddress>"));
    EXPECT_THAT(reading(svd_with(start + "\n<size>big</size></peripheral>")), refuses_with("a.svd:4: <size> is 'big'"));
    EXPECT_THAT(reading(svd_with("<peripheral derivedFrom='Z'/>")), refuses_with("derived from 'Z'"));
    EXPECT_THAT(reading(svd_with("<peripheral derivedFrom='A'><name>A</name></peripheral>")), refuses_with("circle"));
    EXPECT_THAT(
        reading(svd_with(start + "<dim>500000</dim><dimIncrement>4</dimIncrement><registers><cluster><name>C</name>"
                                 "<addressOffset>0</addressOffset></cluster></registers></peripheral>")),
        refuses_with("the limit is"));
}

class DescribedChip : private TemporaryFolder, public ProbedChip {
protected:
    DescribedChip() : ProbedChip{"cortex-m3", 0x2000'0000, TemporaryFolder::write("a.svd", two_peripherals)} {}
};

TEST_F(DescribedChip, HasTheRegistersEvenOutsideTheUsualRegions) {
    EXPECT_EQ(read(0xC000'0014), 0x1234'5678U);
    EXPECT_EQ(board.register_name(0x4000'0016), "A.CH[0].X");
    EXPECT_EQ(board.register_name(0x4000'0018), "");
    EXPECT_EQ(board.exception_name(16 + 3), "ALPHA (IRQ 3)");
}

} // namespace
} // namespace everycycle::analyzer
