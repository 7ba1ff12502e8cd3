#pragma once

#include "mcs51/counter.hpp"
#include "mcs51/interrupts.hpp"
#include "mcs51/pins.hpp"
#include "mcs51/spi.hpp"
#include "mcs51/uart.hpp"

#include <list>

namespace everycycle::sim::mcs51 {

/// All of a derivative that lies behind its SFRs.
struct Chip {
    Chip(Machine& machine, Terminals& terminals, const Spec& spec);

    Sfrs sfrs;
    Interrupts interrupts;
    Setting clock;
    Setting resets;
    std::list<Counter> counters;
    std::list<EdgeDetector> edges;
    std::list<Wire> wires;
    std::list<Uart> uarts;
    std::list<Spi> spis;
};

} // namespace everycycle::sim::mcs51
