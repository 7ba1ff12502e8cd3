#pragma once

#include "machine/machine.hpp"
#include "mcs51/sfrs.hpp"

namespace everycycle::sim::mcs51 {

/// An SPI master with nothing on its bus: a byte takes its time, and all ones come back.
class Spi {
public:
    Spi(Machine& machine, Sfrs& sfrs, const SpiSpec& spec, unsigned clocks_per_cycle);

private:
    void finish();

    Machine& machine_;
    Sfrs& sfrs_;
    const SpiSpec& spec_;
    Setting byte_clocks_;
    Event done_;
    bool assumption_listed_ = false;
};

} // namespace everycycle::sim::mcs51
