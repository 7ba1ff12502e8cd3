#pragma once

#include "profile/profile.hpp"
#include "report/table.hpp"
#include "report/units.hpp"

// The cells and columns that reports have in common.
namespace everycycle::analyzer {

inline Cell no_cell() { return {"-"}; }

template <typename Number> Cell short_cell(Number number) {
    return {format_short(static_cast<double>(number)), static_cast<double>(number)};
}

inline Cell count_cell(std::uint64_t count) { return {format_count(count), static_cast<double>(count)}; }
inline Cell time_cell(Seconds time) { return {format_time(time), time.count()}; }
inline Cell bytes_cell(std::uint64_t bytes) { return {format_bytes(bytes), static_cast<double>(bytes)}; }

inline Cell bar_cell(std::uint64_t part, std::uint64_t whole) {
    return {"", whole == 0 ? 0 : static_cast<double>(part) / static_cast<double>(whole)};
}

inline Cell share_cell(std::uint64_t part, std::uint64_t whole) {
    return {format_share(part, whole), bar_cell(part, whole).value};
}

inline Cell min_cell(const Figures& figures) { return figures.passes == 0 ? no_cell() : short_cell(figures.min); }
inline Cell avg_cell(const Figures& figures) { return figures.passes == 0 ? no_cell() : short_cell(figures.average()); }
inline Cell max_cell(const Figures& figures) { return figures.passes == 0 ? no_cell() : short_cell(figures.max); }

inline TableColumn text_column(std::string heading, int expendable = 0) {
    return {std::move(heading), TableColumn::Kind::Text, expendable};
}

inline TableColumn number_column(std::string heading, int expendable = 0) {
    return {std::move(heading), TableColumn::Kind::Number, expendable};
}

inline TableColumn bar_column(int expendable = 0) { return {"", TableColumn::Kind::Bar, expendable}; }

} // namespace everycycle::analyzer
