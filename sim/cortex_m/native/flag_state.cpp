#include "cortex_m/native/flag_state.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {
constexpr FlagSet nz_flags = flag_bit(Flag::Nz);
constexpr FlagSet c_flag = flag_bit(Flag::C);
constexpr FlagSet v_flag = flag_bit(Flag::V);
} // namespace

FlagSet flags_read(Condition condition) {
    constexpr std::array<FlagSet, 8> by_pair{
        nz_flags, c_flag, nz_flags, v_flag, nz_flags | c_flag, nz_flags | v_flag, nz_flags | v_flag, 0};
    return by_pair[static_cast<unsigned>(condition) / 2];
}

FlagSet flags_read(const Instruction& i) {
    if (i.op == Op::Vsel) {
        return flags_read(static_cast<Condition>(i.imm));
    }
    // A shift by a register that holds 0 passes the old carry on.
    const bool carry_in =
        i.op == Op::Adc || i.op == Op::Sbc || i.shift == Shift::Rrx || (i.op == Op::ShiftByRegister && i.sets_flags);
    return carry_in ? c_flag : 0;
}

FlagSet flags_written(const Instruction& i) {
    if (!i.sets_flags) {
        return 0;
    }
    if ((i.op >= Op::Add && i.op <= Op::Rsb) || i.op == Op::Vmrs) {
        return all_flags;
    }
    const bool shifts = i.op == Op::ShiftByRegister || i.rotated_immediate || i.amount != 0 || i.shift == Shift::Rrx;
    return shifts ? nz_flags | c_flag : nz_flags;
}

} // namespace everycycle::sim::cortex_m::native
