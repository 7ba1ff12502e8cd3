#pragma once

#include "machine/machine.hpp"

namespace everycycle::analyzer {

/// What an edge has done to the core's interrupts, and so what it says about the edges before it.
enum class Raising : std::uint8_t {
    None,
    /// It has made one pending. The chip has not kept those since the last such edge.
    Raised,
    /// Nor has it kept that one: its interrupt ceased to be pending without being taken.
    RaisedAgain,
};

/// Watches the edges of one pin. Once it has seen which interrupt they raise, it looks at no other.
class InterruptWatch {
public:
    explicit InterruptWatch(sim::Machine& machine);

    Raising observe(const std::function<void()>& edge);

private:
    sim::Machine& machine_;
    std::vector<unsigned> numbers_;
    std::vector<unsigned> quiet_;
    /// How often the interrupt had been taken when it was last raised.
    std::optional<std::uint64_t> entries_;
};

} // namespace everycycle::analyzer
