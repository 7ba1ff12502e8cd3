#include "chips.hpp"
#include "scorecard.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <algorithm>

namespace everycycle::accuracy {

namespace {

struct Options {
    std::filesystem::path folder;
    std::string chip = "stm32f100";
    std::string code = "flash";
    sim::EngineChoice engine = sim::EngineChoice::Best;
    std::size_t stride = 1;
    bool verbose = false;
};

void declare(CLI::App& app, Options& options) {
    const std::map<std::string, sim::EngineChoice> engines{{"native", sim::EngineChoice::Native},
                                                           {"unicorn", sim::EngineChoice::Unicorn}};
    app.option_defaults()->always_capture_default();
    app.add_option("folder", options.folder, "Holds pairs of N.flash and N.dump, at any depth")
        ->required()
        ->check(CLI::ExistingDirectory);
    app.add_option("--chip", options.chip, "The chip that was measured")->check(CLI::IsMember(measured_chips()));
    app.add_option("--code", options.code, "Use the images that run their code from this memory");
    app.add_option("--engine", options.engine, "native or unicorn")
        ->transform(CLI::CheckedTransformer(engines).description(""))
        ->default_str("");
    app.add_option("--stride", options.stride, "Use every Nth file")->check(CLI::PositiveNumber);
    app.add_flag("-v,--verbose", options.verbose, "List each sequence that is off");
}

void print_differences(const std::string& image, const Comparison& comparison, bool verbose) {
    if (comparison.failure) {
        fmt::print("{}: {}\n", image, *comparison.failure);
    }
    const auto wrong = std::ranges::find_if_not(comparison.effects, &Reading::agrees);
    if (wrong != comparison.effects.end()) {
        fmt::print("{}: {}[{}] is {:#010x}, on the chip {:#010x}\n", image, wrong->array, wrong->index,
                   wrong->simulated, wrong->measured);
    }
    for (const Reading& sequence : comparison.sequences) {
        if (verbose && !sequence.agrees()) {
            fmt::print("{}: {}[{}] took {} cycles, on the chip {}\n", image, sequence.array, sequence.index,
                       sequence.simulated, sequence.measured);
        }
    }
    if (const auto& program = comparison.program) {
        fmt::print("{}: {} cycles, on the chip {} ({:+.3f}%)\n", image, program->simulated, program->measured,
                   100 * program->error());
    }
}

bool check(const Options& options) {
    sim::MachineSpec chip = measured_chips().at(options.chip);
    chip.engine = options.engine;
    const std::vector<std::filesystem::path> dumps = find_measurements(options.folder);
    Scorecard scorecard;
    for (std::size_t index = 0; index < dumps.size(); index += options.stride) {
        const Measurement measurement = read_measurement(dumps[index]);
        if (describes(chip, measurement) && measurement.setting("code", "flash") == options.code) {
            const Comparison comparison = compare(chip, measurement);
            print_differences(dumps[index].lexically_relative(options.folder).replace_extension(), comparison,
                              options.verbose);
            scorecard.add(comparison);
        }
    }
    fmt::print("{}", scorecard.summary());
    return scorecard.passes();
}

} // namespace

} // namespace everycycle::accuracy

int main(int argc, char** argv) try {
    CLI::App app("Runs images that were timed on real chips, and compares the simulator's figures with the chips'.");
    everycycle::accuracy::Options options;
    everycycle::accuracy::declare(app, options);
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : 2;
    }
    return everycycle::accuracy::check(options) ? 0 : 1;
} catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return 2;
}
