#include "views/instruction_bounds.hpp"

#include "program/architecture.hpp"
#include "program/mcs51/flow.hpp"
#include "views/listing.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// The instructions that show by reading on from `start`. Of data, and of where they lead, it has only the first byte.
std::vector<AddressRange> instructions_from(const Program& program, sim::CoreModel core, Address start,
                                            AddressRange extent) {
    // An 8051 has tables in its code that only its flow tells from instructions.
    if (traits_of(program.architecture).has_spaces) {
        return mcs51::follow_flow(program, start, extent).instructions;
    }
    const AddressRange rest{start, extent.last};
    std::vector<AddressRange> instructions;
    for (const ListedInstruction& each : list_code(program, core, {&rest, 1})) {
        const sim::DisassembledInstruction& code = each.code;
        instructions.push_back({code.address, code.address + (code.data ? 0 : code.length - 1)});
        if (code.target) {
            instructions.push_back({*code.target, *code.target});
        }
    }
    return instructions;
}

} // namespace

std::optional<AddressRange> instruction_around(const Program& program, const Lookup& lookup, sim::CoreModel core,
                                               Address address) {
    const Function* function = lookup.function_at(address);
    if (function == nullptr) {
        return std::nullopt;
    }
    const AddressRange extent =
        *std::ranges::find_if(function->extents, [&](AddressRange each) { return each.contains(address); });
    std::vector starts{extent.contains(function->entry) ? function->entry : extent.first};
    // Reading from the function's start may have fallen out of step in a table, so the line's start has a say too.
    const auto row =
        std::ranges::partition_point(program.lines, [&](const LineRow& each) { return each.range.last < address; });
    if (row != program.lines.end() && row->range.contains(address) && extent.contains(row->range.first)) {
        starts.push_back(row->range.first);
    }
    if (std::ranges::count(starts, address) != 0) {
        return std::nullopt;
    }
    std::optional<AddressRange> around;
    for (const Address start : starts) {
        for (const AddressRange instruction : instructions_from(program, core, start, extent)) {
            if (instruction.first == address) {
                return std::nullopt;
            }
            around = instruction.contains(address) ? instruction : around;
        }
    }
    return around;
}

} // namespace everycycle::analyzer
