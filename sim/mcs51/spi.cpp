#include "mcs51/spi.hpp"

#include <utility>

namespace everycycle::sim::mcs51 {

Spi::Spi(Machine& machine, Sfrs& sfrs, const SpiSpec& spec, unsigned clocks_per_cycle)
    : machine_(machine), sfrs_(sfrs), spec_(spec), byte_clocks_(sfrs, spec.byte_clocks),
      done_(sfrs.scheduler(), sfrs.timed([this] { finish(); })) {
    sfrs[spec.data].receiver = [this, clocks_per_cycle](std::uint8_t /*sent*/) {
        if (byte_clocks_) {
            done_.schedule_at(sfrs_.now() + (*byte_clocks_ + clocks_per_cycle - 1) / clocks_per_cycle);
            sfrs_.note_effect();
        }
    };
    sfrs.was_reset.connect([this] { done_.cancel(); });
}

void Spi::finish() {
    if (!std::exchange(assumption_listed_, true)) {
        machine_.assume({.text = "nothing is connected to " + spec_.name + ", so it receives 0xFF"});
    }
    sfrs_.set(sfrs_[spec_.data], 0xFF);
    sfrs_.raise(sfrs_[spec_.flag.sfr], spec_.flag.mask);
}

} // namespace everycycle::sim::mcs51
