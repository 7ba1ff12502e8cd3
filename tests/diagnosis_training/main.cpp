#include "diagnosis/diagnosis.hpp"
#include "families.hpp"
#include "session.hpp"

#include <fmt/format.h>
#include <fmt/os.h>

#include <algorithm>
#include <cstdlib>

namespace everycycle::training {
namespace {

using analyzer::Bottleneck;
using analyzer::NaiveBayes;

struct Platform {
    const char* target;
    const char* flags;
    /// Wait states that hold little back, and wait states that hold much back.
    std::uint8_t fast_flash;
    std::uint8_t slow_flash;
};

constexpr std::array platforms{
    Platform{"cortex-m0plus", "-mcpu=cortex-m0plus", 0, 3},
    Platform{"stm32f051", "-mcpu=cortex-m0", 1, 4},
    Platform{"stm32f103", "-mcpu=cortex-m3", 1, 5},
    Platform{"cortex-m4", "-mcpu=cortex-m4 -mfloat-abi=hard", 0, 2},
    Platform{"cortex-m33", "-mcpu=cortex-m33 -mfloat-abi=hard", 0, 2},
    Platform{"cortex-m7", "-mcpu=cortex-m7 -mfloat-abi=hard -mfpu=fpv5-sp-d16", 0, 2},
};
constexpr std::array optimisations{"-O1", "-O2", "-Os"};

struct Sample {
    const Family* family;
    analyzer::Evidence evidence;
};

void compile(const std::filesystem::path& elf, const Platform& platform, const char* optimisation, unsigned seed) {
    const std::string source = elf.string() + ".c";
    fmt::output_file(source).print("{}", generate_program(seed));
    const std::string command =
        fmt::format("arm-none-eabi-gcc -mthumb {} {} -ffreestanding -nostdlib '{}' -lgcc -o '{}' -e reset "
                    "-Wl,--section-start=.vectors=0x08000000,-Ttext=0x08000040,-Tbss=0x20000000",
                    platform.flags, optimisation, source, elf.string());
    if (std::system(command.c_str()) != 0) {
        throw std::runtime_error("a generated program does not build");
    }
}

void collect(std::vector<Sample>& samples, const std::filesystem::path& elf, const Platform& platform,
             bool slow_flash) {
    analyzer::Session session({.firmware = {elf},
                               .target = platform.target,
                               .flash_wait = slow_flash ? platform.slow_flash : platform.fast_flash,
                               .limit = Cycles{100'000'000}});
    const auto& functions = session.program()->functions;
    if (const Stop stop = session.go(std::ranges::find(functions, "done", &analyzer::Function::name)->entry);
        stop.reason != StopReason::Until) {
        throw std::runtime_error("a generated program did not finish: " + stop.message);
    }
    for (const analyzer::Evidence& evidence : gather_evidence(session.snapshot(), 0)) {
        const std::string& name = functions[evidence.function].name;
        const auto family = std::ranges::find(families(), name.substr(0, name.rfind('_')), &Family::name);
        if (family != families().end() && (family->bottleneck == Bottleneck::FlashWaits) == slow_flash) {
            samples.push_back({&*family, evidence});
        }
    }
}

NaiveBayes fit_without(const std::vector<Sample>& samples, const Family* left_out) {
    std::vector<analyzer::LabelledFeatures> labelled;
    for (const auto& [family, evidence] : samples) {
        if (family != left_out) {
            labelled.push_back({family->bottleneck, evidence.features()});
        }
    }
    return NaiveBayes::fit(labelled);
}

struct Score {
    double samples = 0;
    double right = 0;
    double right_by_largest_share = 0;
    double spoken = 0;
    double right_when_spoken = 0;

    void add(const NaiveBayes& model, const Sample& sample) {
        const auto& cycles = sample.evidence.cycles;
        const Bottleneck truth = sample.family->bottleneck;
        const auto diagnosis = diagnose(model, sample.evidence);
        samples += 1;
        right += model.classify(sample.evidence.features()).bottleneck == truth ? 1 : 0;
        right_by_largest_share +=
            static_cast<Bottleneck>(std::ranges::max_element(cycles) - cycles.begin()) == truth ? 1 : 0;
        spoken += diagnosis ? 1 : 0;
        right_when_spoken += diagnosis && diagnosis->bottleneck == truth ? 1 : 0;
    }

    void print(std::string_view name) const {
        fmt::print("{:<14}{:>9.0f}{:>12.1f}%{:>14.1f}%{:>7.1f}%{:>16.1f}%\n", name, samples, 100 * right / samples,
                   100 * right_by_largest_share / samples, 100 * spoken / samples,
                   100 * right_when_spoken / std::max(spoken, 1.0));
    }
};

/// Each family is judged by a model that has seen none of it.
void evaluate(const std::vector<Sample>& samples) {
    fmt::print("left out      functions  naive Bayes  largest share  spoken  right if spoken\n");
    Score all;
    for (const Family& family : families()) {
        const NaiveBayes model = fit_without(samples, &family);
        Score score;
        for (const Sample& sample : samples) {
            if (sample.family == &family) {
                score.add(model, sample);
                all.add(model, sample);
            }
        }
        score.print(family.name);
    }
    all.print("all");
}

void write_model(const std::string& header, const NaiveBayes& model) {
    auto file = fmt::output_file(header);
    file.print("#pragma once\n\n#include \"diagnosis/naive_bayes.hpp\"\n\nnamespace everycycle::analyzer {{\n\n"
               "// Written by everycycle-train: the means and deviations of `Evidence::features` in each class.\n"
               "// clang-format off\ninline constexpr NaiveBayes trained_model{{{{{{\n");
    for (std::size_t label = 0; label < model.classes.size(); ++label) {
        file.print("    // {}\n    {{{{{:.4f}}},\n     {{{:.4f}}}}},\n", analyzer::bottleneck_names[label],
                   fmt::join(model.classes[label].means, ", "), fmt::join(model.classes[label].deviations, ", "));
    }
    file.print("}}}}}};\n// clang-format on\n\n}} // namespace everycycle::analyzer\n");
}

void train(const std::filesystem::path& folder, const std::string& header) {
    std::filesystem::create_directories(folder);
    std::vector<Sample> samples;
    unsigned seed = 0;
    for (const Platform& platform : platforms) {
        for (const char* optimisation : optimisations) {
            const std::filesystem::path elf = folder / fmt::format("{}{}.elf", platform.target, optimisation);
            compile(elf, platform, optimisation, ++seed);
            collect(samples, elf, platform, false);
            collect(samples, elf, platform, true);
        }
    }
    evaluate(samples);
    write_model(header, fit_without(samples, nullptr));
}

} // namespace
} // namespace everycycle::training

int main(int argc, char** argv) try {
    if (argc != 3) {
        fmt::print(stderr, "usage: everycycle-train FOLDER_FOR_PROGRAMS MODEL.hpp\n");
        return 2;
    }
    everycycle::training::train(argv[1], argv[2]);
    return 0;
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 1;
}
