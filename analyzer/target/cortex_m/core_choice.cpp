#include "target/cortex_m/core_choice.hpp"

#include "target/catalogue.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// Only the M0+ can move its vector table.
std::string_view armv6m_core(const CodeSurvey& survey) {
    constexpr Address vtor = 0xE000ED08;
    return survey.accesses.contains(vtor) ? "cortex-m0plus" : "cortex-m0";
}

bool needs_m7(const CodeSurvey& survey) {
    constexpr Address invalidate_instruction_cache = 0xE000EF50;
    return survey.lacking.at(sim::CoreModel::CortexM7) < survey.lacking.at(sim::CoreModel::CortexM4) ||
           survey.accesses.contains(invalidate_instruction_cache);
}

std::string_view core_of_architecture(const CortexMImage& image) {
    const auto says = [&](std::string_view part) { return image.program().cpu.find(part) != std::string::npos; };
    if (says("v6")) {
        return armv6m_core(image.survey());
    }
    if (says("v7e")) {
        return needs_m7(image.survey()) ? "cortex-m7" : "cortex-m4";
    }
    if (says("v7")) {
        return "cortex-m3";
    }
    if (says("v8")) {
        return says("base") ? "cortex-m23" : "cortex-m33";
    }
    return {};
}

std::string_view core_of_instructions(const CodeSurvey& survey) {
    using enum sim::CoreModel;
    const auto lacking = [&](sim::CoreModel core) { return survey.lacking.at(core); };
    // A switch table after a call passes for code, so a few strangers prove nothing. Real Thumb-2 has one in ten.
    const std::size_t strangers = survey.instructions / 200;
    if (lacking(CortexM0) <= strangers) {
        return armv6m_core(survey);
    }
    // A short ARMv7-M program may well keep to what the M23 has.
    if (lacking(CortexM23) <= strangers && (lacking(CortexM3) > lacking(CortexM23) || survey.instructions > 1000)) {
        return "cortex-m23";
    }
    if (lacking(CortexM33) < lacking(CortexM7)) {
        return "cortex-m33";
    }
    if (needs_m7(survey)) {
        return "cortex-m7";
    }
    return lacking(CortexM4) < lacking(CortexM3) ? "cortex-m4" : "cortex-m3";
}

} // namespace

TargetChoice choose_core(const CortexMImage& image) {
    const std::string& cpu = image.program().cpu;
    const std::string built_for = fmt::format("the file was built for {}", cpu);
    if (const auto names = target_names(); cpu.starts_with("cortex-m") && std::ranges::count(names, cpu) != 0) {
        return {cpu, built_for};
    }
    if (const std::string_view core = core_of_architecture(image); !core.empty()) {
        return {std::string(core), built_for};
    }
    return {std::string(core_of_instructions(image.survey())), "the least core that has the image's instructions"};
}

} // namespace everycycle::analyzer
