#include "cortex_m/native/emitter.hpp"
#include "cortex_m/native/fpu.hpp"

#include <cmath>
#include <limits>

namespace everycycle::sim::cortex_m::native {

namespace {

/// Uses the host's instruction where it agrees with the guest's, and leaves the rest to `execute_exactly`.
/// Whatever flags the host raises before it is found out, the guest raises too.
class FpTranslation {
public:
    FpTranslation(Emitter& emitter, bool flush_to_zero)
        : e_(emitter), a_(emitter.a), i_(emitter.step().instruction), flush_to_zero_(flush_to_zero) {}

    void emit() {
        namespace I = x86::Inst;
        switch (i_.op) {
        case Op::Vadd: arithmetic(pick(I::kIdVaddss, I::kIdVaddsd)); break;
        case Op::Vsub: arithmetic(pick(I::kIdVsubss, I::kIdVsubsd)); break;
        case Op::Vmul:
        case Op::Vnmul: arithmetic(pick(I::kIdVmulss, I::kIdVmulsd)); break;
        case Op::Vdiv: arithmetic(pick(I::kIdVdivss, I::kIdVdivsd)); break;
        case Op::Vsqrt: arithmetic(pick(I::kIdVsqrtss, I::kIdVsqrtsd)); break;
        case Op::Vmla:
        case Op::Vmls:
        case Op::Vnmla:
        case Op::Vnmls: multiply_then_add(); break;
        case Op::Vfma: fused(pick(I::kIdVfmadd231ss, I::kIdVfmadd231sd)); break;
        case Op::Vfms: fused(pick(I::kIdVfnmadd231ss, I::kIdVfnmadd231sd)); break;
        case Op::Vfnma: fused(pick(I::kIdVfnmsub231ss, I::kIdVfnmsub231sd)); break;
        case Op::Vfnms: fused(pick(I::kIdVfmsub231ss, I::kIdVfmsub231sd)); break;
        case Op::Vmaxnm: extreme(pick(I::kIdVmaxss, I::kIdVmaxsd)); break;
        case Op::Vminnm: extreme(pick(I::kIdVminss, I::kIdVminsd)); break;
        case Op::Vcmp: compare(); break;
        case Op::VcvtPrecision: change_precision(); break;
        case Op::VcvtFromSigned:
        case Op::VcvtFromUnsigned: i_.imm == 32 ? from_integer() : always_exactly(); break;
        case Op::VcvtToSigned:
        case Op::VcvtToUnsigned:
            i_.imm == 32 && i_.rounding == Rounding::Zero && (!i_.is_double || !is_fixed_point()) ? to_integer()
                                                                                                  : always_exactly();
            break;
        case Op::Vrint: i_.rounding != Rounding::Away ? round_to_integral() : always_exactly(); break;
        default: always_exactly();
        }
        if (exactly_) {
            const asmjit::Label done = a_.newLabel();
            a_.bind(done);
            e_.later([&e = e_, start = *exactly_, done] {
                e.a.bind(start);
                e.call_out([i = e.step().instruction, &regs = e.runtime.registers()](Cycles) {
                    execute_exactly(i, regs);
                    return Cycles{0};
                });
                e.a.jmp(done);
            });
        }
    }

private:
    [[nodiscard]] asmjit::InstId pick(asmjit::InstId single, asmjit::InstId twice) const {
        return i_.is_double ? twice : single;
    }
    [[nodiscard]] bool is_fixed_point() const { return i_.amount != 0 || std::popcount(i_.fp_writes) == 2; }

    x86::Mem number(double value, bool is_double) {
        return e_.runtime.constant(is_double ? std::bit_cast<std::uint64_t>(value)
                                             : std::bit_cast<std::uint32_t>(static_cast<float>(value)));
    }

    asmjit::Label exactly() { return *(exactly_ = exactly_ ? exactly_ : a_.newLabel()); }

    void always_exactly() {
        e_.fp.forget(i_.fp_writes);
        a_.jmp(exactly());
    }

    void move_bits(const x86::Xmm& value) { i_.is_double ? a_.vmovq(x86::rax, value) : a_.vmovd(x86::eax, value); }

    /// When flushing to zero, only operands of which no result can be tiny are left to the host.
    x86::Xmm operand(Reg reg) {
        const x86::Xmm value = e_.fp.read(reg, i_.is_double);
        if (flush_to_zero_) {
            constexpr int reach = 38;
            const x86::Gp bits = i_.is_double ? x86::Gp{x86::rax} : x86::Gp{x86::eax};
            const asmjit::Label safe = a_.newLabel();
            move_bits(value);
            a_.add(bits, bits);
            a_.short_().jz(safe);
            a_.shr(bits, i_.is_double ? 53 : 24);
            a_.sub(x86::eax, (i_.is_double ? 1023 : 127) - reach);
            a_.cmp(x86::eax, 2 * reach);
            a_.ja(exactly());
            a_.bind(safe);
        }
        return value;
    }

    /// NaNs propagate by other rules, and a result that is rounded up to the least normal number has underflowed
    /// for the guest alone. One comparison finds both.
    void check(const x86::Xmm& result, bool is_double) {
        a_.vandps(x86::xmm2, result, e_.runtime.constant(is_double ? ~0ULL >> 1U : ~0U >> 1U));
        a_.emit(is_double ? x86::Inst::kIdVucomisd : x86::Inst::kIdVucomiss, x86::xmm2,
                number(is_double ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min(), is_double));
        a_.je(exactly());
    }

    /// A sum that is tiny is exact, so only NaN matters.
    void check_nan(const x86::Xmm& left, const x86::Xmm& right) {
        a_.emit(pick(x86::Inst::kIdVucomiss, x86::Inst::kIdVucomisd), left, right);
        a_.jp(exactly());
    }

    void negate(const x86::Xmm& out, const x86::Xmm& value) { a_.vxorps(out, value, number(-0.0, i_.is_double)); }
    void finish() { e_.fp.write(i_.fd, i_.is_double, x86::xmm0); }

    void arithmetic(asmjit::InstId operation) {
        const x86::Xmm m = operand(i_.fm);
        a_.emit(operation, x86::xmm0, i_.fn == no_reg ? m : operand(i_.fn), m);
        i_.timing == TimingClass::FpAdd ? check_nan(x86::xmm0, x86::xmm0) : check(x86::xmm0, i_.is_double);
        if (i_.op == Op::Vnmul) {
            negate(x86::xmm0, x86::xmm0);
        }
        finish();
    }

    void multiply_then_add() {
        namespace I = x86::Inst;
        x86::Xmm addend = operand(i_.fd);
        const x86::Xmm n = operand(i_.fn);
        a_.emit(pick(I::kIdVmulss, I::kIdVmulsd), x86::xmm1, n, operand(i_.fm));
        check(x86::xmm1, i_.is_double);
        if (i_.op == Op::Vnmla || i_.op == Op::Vnmls) {
            negate(x86::xmm0, addend);
            addend = x86::xmm0;
        }
        const bool adds = i_.op == Op::Vmla || i_.op == Op::Vnmls;
        a_.emit(adds ? pick(I::kIdVaddss, I::kIdVaddsd) : pick(I::kIdVsubss, I::kIdVsubsd), x86::xmm0, addend,
                x86::xmm1);
        check_nan(x86::xmm0, x86::xmm0);
        finish();
    }

    void fused(asmjit::InstId operation) {
        a_.vmovaps(x86::xmm0, operand(i_.fd));
        const x86::Xmm n = operand(i_.fn);
        a_.emit(operation, x86::xmm0, n, operand(i_.fm));
        check(x86::xmm0, i_.is_double);
        finish();
    }

    /// Equal operands may be zeros of either sign.
    void extreme(asmjit::InstId operation) {
        const x86::Xmm n = operand(i_.fn);
        const x86::Xmm m = operand(i_.fm);
        check_nan(n, m);
        a_.je(exactly());
        a_.emit(operation, x86::xmm0, n, m);
        finish();
    }

    void compare() {
        const x86::Xmm n = operand(i_.fn);
        if (i_.fm == no_reg) {
            a_.vxorps(x86::xmm0, x86::xmm0, x86::xmm0);
        }
        check_nan(n, i_.fm == no_reg ? x86::xmm0 : operand(i_.fm));
        const x86::Mem top = x86::byte_ptr(host_base, e_.runtime.displacement(&e_.runtime.registers().fpscr) + 3);
        a_.mov(x86::eax, 0b0010'0000);
        a_.mov(x86::ecx, 0b1000'0000);
        a_.mov(x86::edx, 0b0110'0000);
        a_.cmovb(x86::eax, x86::ecx);
        a_.cmove(x86::eax, x86::edx);
        a_.movzx(x86::ecx, top);
        a_.and_(x86::ecx, 0x0F);
        a_.or_(x86::eax, x86::ecx);
        a_.mov(top, x86::al);
    }

    void change_precision() {
        const x86::Xmm m = operand(i_.fm);
        a_.emit(pick(x86::Inst::kIdVcvtss2sd, x86::Inst::kIdVcvtsd2ss), x86::xmm0, m, m);
        check(x86::xmm0, !i_.is_double);
        e_.fp.write(i_.fd, !i_.is_double, x86::xmm0);
    }

    void from_integer() {
        const x86::Mem word = e_.fp.home(i_.fm, false);
        i_.op == Op::VcvtFromSigned ? a_.movsxd(x86::rax, word) : a_.mov(x86::eax, word);
        a_.vxorps(x86::xmm0, x86::xmm0, x86::xmm0);
        a_.emit(pick(x86::Inst::kIdVcvtsi2ss, x86::Inst::kIdVcvtsi2sd), x86::xmm0, x86::xmm0, x86::rax);
        if (i_.amount != 0) {
            a_.emit(pick(x86::Inst::kIdVmulss, x86::Inst::kIdVmulsd), x86::xmm0, x86::xmm0,
                    number(std::ldexp(1.0, -i_.amount), i_.is_double));
        }
        finish();
    }

    /// Out of range the guest saturates, and does not call the result inexact, so the range is checked first.
    void to_integer() {
        const bool is_signed = i_.op == Op::VcvtToSigned;
        x86::Xmm m = operand(i_.fm);
        const asmjit::InstId compare = pick(x86::Inst::kIdVucomiss, x86::Inst::kIdVucomisd);
        const double limit = std::ldexp(1.0, (is_signed ? 31 : 32) - i_.amount);
        a_.emit(compare, m, number(is_signed ? -limit : 0.0, i_.is_double));
        a_.jb(exactly());
        a_.emit(compare, m, number(limit, i_.is_double));
        a_.jae(exactly());
        if (i_.amount != 0) {
            a_.vmulss(x86::xmm0, m, number(std::ldexp(1.0, i_.amount), false));
            m = x86::xmm0;
        }
        a_.emit(pick(x86::Inst::kIdVcvttss2si, x86::Inst::kIdVcvttsd2si), x86::rax, m);
        a_.vmovd(x86::xmm0, x86::eax);
        e_.fp.write(i_.fd, false, x86::xmm0);
    }

    void round_to_integral() {
        using Host = x86::RoundImm;
        constexpr std::array modes{Host::kNearest, Host::kUp,      Host::kDown,
                                   Host::kTrunc,   Host::kNearest, Host::kCurrent};
        const x86::Xmm m = operand(i_.fm);
        const Host mode = modes[static_cast<unsigned>(i_.rounding)];
        check_nan(m, m);
        a_.emit(pick(x86::Inst::kIdVroundss, x86::Inst::kIdVroundsd), x86::xmm0, m, m,
                asmjit::imm(i_.imm != 0 ? mode : mode | Host::kSuppress));
        finish();
    }

    Emitter& e_;
    x86::Assembler& a_;
    const Instruction& i_;
    bool flush_to_zero_;
    std::optional<asmjit::Label> exactly_;
};

void emit_fp_move(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const std::uint64_t sign = i.is_double ? 1ULL << 63U : 1ULL << 31U;
    if (i.op == Op::VmovImmediate) {
        e.a.mov(x86::rax, std::uint64_t{i.imm} << (i.is_double ? 32U : 0U));
        e.a.vmovq(x86::xmm0, x86::rax);
    } else {
        e.a.vmovaps(x86::xmm0, e.fp.read(i.fm, i.is_double));
    }
    if (i.op == Op::Vabs) {
        e.a.vandps(x86::xmm0, x86::xmm0, e.runtime.constant(sign - 1));
    } else if (i.op == Op::Vneg) {
        e.a.vxorps(x86::xmm0, x86::xmm0, e.runtime.constant(sign));
    } else if (i.op == Op::Vsel) {
        const x86::Xmm n = e.fp.read(i.fn, i.is_double);
        const asmjit::Label chosen = e.a.newLabel();
        e.a.short_().j(x86::negateCond(e.flags.test(static_cast<Condition>(i.imm))), chosen);
        e.a.vmovaps(x86::xmm0, n);
        e.a.bind(chosen);
    }
    e.fp.write(i.fd, i.is_double, x86::xmm0);
}

void emit_from_core(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.a.emit(x86::Inst::kIdVmovd, x86::xmm0, e.value(i.n));
    if (i.m != no_reg) {
        e.a.emit(x86::Inst::kIdVpinsrd, x86::xmm0, x86::xmm0, e.value(i.m), asmjit::imm(1));
    }
    e.fp.write(i.fd, i.m != no_reg, x86::xmm0);
}

void emit_to_core(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.a.vmovq(x86::rax, e.fp.read(i.fm, i.a != no_reg));
    e.write(i.d, x86::eax);
    if (i.a != no_reg) {
        e.a.shr(x86::rax, 32);
        e.write(i.a, x86::eax);
    }
}

/// VMRS APSR_nzcv: spreads FPSCR's top four bits over the four flag bytes.
void emit_comparison_flags(Emitter& e) {
    static_assert(offsetof(Registers, v) == offsetof(Registers, n) + 3);
    const Registers& regs = e.runtime.registers();
    e.a.movzx(x86::eax, x86::byte_ptr(host_base, e.runtime.displacement(&regs.fpscr) + 3));
    e.a.shr(x86::eax, 4);
    e.a.imul(x86::eax, x86::eax, 0x00204081);
    e.a.and_(x86::eax, 0x01010101);
    e.a.bswap(x86::eax);
    e.a.mov(x86::dword_ptr(host_base, e.runtime.displacement(&regs.n)), x86::eax);
    e.flags.define(all_flags, {});
}

} // namespace

void emit_floating_point(Emitter& e, bool flush_to_zero) {
    switch (e.step().instruction.timing) {
    case TimingClass::FpMove: return emit_fp_move(e);
    case TimingClass::FpFromCore: return emit_from_core(e);
    case TimingClass::FpToCore: return emit_to_core(e);
    case TimingClass::FpStatus: return emit_comparison_flags(e);
    default: return FpTranslation(e, flush_to_zero).emit();
    }
}

} // namespace everycycle::sim::cortex_m::native
