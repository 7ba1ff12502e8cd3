#pragma once

#include "program/lookup.hpp"
#include "run.hpp"

#include <algorithm>

namespace everycycle::analyzer {

/// A loop that only an interrupt or the hardware can end, such as `while (HAL_GetTick() - start < n)`: nothing that it
/// computes changes what it tests. It takes as long as it must, however fast the code is. A counted delay is no such
/// loop.
struct WaitingLoop {
    Address head = 0;
    /// With those of the functions that it calls.
    Cycles cycles = 0;
};

/// In address order.
std::vector<WaitingLoop> find_waiting_loops(const Run& run);

/// How much of each figure is waiting.
class Waiting {
public:
    /// The run must outlive it.
    explicit Waiting(const Run& run);

    /// The run's cycles without sleep, a kernel's idle task and waiting loops.
    [[nodiscard]] Cycles busy() const { return busy_; }
    /// Each gives the share, from 0 to 1, of the inclusive cycles.
    [[nodiscard]] double in_function(std::size_t index) const { return functions_[index].share(); }
    [[nodiscard]] double in_interrupt(std::size_t index) const { return interrupts_[index].share(); }
    [[nodiscard]] double in_range(const Row& range) const;

private:
    struct Part {
        double waiting = 0;
        double whole = 0;

        [[nodiscard]] double share() const { return whole == 0 ? 0 : std::min(waiting / whole, 1.0); }
    };

    const Run& run_;
    Lookup lookup_;
    std::vector<WaitingLoop> loops_;
    std::vector<Part> functions_;
    std::vector<Part> interrupts_;
    Cycles busy_ = 0;
};

} // namespace everycycle::analyzer
