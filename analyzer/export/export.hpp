#pragma once

#include "run.hpp"

#include <span>
#include <string>
#include <string_view>

namespace everycycle::analyzer {

// Each gives the bytes of a file, or throws InputError if the run lacks what the format needs.
std::string to_gmon(const Run& run);
std::string to_callgrind(const Run& run);
std::string to_perfetto(const Run& run);
std::string to_folded_stacks(const Run& run);
std::string to_lcov(const Run& run);
std::string to_html(const Run& run);

struct ExportFormat {
    std::string_view name;
    std::string (*write)(const Run& run);
};
std::span<const ExportFormat> export_formats();

} // namespace everycycle::analyzer
