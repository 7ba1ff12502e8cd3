#include "export/export.hpp"
#include "export/html_assets.hpp"
#include "report/report.hpp"
#include "report/text.hpp"
#include "report/units.hpp"
#include "views/flame.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <limits>
#include <numeric>

namespace everycycle::analyzer {
namespace {

constexpr unsigned flame_columns = 5000;
constexpr unsigned flame_row_pixels = 20;

std::string_view html_class(const TableColumn& column) {
    return column.kind == TableColumn::Kind::Number ? ""
           : column.kind == TableColumn::Kind::Bar  ? " class=bar"
                                                    : " class=text";
}

void append_html_table(std::string& out, const Section& section) {
    const auto to = std::back_inserter(out);
    out += "<div class=scroll><table><thead><tr>";
    for (const TableColumn& column : section.columns) {
        fmt::format_to(to, "<th tabindex=0{}>{}", html_class(column), markup_text(column.heading));
    }
    out += "<tbody>\n";
    for (const auto& row : section.rows) {
        out += "<tr>";
        for (std::size_t index = 0; index < row.size(); ++index) {
            const Cell& cell = row[index];
            out.append("<td").append(html_class(section.columns[index]));
            if (cell.value) {
                fmt::format_to(to, " data-value={}", *cell.value);
            }
            if (section.columns[index].kind == TableColumn::Kind::Bar) {
                fmt::format_to(to, "><div style=width:{:.1f}%></div>", 100 * cell.value.value_or(0));
            } else {
                out.append(">").append(markup_text(cell.text));
            }
        }
        out += '\n';
    }
    out += "</table></div>\n";
}

void append_html_section(std::string& out, const Section& section, std::string_view heading) {
    if (section.facts.empty() && section.rows.empty()) {
        return;
    }
    out += fmt::format("<{0}>{1}</{0}>\n<dl>", heading, markup_text(section.title));
    for (const auto& fact : section.facts) {
        out += fmt::format("<dt>{}<dd>{}", markup_text(fact.label), markup_text(fact.text));
    }
    out += "</dl>\n";
    if (!section.rows.empty()) {
        append_html_table(out, section);
    }
}

/// Warm, and the same for a name in every report.
unsigned hue_of(std::string_view name) {
    return 10 + std::accumulate(name.begin(), name.end(), 0U, [](unsigned sum, unsigned char byte) {
                    return sum * 31 + byte;
                }) % 45;
}

void append_flame_graph(std::string& out, const Profile& profile) {
    const Flame flame = lay_out_flame(CallGraph(profile), {}, flame_columns);
    std::string frames;
    std::uint32_t rows = 1;
    const auto add_frame = [&](const std::string& name, Cycles start, Cycles width, std::uint32_t row, bool code) {
        const auto percent = [&](Cycles cycles) { return 100.0 * cycles / std::max<Cycles>(flame.width, 1); };
        frames += fmt::format("<div data-start={} data-width={} title=\"{}: {} cycles, {}\" "
                              "style=\"left:{:.3f}%;width:{:.3f}%;top:{}px;background:hsl({} {}% 72%)\">{}</div>\n",
                              start, width, markup_text(name), format_count(width), format_share(width, profile.cycles),
                              percent(start), percent(width), row * flame_row_pixels, code ? hue_of(name) : 210,
                              code ? 85 : 35, markup_text(name));
        rows = std::max(rows, row + 1);
    };
    add_frame("all but sleep", 0, flame.width, 0, false);
    for (const FlameFrame& frame : flame.frames) {
        add_frame(node_name(profile, frame.node), frame.start, frame.node.inclusive, frame.depth + 1,
                  !frame.node.context);
    }
    out += fmt::format("<h2>Flame graph</h2>\n<p>Callees hang below their callers. A click zooms.</p>\n"
                       "<div id=flame style=height:{}px>\n{}</div>\n",
                       rows * flame_row_pixels, frames);
}

} // namespace

std::string to_html(const Run& run) {
    ReportOptions options{.parts = default_parts(run.profile), .rows = std::numeric_limits<std::size_t>::max()};
    options.parts.insert(options.parts.begin() + 1, {Part::Diagnosis, Part::Grade, Part::Modules, Part::Causes});
    const Document document = describe_run(run, options);

    // The policy lets the page load nothing, wherever it is published.
    std::string out = fmt::format(
        "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n<meta name=viewport content=\"width=device-width\">\n"
        "<meta http-equiv=Content-Security-Policy content=\"default-src 'none'; style-src 'unsafe-inline'; "
        "script-src 'unsafe-inline'\">\n<title>{}</title>\n<style>{}</style>\n",
        markup_text(document.front().title), html_style);
    append_html_section(out, document.front(), "h1");
    append_flame_graph(out, run.profile);
    for (const Section& section : std::span(document).subspan(1)) {
        append_html_section(out, section, "h2");
    }
    return out + fmt::format("<script>{}</script>\n</html>\n", html_script);
}

} // namespace everycycle::analyzer
