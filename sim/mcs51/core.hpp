#pragma once

#include "machine/machine.hpp"
#include "mcs51/spec.hpp"
#include "peripherals/terminals.hpp"

#include <memory>

namespace everycycle::sim::mcs51 {

/// An 8051 with its memories and peripherals, none of which is on the bus. Its code is loaded with `poke`.
class Core : public sim::Core {
public:
    /// Empty, or the input that the firmware last waited for: "a byte on UART", "a pin of P3".
    [[nodiscard]] virtual std::string awaited_input() const = 0;
};

std::unique_ptr<Core> make_core(Machine& machine, Terminals& terminals, Spec spec);

} // namespace everycycle::sim::mcs51
