#pragma once

#include "machine/spec.hpp"

#include <bit>
#include <cstdint>

namespace everycycle::sim::cortex_m {

using Reg = std::uint8_t;
inline constexpr Reg sp_reg = 13;
inline constexpr Reg lr_reg = 14;
inline constexpr Reg pc_reg = 15;
inline constexpr Reg no_reg = 0xFF;

/// Bit n stands for register n.
using RegSet = std::uint16_t;
constexpr RegSet reg_bit(Reg reg) { return reg == no_reg ? RegSet{0} : static_cast<RegSet>(1U << reg); }

/// In encoding order: the lowest bit negates.
enum class Condition : std::uint8_t { Eq, Ne, Cs, Cc, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le, Always };
constexpr Condition negated(Condition condition) {
    return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1U);
}

enum class Shift : std::uint8_t { Lsl, Lsr, Asr, Ror, Rrx };

/// The manual's ITSTATE.
struct ItState {
    std::uint8_t bits = 0;

    [[nodiscard]] constexpr bool active() const { return (bits & 0xFU) != 0; }
    [[nodiscard]] constexpr Condition condition() const {
        return active() && bits < 0xE0 ? static_cast<Condition>(bits >> 4U) : Condition::Always;
    }
    [[nodiscard]] constexpr ItState advanced() const {
        return {static_cast<std::uint8_t>((bits & 7U) == 0 ? 0U : (bits & 0xE0U) | ((bits << 1U) & 0x1FU))};
    }
    bool operator==(const ItState&) const = default;
};

// clang-format off
/// What an instruction does. The comments say which fields of `Instruction` a group uses.
enum class Op : std::uint8_t {
    /// Not an instruction of this core.
    Undefined,
    /// For a coprocessor or an FPU that this core lacks.
    NoCoprocessor,
    /// The address holds no executable memory.
    FetchFault,

    // d = n op (m shifted, or imm where m is no_reg). Comparisons have no d; Mov and Mvn no n. ADR is a Mov.
    And, Bic, Orr, Orn, Eor, Mov, Mvn, Add, Adc, Sub, Sbc, Rsb,
    /// d = n shifted by the register m.
    ShiftByRegister,
    Movt,
    // d from n; `amount` is the lowest bit and imm the width. BFC is a Bfi with no n.
    Bfi, Sbfx, Ubfx,
    // d = (n +) m rotated by `amount` and extended.
    Sxtb, Sxth, Sxtb16, Uxtb, Uxth, Uxtb16,
    // d from m.
    Rev, Rev16, Revsh, Rbit, Clz,
    // d = m shifted, saturated to imm bits.
    Ssat, Usat, Ssat16, Usat16,
    // d from n and m. Parallel keeps its lanes and arithmetic in imm: see `parallel_form`.
    Qadd, Qsub, Qdadd, Qdsub, Parallel, Sel, Pkhbt, Pkhtb, Sdiv, Udiv,
    // d = n * m (+ a). Bit 0 of imm is the M, X or R bit of the encoding; bit 1 is its N bit.
    Mul, Mls, Smlaxy, Smlaw, Smlad, Smlsd, Smmla, Smmls, Usada8,
    // d is the low word and a the high one.
    Umull, Smull, Umlal, Smlal, Umaal, Smlalxy, Smlald, Smlsld,

    // Transfers of `size` bytes; the address is in n, and m shifted left by `amount` or the signed imm. A literal
    // has no n, and its address in imm. d is the register moved and a the second, or the status of a StoreExclusive.
    Load, LoadSigned, Store, LoadDual, StoreDual, LoadExclusive, StoreExclusive,
    /// The registers in `list`, from n + imm upwards.
    LoadMultiple, StoreMultiple,
    /// Single registers from fd on: VLDR, VLDM, VPOP and their stores.
    FpLoad, FpStore,
    /// TBB and TBH. Where the base is the PC, there is no n and imm holds it.
    TableBranch,

    // imm is the target. Cbz and Cbnz test n.
    B, Bl, Cbz, Cbnz,
    // To the address in m.
    Bx, Blx,
    /// imm is the new ITSTATE.
    It,
    /// Also YIELD, preloads and unallocated hints.
    Nop,
    Barrier, Isb, Clrex,
    // imm is the encoding's immediate. Mrs writes d and Msr reads n, with SYSm in imm and the mask in `amount`.
    // Cps has the bits disable, 0, 0, I, F in imm.
    Svc, Bkpt, Wfi, Wfe, Sev, Cps, Mrs, Msr,
    /// Stands for the whole of a function that the user has stubbed. Its other fields are those of BX LR.
    Stub,
    /// TT and its variants: d from the address in n.
    TestTarget,

    // fd from fn and fm, which count single registers even when `is_double`.
    Vadd, Vsub, Vmul, Vnmul, Vdiv, Vmla, Vmls, Vnmla, Vnmls, Vfma, Vfms, Vfnma, Vfnms, Vmaxnm, Vminnm,
    /// fn if the `Condition` in imm holds, else fm.
    Vsel,
    /// imm holds the value, or the upper word of a double.
    VmovImmediate,
    Vmov, Vabs, Vneg, Vsqrt,
    /// fn against fm, or zero without fm. imm is 1 for VCMPE.
    Vcmp,
    /// Between single and double; `is_double` describes the source.
    VcvtPrecision,
    /// imm is 1 for the top half.
    VcvtFromHalf, VcvtToHalf,
    /// Integer or fixed point: imm is its width in bits, `amount` its fraction bits. They use `rounding`.
    VcvtFromSigned, VcvtFromUnsigned, VcvtToSigned, VcvtToUnsigned,
    /// Uses `rounding`; imm is 1 for VRINTX.
    Vrint,
    /// Between n (and m) and fd (and the next), or fm (and the next) and d (and a).
    VmovFromCore, VmovToCore,
    /// FPSCR to d, or to the flags without d; FPSCR from n.
    Vmrs, Vmsr,
};

// clang-format on

/// The first four are FPSCR.RMode.
enum class Rounding : std::uint8_t { Nearest, Up, Down, Zero, Away, Fpscr };

// clang-format off
/// Instructions that cost alike on every core. The timing models refine it with the operands.
enum class TimingClass : std::uint8_t {
    Alu, Shift, BitField, Extend, Reverse, Saturate, Simd,
    Multiply, MultiplyAccumulate, LongMultiply, LongMultiplyAccumulate, DspMultiply, Divide,
    Load, Store, LoadDual, StoreDual, LoadMultiple, StoreMultiple, TableBranch,
    Branch, BranchLink, CompareBranch, BranchRegister,
    It, Nop, Hint, Sleep, Barrier, Isb, ReadSystem, WriteSystem, ChangeMask, Trap,
    FpMove, FpCompare, FpAdd, FpMultiply, FpConvert, FpMultiplyAccumulate, FpFusedMultiplyAccumulate, FpDivide, FpSqrt,
    FpFromCore, FpToCore, FpStatus, FpLoad, FpStore, FpLoadMultiple, FpStoreMultiple,
};

// clang-format on

enum class Flow : std::uint8_t {
    Straight,
    Jump,
    Call,
    /// A form that compilers return with: BX, MOV PC,LR, and a load of PC from the stack or in a list.
    Return,
};

/// One decoded instruction. Field names are the Arm manual's.
struct Instruction {
    Address address = 0;
    /// The first halfword of a wide instruction is the upper one.
    std::uint32_t bits = 0;
    std::uint32_t imm = 0;
    /// Single FP registers read and written.
    std::uint32_t fp_reads = 0;
    std::uint32_t fp_writes = 0;
    /// Core registers read, written (the base too, on writeback), and read to form an address.
    RegSet reads = 0;
    RegSet writes = 0;
    RegSet address_reads = 0;
    RegSet list = 0;

    Op op = Op::Undefined;
    TimingClass timing = TimingClass::Trap;
    Flow flow = Flow::Straight;
    /// From the IT block, or the instruction's own.
    Condition condition = Condition::Always;
    /// ITSTATE before it.
    ItState it;
    /// In bytes: 2 or 4.
    std::uint8_t length = 2;

    Reg d = no_reg, n = no_reg, m = no_reg, a = no_reg;
    Reg fd = no_reg, fn = no_reg, fm = no_reg;
    Shift shift = Shift::Lsl;
    std::uint8_t amount = 0;
    Rounding rounding = Rounding::Fpscr;
    /// Bytes transferred, in all.
    std::uint8_t size = 0;
    /// Added to n on writeback.
    std::int16_t writeback_offset = 0;

    bool writeback = false;
    bool sets_flags = false;
    /// A narrow form that would set flags outside an IT block.
    bool flags_suppressed = false;
    /// The immediate was rotated, so a logical operation takes its top bit as the carry.
    bool rotated_immediate = false;
    bool is_double = false;
    /// Faults on an address that is not a multiple of min(size, 4), on every core.
    bool needs_alignment = false;

    [[nodiscard]] bool wide() const { return length == 4; }
    [[nodiscard]] Address end() const { return address + length; }
    [[nodiscard]] bool transfers() const { return size != 0; }
    [[nodiscard]] bool stores() const {
        return op == Op::Store || op == Op::StoreDual || op == Op::StoreExclusive || op == Op::StoreMultiple ||
               op == Op::FpStore;
    }
    [[nodiscard]] bool uses_fpu() const { return timing >= TimingClass::FpMove; }
    /// Bit 0 of its target selects Thumb state, and in a handler the target may be EXC_RETURN.
    [[nodiscard]] bool interworks() const {
        return op == Op::Bx || op == Op::Blx || (flow != Flow::Straight && (op == Op::Load || op == Op::LoadMultiple));
    }
    /// An unconditional branch to itself.
    [[nodiscard]] bool spins() const { return op == Op::B && condition == Condition::Always && imm == address; }
    [[nodiscard]] ItState it_after() const {
        return op == Op::It ? ItState{static_cast<std::uint8_t>(imm)} : it.advanced();
    }
};

/// The parts of the architecture that a core has.
struct Features {
    /// ARMv7-M, and the ARMv8-M Main Extension.
    bool main = false;
    bool dsp = false;
    bool v8 = false;
    bool fp = false;
    bool fp_v5 = false;
    bool fp_double = false;
};
Features features_of(const MachineSpec& spec);

/// The top five bits tell whether a second halfword follows.
constexpr bool starts_wide(std::uint16_t halfword) { return halfword >= 0xE800; }

/// `bits` is one halfword, or two with the first on top. What is UNPREDICTABLE decodes as undefined.
Instruction decode(Address address, std::uint32_t bits, ItState it, const Features& features);

} // namespace everycycle::sim::cortex_m
