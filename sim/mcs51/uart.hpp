#pragma once

#include "machine/machine.hpp"
#include "mcs51/sfrs.hpp"

namespace everycycle::sim::mcs51 {

/// A serial port. Its bit clock runs freely, so a frame starts at the first bit boundary after the write.
class Uart {
public:
    Uart(Machine& machine, Terminals& terminals, Sfrs& sfrs, const UartSpec& spec, unsigned clocks_per_cycle);

    /// Whether a loop that tests this bit of an SFR, or all of it if `bit_mask` is 0, waits for a byte from outside.
    [[nodiscard]] bool awaits_input(const Register& sfr, std::uint8_t bit_mask) const;

private:
    /// For a baud rate generator that is not modelled.
    static constexpr unsigned assumed_baud = 9600;

    [[nodiscard]] std::uint64_t clock() const { return sfrs_.now() * clocks_per_cycle_; }
    [[nodiscard]] Cycles cycle_of(std::uint64_t clock) const;
    /// The length of a bit in clocks.
    [[nodiscard]] std::uint64_t period() const;
    void finish_frame(std::uint8_t flags);
    void retime();

    void transmit(std::uint8_t byte);
    [[nodiscard]] bool is_listening() const;
    void listen();
    void receive();

    Machine& machine_;
    Sfrs& sfrs_;
    const UartSpec& spec_;
    unsigned clocks_per_cycle_;
    SerialLine& console_;
    SerialLine& line_;
    Register& control_;
    Register& data_;
    Setting bit_clocks_;
    Setting frame_bits_;
    Event sent_;
    Event arrived_;
    /// The bit clock: its period, which is 0 while it stands, and one of its edges.
    std::uint64_t period_ = 0;
    std::uint64_t edge_ = 0;
    /// Where the byte on its way comes from.
    SerialLine* sender_ = nullptr;
};

} // namespace everycycle::sim::mcs51
