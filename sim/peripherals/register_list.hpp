#pragma once

#include "peripherals/block.hpp"

#include <bit>

namespace everycycle::sim {

/// The bits of a mask, lowest first.
template <typename Visitor> void for_each_bit(std::uint32_t mask, Visitor visit) {
    for (; mask != 0; mask &= mask - 1) {
        visit(static_cast<unsigned>(std::countr_zero(mask)));
    }
}

/// Builds a block's list of registers.
class RegisterList {
public:
    RegisterList(std::initializer_list<Register> registers) : registers_(registers) {}

    /// `count` registers like `first`, with their number in place of the "{}" in its name.
    RegisterList array(unsigned count, const Register& first, Address stride = 4) && {
        for (unsigned index = 0; index < count; ++index) {
            Register& added = registers_.emplace_back(first);
            added.offset += index * stride;
            added.name.replace(added.name.find("{}"), 2, std::to_string(index));
        }
        return std::move(*this);
    }
    std::vector<Register> take() { return std::move(registers_); }

private:
    std::vector<Register> registers_;
};

} // namespace everycycle::sim
