#pragma once

#include "mcs51/processor.hpp"

#include <set>

namespace everycycle::sim::mcs51 {

/// What a copy of the CPU did on its way from an instruction back to the same one.
struct Pass {
    bool came_back = false;
    /// It ended in a jump to itself.
    bool trapped = false;
    std::size_t steps = 0;
    std::set<Address> visited;
    std::uint8_t lowest_sp = 0xFF;
    /// By direct address.
    std::bitset<256> sfrs_read;
    std::bitset<256> sfrs_written;
    /// The last MOVX that read.
    struct ExternalRead {
        Address instruction = 0;
        std::uint16_t offset = 0;
    };
    std::optional<ExternalRead> external_read;
};

/// Runs a copy of the CPU from its present state, to see what the firmware would do. Time stands still, no interrupt
/// comes, and an SFR is only a byte.
class Rehearsal {
public:
    explicit Rehearsal(Processor& processor);

    /// For the flat address of an SFR or of external RAM.
    void suppose(Address address, std::uint8_t value);
    /// Runs until the first instruction comes round again, or for a bounded number of steps.
    Pass run_pass();
    [[nodiscard]] const Cpu::Cells& cells() const { return cpu_->cells; }

private:
    void step(Pass& pass);

    Processor& processor_;
    std::unique_ptr<Cpu> cpu_;
    /// The SFRs whose cells hold their values.
    std::bitset<256> staged_;
};

} // namespace everycycle::sim::mcs51
