#include "cortex_m/fault.hpp"

#include "cortex_m/system/nvic.hpp"

#include <fmt/format.h>

namespace everycycle::sim::cortex_m {

namespace {

const char* wording_of(FaultKind kind) {
    switch (kind) {
    case FaultKind::ExecuteNever:
    case FaultKind::Fetch: return "no code to execute at {:#010x}";
    case FaultKind::Data: return "bus error on access to {:#010x}";
    case FaultKind::Unstacking: return "no exception frame to return to at {:#010x}";
    case FaultKind::Stacking:
    case FaultKind::LazyStacking: return "stack overflow: no RAM for an exception frame at {:#010x}";
    case FaultKind::Undefined: return "undefined instruction {:#06x}";
    case FaultKind::InvalidState: return "branch to {:#010x}, which lacks the Thumb bit";
    case FaultKind::InvalidReturn: return "invalid exception return {:#010x}";
    case FaultKind::NoCoprocessor: return "instruction {:#010x} needs an FPU or coprocessor that is absent or off";
    case FaultKind::StackLimit: return "stack overflow past the limit {:#010x}";
    case FaultKind::Unaligned: return "unaligned access to {:#010x}";
    case FaultKind::DivideByZero: return "division by zero";
    case FaultKind::BlockedSvc: return "SVC at a priority that its handler cannot pre-empt";
    case FaultKind::VectorTable: return "no vector to read at {:#010x}";
    }
    return "";
}

} // namespace

unsigned Fault::handler() const {
    if (kind < FaultKind::Fetch) {
        return exception::mem_manage;
    }
    if (kind < FaultKind::Undefined) {
        return exception::bus_fault;
    }
    return kind < FaultKind::BlockedSvc ? exception::usage_fault : exception::hard_fault;
}

std::string Fault::description() const { return fmt::format(fmt::runtime(wording_of(kind)), operand); }

} // namespace everycycle::sim::cortex_m
