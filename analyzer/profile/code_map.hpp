#pragma once

#include "machine/trace.hpp"
#include "program/program.hpp"

#include <vector>

namespace everycycle::analyzer {

/// Index into `Profile::functions`.
using FunctionId = std::uint32_t;
/// Stays with a range while others come and go.
using RangeId = std::uint32_t;
inline constexpr RangeId no_range = 0;

/// Says which function, module and range an address belongs to. The program must outlive it.
class CodeMap {
public:
    struct Span {
        AddressRange addresses;
        std::uint32_t owner = 0;
    };

    explicit CodeMap(const Program& program);

    /// They do not overlap, and each owner is a `RangeId`.
    void set_ranges(std::vector<Span> ranges);
    /// Has an edge wherever the function or the range changes.
    [[nodiscard]] sim::Partition partition() const;

    [[nodiscard]] FunctionId unspecified() const { return static_cast<FunctionId>(program_.functions.size()); }
    [[nodiscard]] FunctionId function_at(Address address) const;
    [[nodiscard]] bool is_entry(FunctionId function, Address address) const;
    // Library code that changes stacks in ways that no trace shows.
    [[nodiscard]] bool borrows_stack(FunctionId function) const;
    [[nodiscard]] bool moves_stacks(FunctionId function) const;
    /// Index into `Profile::modules`.
    [[nodiscard]] std::uint32_t module_of(FunctionId function) const;
    [[nodiscard]] RangeId range_at(Address address) const;

private:
    const Program& program_;
    std::vector<Span> functions_;
    std::vector<Span> ranges_;
};

} // namespace everycycle::analyzer
