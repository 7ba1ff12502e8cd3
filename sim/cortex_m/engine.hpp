#pragma once

#include "machine/bus.hpp"

namespace everycycle::sim::cortex_m {

/// Executes ordinary instructions on plain memory, and hands everything else to the `Cpu`.
class Engine : public Bus::WriteObserver {
public:
    /// Executes at least one instruction or raises a fault, and goes on to the first boundary outside an IT block
    /// at which the scheduler's deadline has passed. `Ledger::retire` pulls the deadline in on reaching a breakpoint.
    /// The caller has checked `Registers::thumb`.
    virtual void run() = 0;
    /// Timing, partition, breakpoints or traps have changed: drops what was derived from them. It may be called
    /// from within `run`, by way of the `Cpu`.
    virtual void invalidate() = 0;
    /// Adds to the `Ledger` whatever it has counted by itself.
    virtual void settle_counts() = 0;
};

} // namespace everycycle::sim::cortex_m
