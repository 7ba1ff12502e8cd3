#pragma once

#include "machine/units.hpp"

#include <string>

namespace everycycle::sim::cortex_m {

/// Those up to `LazyStacking` and from `Undefined` to `DivideByZero` have the number of their bit in CFSR.
enum class FaultKind : std::uint8_t {
    ExecuteNever = 0,
    Fetch = 8,
    Data = 9,
    Unstacking = 11,
    Stacking = 12,
    LazyStacking = 13,
    Undefined = 16,
    InvalidState = 17,
    InvalidReturn = 18,
    NoCoprocessor = 19,
    StackLimit = 20,
    Unaligned = 24,
    DivideByZero = 25,
    /// An SVC whose handler cannot pre-empt.
    BlockedSvc = 32,
    VectorTable,
};

struct Fault {
    FaultKind kind = FaultKind::Undefined;
    /// The instruction to blame.
    Address instruction = 0;
    /// The address or value at fault, where the kind has one.
    std::uint32_t operand = 0;

    /// The exception that it raises unless it escalates.
    [[nodiscard]] unsigned handler() const;
    [[nodiscard]] std::string description() const;
};

} // namespace everycycle::sim::cortex_m
