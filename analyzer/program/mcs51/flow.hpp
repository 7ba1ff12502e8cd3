#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer::mcs51 {

/// What control can reach from one address without leaving a span.
struct Reach {
    /// The last byte of the highest instruction; below the start if there is none.
    Address last = 0;
    /// In no order.
    std::vector<AddressRange> instructions;
    std::vector<Address> calls;
    /// The targets of jumps that leave the span.
    std::vector<Address> exits;
    /// There is a jump whose targets are not known.
    bool incomplete = false;
    bool returns = false;
    /// The places where the image holds no instruction.
    std::size_t dead_ends = 0;
};
enum class Calls : std::uint8_t { Listed, Followed };
Reach follow_flow(const Program& program, Address start, AddressRange span, Calls calls = Calls::Listed);

/// Where the unconditional jump at an address goes.
std::optional<Address> jump_target(const Program& program, Address address);
/// The addresses of reset and the interrupts, where they hold a jump: reset first.
std::vector<Address> vector_jumps(const Program& program);

/// Whether whole instructions lead from one address exactly to a later one.
bool on_instruction_boundary(const Program& program, Address from, Address to);

} // namespace everycycle::analyzer::mcs51
