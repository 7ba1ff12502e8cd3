#pragma once

#include "cortex_m/fault.hpp"
#include "machine/machine.hpp"

namespace everycycle::sim::cortex_m {

/// Tells a crash from a fault that the firmware handles. A fault is forgotten when its handler returns. It ends the
/// run if the handler instead gets stuck, locks up, resets the chip or runs for a whole second.
class FaultWatch {
public:
    explicit FaultWatch(Machine& machine);

    void raised(const Fault& fault, unsigned handler);
    void returned_from(unsigned handler) {
        if (handler == handler_) {
            forget();
        }
    }
    void forget();

    /// The first fault whose handler has not returned.
    [[nodiscard]] const std::optional<Stop>& open() const { return open_; }
    /// `open`, once the handler has run for longer than one that mends things and returns would.
    [[nodiscard]] std::optional<Stop> unresolved() const;

    /// Stops the machine with the open fault. False if there is none.
    bool give_up();
    [[nodiscard]] bool gave_up() const { return gave_up_; }

private:
    Machine& machine_;
    Event patience_;
    std::optional<Stop> open_;
    unsigned handler_ = 0;
    Cycles raised_at_ = 0;
    bool gave_up_ = false;
};

} // namespace everycycle::sim::cortex_m
