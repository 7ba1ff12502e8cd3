#include "views/inlined.hpp"

#include "views/measure.hpp"

namespace everycycle::analyzer {
namespace {

void move_self(const InstructionCost& cost, Row& holder, Row& inlined) {
    const Cycles cycles = std::min(cost.cycles.total(), holder.self.total);
    const Seconds time = cycle_time(holder.self.total, holder.self.time) * static_cast<double>(cycles);
    holder.self = {.total = holder.self.total - cycles, .time = holder.self.time - time};
    inlined.self = {.total = inlined.self.total + cycles, .time = inlined.self.time + time};
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
        holder.causes.parts[cause] -= cost.cycles.parts[cause];
    }
    inlined.causes.add(cost.cycles);
}

} // namespace

std::vector<Row> functions_with_inlined(const Program& program, const Profile& profile) {
    std::vector<Row> rows;
    rows.reserve(profile.functions.size() + program.inlined_functions.size());
    rows.assign(profile.functions.begin(), profile.functions.end());
    for (const InlinedFunction& function : program.inlined_functions) {
        rows.push_back({.name = function.name + " (inlined)"});
    }
    for (std::size_t holder = 0; holder < program.functions.size(); ++holder) {
        for (const AddressRange extent : program.functions[holder].extents) {
            auto code = std::ranges::lower_bound(program.inlined, extent.first, {},
                                                 [](const InlinedCode& each) { return each.range.last; });
            for (; code != program.inlined.end() && code->range.overlaps(extent); ++code) {
                const AddressRange shared{std::max(code->range.first, extent.first),
                                          std::min(code->range.last, extent.last)};
                Row& row = rows[profile.functions.size() + code->function];
                // The row points at the first copy that ran.
                if (row.self.total == 0) {
                    row.addresses = shared;
                    row.module = rows[holder].module;
                }
                for (const InstructionCost& cost : costs_within(profile, shared)) {
                    move_self(cost, rows[holder], row);
                }
            }
        }
    }
    return rows;
}

} // namespace everycycle::analyzer
