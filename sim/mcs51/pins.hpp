#pragma once

#include "mcs51/sfrs.hpp"

namespace everycycle::sim::mcs51 {

/// Makes an SFR the latch of a quasi-bidirectional port: a 0 pulls its pin down, and a 1 leaves it to the outside.
void connect_port(Sfrs& sfrs, Register& sfr, PinPort& pins);

class EdgeDetector {
public:
    EdgeDetector(Sfrs& sfrs, const EdgeSpec& spec);

private:
    void input_changed();

    Sfrs& sfrs_;
    const EdgeSpec& spec_;
    Setting enabled_;
    Setting input_;
};

class Wire {
public:
    Wire(Sfrs& sfrs, const WireSpec& spec);

private:
    void drive();

    Sfrs& sfrs_;
    Register& sfr_;
    std::uint8_t mask_;
    Setting value_;
};

} // namespace everycycle::sim::mcs51
