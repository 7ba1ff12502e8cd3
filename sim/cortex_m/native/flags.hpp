#pragma once

#include "cortex_m/native/runtime.hpp"

namespace everycycle::sim::cortex_m::native {

/// Emits the code that turns flag recipes into flags. It never relies on the host's flags from earlier, and uses no
/// scratch register but edx.
class Flags {
public:
    Flags(Runtime& runtime, x86::Assembler& assembler, const RegisterMap& registers, FlagState& state)
        : runtime_(runtime), a_(assembler), registers_(registers), state_(state) {}

    /// Gives the host condition under which `condition` holds.
    x86::CondCode test(Condition condition);
    /// Puts the guest's carry, or its opposite, into the host's.
    void load_carry(bool inverted);
    /// Writes these flags to `Registers`.
    void store(FlagSet flags);

    /// Starts an instruction, after which `live` are needed.
    void begin_step(FlagSet live);
    /// A flag that is not needed keeps no recipe.
    void define(FlagSet flags, const FlagRecipe& recipe);
    [[nodiscard]] bool live(Flag flag) const { return (live_ & flag_bit(flag)) != 0; }
    /// Keeps a value for a recipe.
    FlagOperand keep(const asmjit::Operand& value);
    /// Saves what recipes still need of a register that is about to change. Leaves the host's flags alone.
    void before_write(Reg reg);

private:
    [[nodiscard]] asmjit::Operand operand(FlagOperand operand) const;
    void combine(asmjit::InstId instruction, FlagOperand left, FlagOperand right);
    void evaluate(const FlagRecipe& recipe, FlagSet wanted);
    x86::CondCode test_positive(Condition condition);
    x86::CondCode test_stored(Condition condition);

    Runtime& runtime_;
    x86::Assembler& a_;
    const RegisterMap& registers_;
    FlagState& state_;
    /// An exit in the middle of an instruction goes back to this, so its slots must stay.
    FlagState at_start_;
    FlagSet live_ = all_flags;
    unsigned next_slot_ = 0;
};

} // namespace everycycle::sim::cortex_m::native
