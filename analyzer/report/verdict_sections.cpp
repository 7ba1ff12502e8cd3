#include "diagnosis/diagnosis.hpp"
#include "report/cells.hpp"
#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace everycycle::analyzer {
namespace {

Cell percent_cell(double share) { return {fmt::format("{:.0f}%", 100 * share), share}; }
Cell points_cell(double points) { return {fmt::format("{:.1f}", points), points}; }

} // namespace

std::vector<Diagnosis> matching_diagnoses(const Run& run, const ReportOptions& options) {
    std::vector<Diagnosis> diagnoses = diagnose(run);
    std::erase_if(diagnoses, [&](const Diagnosis& diagnosis) {
        return !options.matches(run.profile.functions[diagnosis.evidence.function].name);
    });
    return diagnoses;
}

Section diagnosis_section(const Run& run, const ReportOptions& options) {
    std::vector<Diagnosis> diagnoses = matching_diagnoses(run, options);
    Section section{.title = "Diagnosis",
                    .columns = {text_column("Function"),
                                text_column("Bottleneck"),
                                number_column("Likely"),
                                number_column("At stake"),
                                {"Evidence", TableColumn::Kind::Remark}},
                    .note = keep_first(diagnoses, options)};
    std::set<Bottleneck> advised;
    for (const Diagnosis& diagnosis : diagnoses) {
        const bool is_new = advised.insert(diagnosis.bottleneck).second;
        section.rows.push_back(
            {{run.profile.functions[diagnosis.evidence.function].name},
             {std::string(diagnosis.name())},
             percent_cell(diagnosis.probability),
             short_cell(diagnosis.at_stake()),
             {fmt::format("{}.{}{}", diagnosis.finding(), is_new ? " " : "", is_new ? diagnosis.remedy() : "")}});
    }
    return section;
}

Section grade_section(const Grade& grade) {
    if (grade.parts.empty()) {
        return {};
    }
    Section section{.title = fmt::format("Grade: {}, {:.1f} of 100", grade.name(), grade.score),
                    .columns = {text_column("Indicator"),
                                number_column("Used"),
                                number_column("Score"),
                                number_column("Weight"),
                                number_column("Adds"),
                                {"Basis", TableColumn::Kind::Remark}}};
    for (const Grade::Part& part : grade.parts) {
        section.rows.push_back({{std::string(part.name())},
                                percent_cell(part.usage.share),
                                points_cell(part.score),
                                percent_cell(part.weight),
                                points_cell(part.contribution()),
                                {part.usage.basis}});
    }
    if (grade.fails) {
        section.note = "It fails, whatever its score, because the firmware failed or something is over its limit.";
    }
    return section;
}

Section ranking_section(std::span<const GradedRun> ranking) {
    Section section{
        .title = "Ranking",
        .columns = {number_column("Rank"), text_column("Run"), text_column("Grade"), number_column("Score")}};
    std::set<Indicator> measured;
    for (const GradedRun& run : ranking) {
        std::ranges::transform(run.grade.parts, std::inserter(measured, measured.end()), &Grade::Part::indicator);
    }
    for (const Indicator indicator : measured) {
        section.columns.push_back(number_column(std::string(indicator_keys[static_cast<std::size_t>(indicator)]), 1));
    }
    for (const auto& [name, grade] : ranking) {
        const auto better = std::ranges::count_if(
            ranking, [&own = grade](const GradedRun& other) { return other.grade.is_better_than(own); });
        auto& row = section.rows.emplace_back(
            std::vector<Cell>{count_cell(better + 1), {name}, {std::string(grade.name())}, points_cell(grade.score)});
        for (const Indicator indicator : measured) {
            const auto part = std::ranges::find(grade.parts, indicator, &Grade::Part::indicator);
            row.push_back(part == grade.parts.end() ? no_cell() : points_cell(part->contribution()));
        }
        if (grade.parts.size() != measured.size()) {
            section.note =
                "These runs do not all have the same indicators, so their scores are not strictly comparable.";
        }
    }
    return section;
}

} // namespace everycycle::analyzer
