#include "analyzer/session/loaded.hpp"
#include "machine/error.hpp"
#include "report/report.hpp"

#include <fstream>
#include <random>

namespace everycycle::analyzer {
namespace {

std::vector<std::string> cortex_m_samples() {
    std::vector<std::string> names;
    std::ifstream index(EVERYCYCLE_SAMPLES_DIR "/index.tsv");
    for (std::string line; std::getline(index, line);) {
        const std::filesystem::path file = line.substr(0, line.find('\t'));
        if (file.extension() == ".elf") {
            names.push_back(file.stem());
        }
    }
    return names;
}

/// The console, then the whole report.
std::string outcome_in_slices(const std::string& sample, sim::EngineChoice engine, Cycles longest_slice) {
    constexpr Cycles length = 4'000'000;
    Session session({.firmware = sample_image(sample), .engine = engine});
    std::string console;
    session.on_console([&console](std::string_view bytes) { console += bytes; });
    std::mt19937_64 random(length);
    do {
        session.set_limit(std::min(length - session.cycles(), 1 + random() % longest_slice));
    } while (session.go().reason == StopReason::Limit && session.cycles() < length);
    const Run run = session.snapshot();
    return console + to_json(run, {}) + to_json(run, {.parts = {Part::Instructions}});
}

class EverySample : public testing::TestWithParam<std::string> {};

TEST_P(EverySample, GivesTheSameReportOnBothEnginesHoweverItIsSliced) {
    std::string whole;
    try {
        whole = outcome_in_slices(GetParam(), sim::EngineChoice::Native, never);
    } catch (const InputError& no_native_engine) {
        ASSERT_THAT(no_native_engine.what(), testing::HasSubstr("native engine"));
        GTEST_SKIP();
    }
    // Compared as truth values, because GoogleTest would take minutes to tell two such texts apart line by line.
    EXPECT_TRUE(outcome_in_slices(GetParam(), sim::EngineChoice::Unicorn, never) == whole);
    EXPECT_TRUE(outcome_in_slices(GetParam(), sim::EngineChoice::Native, 300) == whole);
    EXPECT_TRUE(outcome_in_slices(GetParam(), sim::EngineChoice::Native, 100'000) == whole);
}

INSTANTIATE_TEST_SUITE_P(, EverySample, testing::ValuesIn(cortex_m_samples()),
                         [](const auto& test) { return test.param; });

} // namespace
} // namespace everycycle::analyzer
