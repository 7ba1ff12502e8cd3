#include "mcs51/chip.hpp"

namespace everycycle::sim::mcs51 {

Chip::Chip(Machine& machine, Terminals& terminals, const Spec& spec)
    : sfrs(spec, machine.scheduler(), machine.spec().unmodelled.reset_values), interrupts(sfrs, spec),
      clock(sfrs, spec.clock, [&] { machine.clock().set_rate({*clock / spec.clocks_per_cycle}); }),
      resets(sfrs, spec.resets, [&] {
          if (resets) {
              machine.request_reset();
          }
      }) {
    for (const CounterSpec& counter : spec.counters) {
        counters.emplace_back(sfrs, counter, spec.clocks_per_cycle);
    }
    for (const UartSpec& uart : spec.uarts) {
        uarts.emplace_back(machine, terminals, sfrs, uart, spec.clocks_per_cycle);
    }
    for (const SpiSpec& spi : spec.spis) {
        spis.emplace_back(machine, sfrs, spi, spec.clocks_per_cycle);
    }
    for (const EdgeSpec& edge : spec.edges) {
        edges.emplace_back(sfrs, edge);
    }
    // These two change SFRs during a reset, so they come after all that listens.
    for (const WireSpec& wire : spec.wires) {
        wires.emplace_back(sfrs, wire);
    }
    for (const SfrSpec& sfr : spec.sfrs) {
        if (sfr.is_port) {
            connect_port(sfrs, sfrs[sfr.sfr], terminals.ports[sfr.name]);
        }
    }
}

} // namespace everycycle::sim::mcs51
