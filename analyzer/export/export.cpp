#include "export/export.hpp"

#include <array>

namespace everycycle::analyzer {

std::span<const ExportFormat> export_formats() {
    static constexpr auto formats = std::to_array<ExportFormat>({
        {"gprof", to_gmon},
        {"callgrind", to_callgrind},
        {"perfetto", to_perfetto},
        {"folded", to_folded_stacks},
        {"lcov", to_lcov},
        {"html", to_html},
    });
    return formats;
}

} // namespace everycycle::analyzer
