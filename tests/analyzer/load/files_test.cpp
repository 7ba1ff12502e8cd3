#include "analyzer/load/driven.hpp"
#include "load/samples.hpp"

namespace everycycle::analyzer {
namespace {

using namespace std::chrono_literals;

TEST(WorkloadFile, NamesTheLineAndTheCause) {
    const std::vector<std::pair<std::string, std::string>> cases{
        {"interrupt = 1\nevery = 5", ":3: every: expected a time with its unit"},
        {"interrupt = 1\nevery = '5cycles'", ":3: every: the world outside"},
        {"interrupt = 1\nevry = '5ms'", ":3: evry: unknown key; did you mean 'every'?"},
        {"interrupt = 1\nrate = '1GHz'", ":3: rate:"},
        {"interrupt = 1\nat = '1ms'\npoisson = 5", ":4: poisson: does not go with 'at'"},
        {"interrupt = 1\nat = '1ms'\ndeadline = '1ms'", ":4: deadline: needs 'response'"},
        {"interrupt = 1\nat = '1ms'\nresponce = 'f'", ":4: responce: unknown key; did you mean 'response'?"},
        {"at = '1ms'", ":1: a: needs one of the keys uart, pin"},
        {"uart = 'S0IN'\nsend = [1, 256]\nat = '1ms'", ":3: send: expected a whole number from 0 to 255"},
        {"adc = 'AIN0'\nvolts = 2048\nat = '1ms'", ":3: volts: 2048 is no voltage"},
        {"adc = 'AIN0'\ncsv = 'absent.csv'\nat = '1ms'", ":3: csv:"},
        {"interrupt = \nat = '1ms'", "load.toml:2:"}};
    for (const auto& [keys, message] : cases) {
        const std::string toml = "[stimulus.a]\n" + keys;
        EXPECT_THAT(test::refusal([&] { workload_of(toml); }), HasSubstr(message));
    }
    EXPECT_THAT(test::refusal([] { workload_of("[[stimulus]]\ninterrupt = 1"); }), HasSubstr("[stimulus.button]"));
}

TEST(WorkloadFile, IsTheSameInputHoweverItIsWrittenOrMeasured) {
    const Workload plain = workload_of("[stimulus.a]\ninterrupt = 1\nevery = '1ms'");
    EXPECT_TRUE(
        same_input(plain, workload_of("seed = 9\n[stimulus.b]\nrate = '1 kHz'\ninterrupt = '1'\nresponse = 'f'")));
    EXPECT_FALSE(same_input(plain, workload_of("[stimulus.a]\ninterrupt = 1\nevery = '2ms'")));
    EXPECT_FALSE(same_input(plain, {}));
    const std::string random = "[stimulus.a]\ninterrupt = 1\npoisson = 50";
    EXPECT_FALSE(same_input(workload_of(random), workload_of("seed = 2\n" + random)));
}

TEST(WorkloadFile, TakesTimesAndScaledCountsFromACsvFile) {
    const Stimulus stimulus =
        workload_of("[stimulus.a]\nadc = 'AIN0'\ncsv = 'samples.csv'\ntime_column = 't [ms]'\nscale = 0.001",
                    "t [ms],mV\n-1,500\n1.5,2000\n")
            .stimuli.front();
    EXPECT_THAT(stimulus.values, ElementsAre(0.5, 2));
    EXPECT_THAT(stimulus.times, ElementsAre(0ms, 2500us));
}

TEST(Csv, ReadsWhatSpreadsheetsAndInstrumentsWrite) {
    for (const std::string_view text :
         {"t,volts\n0,0.5\n1,1.25\n", "\xEF\xBB\xBFt,Volts\r\n0,0.5\r\n\r\n1,+125e-2", "t;volts\n0;0,5\n1;1,25\n;\n",
          "sep=;\nt;volts\n0;0,5\n1;1,25\n", "Rate,1000\n\nt,volts,\n0, 0.5 ,\r1,1.25,\n",
          "t\tvolts\n0\t0.5\n1\t1.25\n", "\"t\",\"volts\"\n\"0\",\"0,5\"\n\"1\",\"1,25\"\n",
          "X,volts,Start\nSequence,Volt,-6e-3\n0,0.5,\n1,1.25,\n", "# probe 1\n0,0.5\n1,1.25\n"}) {
        EXPECT_THAT(read_samples(text, "", {std::size_t{2}}).values, ElementsAre(0.5, 1.25)) << text;
        if (!text.starts_with('#')) {
            EXPECT_THAT(read_samples(text, "", {"volts"}).values, ElementsAre(0.5, 1.25)) << text;
        }
    }
}

TEST(Csv, ReadsOneColumnWithDecimalCommas) {
    EXPECT_THAT(read_samples("volts\n0,5\n2\n1,25\n", "", {"volts"}).values, ElementsAre(0.5, 2, 1.25));
}

TEST(Csv, TakesUnitsFromTheHeadingsOrTheRowBelow) {
    for (const std::string heading : {"Time (msec)", "timeMs", "tMs", "t/ms", "t_milliseconds", "t [mSec]", "millis"}) {
        EXPECT_THAT(read_samples(heading + ",v\n0,0\n2,0\n", "", {"v", heading}).times, ElementsAre(0ms, 2ms))
            << heading;
    }
    EXPECT_THAT(read_samples("t_ms,v\nint,float\n0,0\n2,0\n", "", {"v", "t_ms"}).times, ElementsAre(0ms, 2ms));
    EXPECT_THAT(read_samples("Times,v\n0,0\n2,0\n", "", {"v", "Times"}).times, ElementsAre(0s, 2s));
    const Stimulus stimulus =
        workload_of("[stimulus.a]\nadc = 'AIN0'\ncsv = 'samples.csv'\ntime_column = 'Time'\ncolumn = 'A'",
                    "Time,A\n(us),(mV)\n\n0,5\n3,2000\n")
            .stimuli.front();
    EXPECT_THAT(stimulus.values, ElementsAre(0.005, 2));
    EXPECT_THAT(stimulus.times, ElementsAre(0us, 3us));
}

TEST(Csv, RefusesWhatIsWrongOrAmbiguousWithItsLine) {
    const auto refusal = [](std::string_view text, const SampleColumns& columns = {}) {
        return test::refusal([&] { read_samples(text, "s.csv", columns); });
    };
    EXPECT_THAT(refusal("v\n1\n\n1.5V\n"), HasSubstr("s.csv:4: '1.5V'"));
    EXPECT_THAT(refusal("v\n1.5V\n2\n"), HasSubstr("s.csv:2:"));
    EXPECT_THAT(refusal("t,v\n0,0,5\n", {"v"}), HasSubstr("s.csv:2: this row has 3 cells"));
    EXPECT_THAT(refusal("v\n1,200\n", {"v"}), HasSubstr("s.csv:2: the comma in '1,200'"));
    EXPECT_THAT(refusal("v\nNaN\n1\n", {"v"}), HasSubstr("s.csv:2: 'NaN'"));
    EXPECT_THAT(refusal("v\n0,5\n1,5\n"), HasSubstr("s.csv:2:"));
    EXPECT_THAT(refusal("v\n900\n\"1,200\"\n"), HasSubstr("s.csv:3: the comma in '1,200'"));
    EXPECT_THAT(refusal("t,volts\n1,2\n", {"vols"}), HasSubstr("did you mean 'volts'"));
    EXPECT_THAT(refusal("t,v\n1,2\n2,\n", {"v"}), HasSubstr("s.csv:3: column 2 is empty"));
    EXPECT_THAT(refusal("t,v\n2,2\n1,2\n", {"v", "t"}), HasSubstr("s.csv:3: the time goes back"));
    EXPECT_THAT(refusal("v\n\"1\n2\n"), HasSubstr("s.csv:2: a quotation mark"));
    EXPECT_THAT(refusal("v\n1\n#N/A\n2\n"), HasSubstr("s.csv:3: '#N/A'"));
    EXPECT_THAT(refusal(""), HasSubstr("no row of numbers"));
}

} // namespace
} // namespace everycycle::analyzer
