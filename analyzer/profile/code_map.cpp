#include "profile/code_map.hpp"

#include "profile/profile.hpp"
#include "program/text.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

std::uint32_t owner_at(const std::vector<CodeMap::Span>& spans, Address address, std::uint32_t nobody) {
    const auto span =
        std::ranges::lower_bound(spans, address, {}, [](const CodeMap::Span& each) { return each.addresses.last; });
    return span != spans.end() && span->addresses.contains(address) ? span->owner : nobody;
}

} // namespace

CodeMap::CodeMap(const Program& program) : program_(program) {
    for (FunctionId function = 0; function < program.functions.size(); ++function) {
        for (const AddressRange extent : program.functions[function].extents) {
            functions_.push_back({extent, function});
        }
    }
    std::ranges::sort(functions_, {}, &Span::addresses);
}

void CodeMap::set_ranges(std::vector<Span> ranges) {
    ranges_ = std::move(ranges);
    std::ranges::sort(ranges_, {}, &Span::addresses);
}

sim::Partition CodeMap::partition() const {
    std::vector<Address> edges;
    for (const auto* spans : {&functions_, &ranges_}) {
        for (const Span& span : *spans) {
            edges.push_back(span.addresses.first);
            edges.push_back(span.addresses.last + 1);
        }
    }
    return sim::Partition{std::move(edges)};
}

FunctionId CodeMap::function_at(Address address) const { return owner_at(functions_, address, unspecified()); }

bool CodeMap::is_entry(FunctionId function, Address address) const {
    return function < unspecified() && program_.functions[function].entry == address;
}

/// Arm's C library runs this on a scratch stack, which it takes and leaves by plain moves.
bool CodeMap::borrows_stack(FunctionId function) const {
    return function < unspecified() && program_.functions[function].name == "__user_setup_stackheap";
}

/// RTX51 Tiny switches tasks by shifting their stacks with PUSH and POP.
bool CodeMap::moves_stacks(FunctionId function) const {
    const std::string_view name =
        function < unspecified() ? std::string_view{program_.functions[function].name} : unspecified_name;
    return name.starts_with("?RTX_") || equal_ignoring_case(name, "os_switch_task");
}

std::uint32_t CodeMap::module_of(FunctionId function) const {
    return function < unspecified() ? program_.functions[function].module
                                    : static_cast<std::uint32_t>(program_.modules.size());
}

RangeId CodeMap::range_at(Address address) const { return owner_at(ranges_, address, no_range); }

} // namespace everycycle::analyzer
