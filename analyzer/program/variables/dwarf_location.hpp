#pragma once

#include "program/elf/die.hpp"
#include "program/variables/object.hpp"

namespace everycycle::analyzer::variables {

using Place = decltype(Object::place);

/// The expression that an attribute gives for one address. It is empty where there is none.
struct DwarfExpression {
    DwarfExpression() = default;
    /// `at_entry` of its function, it is the value as passed: GCC gives that for no bytes of code, if the first
    /// statement changes it without an instruction.
    DwarfExpression(Dwarf_Die& die, unsigned name, Address pc, bool at_entry = false);

    Dwarf_Attribute attribute{};
    std::span<const Dwarf_Op> operations;
};

/// What the expressions of a function's variables rest on, at one address.
struct FrameRules {
    DwarfExpression frame_base;
    /// The stack pointer as it was before the call.
    std::vector<Dwarf_Op> call_frame;
};

/// The address, if the expression is nothing but one.
std::optional<Address> fixed_address(const DwarfExpression& expression);
/// Where a variable of `size` bytes lies.
Place evaluate_location(const DwarfExpression& expression, std::uint32_t size, const FrameRules& rules,
                        const RestingTarget& frame);
/// For a variable with DW_AT_const_value. Without one it is optimised out.
Place constant_place(Dwarf_Die& variable);
/// Appends the homes of `size` bytes that fill Arm's registers from the one with that DWARF number.
void add_register_homes(std::vector<ByteHome>& homes, unsigned number, std::uint32_t size);

} // namespace everycycle::analyzer::variables
