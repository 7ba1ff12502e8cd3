#include "cortex_m/native/fpu.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <limits>
#include <optional>
#include <xmmintrin.h>

namespace everycycle::sim::cortex_m::native {

namespace {

enum FpscrBit : std::uint32_t {
    invalid = 1U << 0U,
    divided_by_zero = 1U << 1U,
    overflow = 1U << 2U,
    underflow = 1U << 3U,
    inexact = 1U << 4U,
    input_denormal = 1U << 7U,
    default_nans = 1U << 25U,
    alternative_half = 1U << 26U,
    implemented = 0xF7C0009FU,
};

/// The host has the same five flags in the same order, with one more after the first.
std::uint32_t guest_flags(unsigned mxcsr) { return (mxcsr & 1U) | (mxcsr >> 1U & 0x1EU); }

Rounding rounding_of(std::uint32_t fpscr) { return static_cast<Rounding>(fpscr >> 22U & 3U); }

unsigned host_mode(Rounding rounding) {
    constexpr std::array<unsigned, 4> modes{_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
    return _MM_MASK_MASK | modes[static_cast<unsigned>(rounding)];
}

template <typename F> using BitsOf = std::conditional_t<sizeof(F) == 4, std::uint32_t, std::uint64_t>;
template <typename F> constexpr BitsOf<F> quiet_bit = BitsOf<F>{1} << (std::numeric_limits<F>::digits - 2);
template <typename F> bool is_signalling(F value) {
    return std::isnan(value) && (std::bit_cast<BitsOf<F>>(value) & quiet_bit<F>) == 0;
}

double rounded_to_integer(double value, Rounding rounding) {
    switch (rounding) {
    case Rounding::Up: return std::ceil(value);
    case Rounding::Down: return std::floor(value);
    case Rounding::Zero: return std::trunc(value);
    case Rounding::Away: return std::round(value);
    default: return std::isinf(value) ? value : value - std::remainder(value, 1.0);
    }
}

/// The manual's FP pseudocode. Flags are raised by name only: whatever the host raises on the way is dropped.
class ExactFpu {
public:
    ExactFpu(const Instruction& instruction, Registers& registers) : i_(instruction), regs_(registers) {}

    template <typename F> void execute() {
        switch (i_.op) {
        case Op::Vcmp: return compare(operand<F>(i_.fn), i_.fm == no_reg ? F{0} : operand<F>(i_.fm));
        case Op::VcvtPrecision:
            return set(converted<std::conditional_t<sizeof(F) == 4, double, float>>(operand<F>(i_.fm)));
        case Op::VcvtFromHalf: return set(from_half<F>(static_cast<std::uint16_t>(regs_.s[i_.fm] >> (16 * i_.imm))));
        case Op::VcvtToHalf:
            regs_.s[i_.fd] = (regs_.s[i_.fd] & 0xFFFF0000U >> (16 * i_.imm)) | to_half(operand<F>(i_.fm))
                                                                                   << (16 * i_.imm);
            return;
        case Op::VcvtFromSigned:
        case Op::VcvtFromUnsigned: return set(from_fixed<F>(regs_.s[i_.fm]));
        case Op::VcvtToSigned:
        case Op::VcvtToUnsigned: {
            const std::int64_t fixed = to_fixed(operand<F>(i_.fm));
            std::memcpy(&regs_.s[i_.fd], &fixed, 4 * static_cast<std::size_t>(std::popcount(i_.fp_writes)));
            return;
        }
        case Op::Vrint: return set(integral(operand<F>(i_.fm)));
        case Op::Vsqrt: return set(arithmetic([](F value) { return std::sqrt(value); }, operand<F>(i_.fm)));
        default: return set(binary(operand<F>(i_.fn), operand<F>(i_.fm)));
        }
    }

private:
    template <typename F> F binary(F n, F m) {
        const auto product = [&] { return arithmetic(std::multiplies{}, n, m); };
        const auto sum = [&](F left, F right) { return arithmetic(std::plus{}, left, right); };
        switch (i_.op) {
        case Op::Vadd: return sum(n, m);
        case Op::Vsub: return arithmetic(std::minus{}, n, m);
        case Op::Vdiv: return arithmetic(std::divides{}, n, m);
        case Op::Vmul: return product();
        case Op::Vnmul: return -product();
        case Op::Vmla: return sum(operand<F>(i_.fd), product());
        case Op::Vmls: return sum(operand<F>(i_.fd), -product());
        case Op::Vnmla: return sum(-operand<F>(i_.fd), -product());
        case Op::Vnmls: return sum(-operand<F>(i_.fd), product());
        case Op::Vfma: return fused(operand<F>(i_.fd), n, m);
        case Op::Vfms: return fused(operand<F>(i_.fd), -n, m);
        case Op::Vfnma: return fused(-operand<F>(i_.fd), -n, m);
        case Op::Vfnms: return fused(-operand<F>(i_.fd), n, m);
        default: return extreme(n, m);
        }
    }

    void raise(std::uint32_t flags) { regs_.fpscr |= flags; }
    [[nodiscard]] bool mode(std::uint32_t bit) const { return (regs_.fpscr & bit) != 0; }
    [[nodiscard]] Rounding rounding() const {
        return i_.rounding == Rounding::Fpscr ? rounding_of(regs_.fpscr) : i_.rounding;
    }
    template <typename F> void set(F value) { std::memcpy(&regs_.s[i_.fd], &value, sizeof value); }

    /// FPUnpack.
    template <typename F> F operand(Reg reg) {
        F value{};
        std::memcpy(&value, &regs_.s[reg], sizeof value);
        if (mode(fpscr_flush_to_zero) && std::fpclassify(value) == FP_SUBNORMAL) {
            raise(input_denormal);
            return std::copysign(F{0}, value);
        }
        return value;
    }

    /// FPProcessNaNs: the first signalling one wins, then the first quiet one.
    template <typename F> std::optional<F> propagated_nan(std::initializer_list<F> operands) {
        const F* nan = std::ranges::find_if(operands, is_signalling<F>);
        raise(nan != operands.end() ? invalid : 0U);
        nan = nan != operands.end() ? nan : std::ranges::find_if(operands, [](F value) { return std::isnan(value); });
        if (nan == operands.end()) {
            return std::nullopt;
        }
        return mode(default_nans) ? std::numeric_limits<F>::quiet_NaN()
                                  : std::bit_cast<F>(std::bit_cast<BitsOf<F>>(*nan) | quiet_bit<F>);
    }

    /// The host's result and flags. The volatile copies keep the work between the two accesses to MXCSR.
    template <typename Operation, typename... F>
    static auto on_host(Rounding rounding, Operation operation, F... operands) {
        _mm_setcsr(host_mode(rounding));
        const auto fenced = [](auto value) {
            const volatile auto copy = value;
            return copy;
        };
        const auto result = fenced(operation(fenced(operands)...));
        return std::pair{result, guest_flags(_mm_getcsr())};
    }

    /// FPRound. The guest finds a result tiny before rounding it, and the host after.
    template <typename Operation, typename... F> auto round(Operation operation, F... operands) {
        const auto [result, flags] = on_host(rounding(), operation, operands...);
        using Result = std::remove_const_t<decltype(result)>;
        const Result truncated = on_host(Rounding::Zero, operation, operands...).first;
        const bool tiny =
            std::abs(truncated) < std::numeric_limits<Result>::min() && (truncated != 0 || (flags & inexact) != 0);
        if (tiny && mode(fpscr_flush_to_zero)) {
            raise(underflow);
            return std::copysign(Result{0}, result);
        }
        raise(flags | (tiny && (flags & inexact) != 0 ? underflow : 0U));
        return std::isnan(result) ? std::numeric_limits<Result>::quiet_NaN() : result;
    }

    template <typename Operation, typename F, typename... More>
    F arithmetic(Operation operation, F first, More... more) {
        const std::optional<F> nan = propagated_nan({first, more...});
        return nan ? *nan : round(operation, first, more...);
    }

    template <typename F> F fused(F addend, F n, F m) {
        if (std::isnan(addend) && !is_signalling(addend) && ((std::isinf(n) && m == 0) || (n == 0 && std::isinf(m)))) {
            raise(invalid);
            return std::numeric_limits<F>::quiet_NaN();
        }
        return arithmetic([](F a, F x, F y) { return std::fma(x, y, a); }, addend, n, m);
    }

    /// FPMaxNum and FPMinNum.
    template <typename F> F extreme(F n, F m) {
        if (std::isnan(n) != std::isnan(m) && !is_signalling(n) && !is_signalling(m)) {
            return std::isnan(n) ? m : n;
        }
        const bool n_is_less = n < m || (n == m && std::signbit(n));
        return propagated_nan({n, m}).value_or(n_is_less == (i_.op == Op::Vminnm) ? n : m);
    }

    template <typename F> void compare(F n, F m) {
        const bool unordered = std::isunordered(n, m);
        raise(is_signalling(n) || is_signalling(m) || (unordered && i_.imm != 0) ? invalid : 0U);
        const std::uint32_t nzcv = unordered ? 0b0011 : n == m ? 0b0110 : n < m ? 0b1000 : 0b0010;
        regs_.fpscr = (regs_.fpscr & 0x0FFFFFFFU) | nzcv << 28U;
    }

    template <typename To, typename F> To converted(F value) {
        const std::optional<F> nan = propagated_nan({value});
        return nan ? static_cast<To>(*nan) : round([](F from) { return static_cast<To>(from); }, value);
    }

    template <typename F> F integral(F value) {
        if (const std::optional<F> nan = propagated_nan({value})) {
            return *nan;
        }
        // A compiler's own `floor` subtracts, which gives -0 while the host rounds down.
        const auto whole = static_cast<F>(std::copysign(rounded_to_integer(value, rounding()), value));
        raise(i_.imm != 0 && whole != value ? inexact : 0U);
        return whole;
    }

    template <typename F> F from_fixed(std::uint32_t bits) {
        const unsigned unused = 32 - i_.imm;
        const double whole = i_.op == Op::VcvtFromSigned
                                 ? static_cast<double>(static_cast<std::int32_t>(bits << unused) >> unused)
                                 : bits << unused >> unused;
        return round([](double exact) { return static_cast<F>(exact); }, std::ldexp(whole, -i_.amount));
    }

    std::int64_t to_fixed(double value) {
        const bool is_signed = i_.op == Op::VcvtToSigned;
        const auto limit = static_cast<double>(std::int64_t{1} << (is_signed ? i_.imm - 1 : i_.imm));
        const double scaled = std::ldexp(value, i_.amount);
        const double whole = rounded_to_integer(scaled, rounding());
        const double result = std::isnan(whole) ? 0 : std::clamp(whole, is_signed ? -limit : 0, limit - 1);
        raise(result != whole ? invalid : whole != scaled ? inexact : 0U);
        return static_cast<std::int64_t>(result);
    }

    template <typename F> F from_half(std::uint16_t half) {
        const int exponent = half >> 10U & 0x1F;
        const unsigned fraction = half & 0x3FFU;
        const bool negative = half >= 0x8000;
        if (exponent == 0x1F && !mode(alternative_half)) {
            const auto infinity = std::bit_cast<BitsOf<F>>(negative ? -std::numeric_limits<F>::infinity()
                                                                    : std::numeric_limits<F>::infinity());
            const F special = std::bit_cast<F>(infinity | fraction * (quiet_bit<F> >> 9U));
            return propagated_nan({special}).value_or(special);
        }
        const F magnitude =
            std::ldexp(static_cast<F>(exponent == 0 ? fraction : fraction + 0x400), std::max(exponent, 1) - 25);
        return negative ? -magnitude : magnitude;
    }

    template <typename F> std::uint32_t to_half(F value) {
        constexpr std::uint32_t infinity = 0x7C00;
        const bool alternative = mode(alternative_half);
        const std::uint32_t sign = std::signbit(value) ? 0x8000 : 0;
        if (const std::optional<F> nan = propagated_nan({value})) {
            raise(alternative ? invalid : 0U);
            const auto fraction =
                static_cast<std::uint32_t>(std::bit_cast<BitsOf<F>>(*nan) / (quiet_bit<F> >> 9U)) & 0x3FFU;
            return alternative ? sign : (std::signbit(*nan) ? 0x8000U : 0U) | infinity | fraction;
        }
        if (value == 0 || (std::isinf(value) && !alternative)) {
            return sign | (value == 0 ? 0 : infinity);
        }
        const int exponent = std::clamp(std::ilogb(value), -14, 17);
        const double scaled = std::ldexp(static_cast<double>(value), 10 - exponent);
        const double whole = rounded_to_integer(scaled, rounding());
        const auto encoded = static_cast<std::uint32_t>(std::min(std::abs(whole), 2048.0)) +
                             static_cast<std::uint32_t>(exponent + 14) * 0x400;
        if (encoded >= (alternative ? 0x8000 : infinity)) {
            raise(alternative ? invalid : overflow | inexact);
            const bool to_infinity =
                rounding() == Rounding::Nearest || rounding() == (sign != 0 ? Rounding::Down : Rounding::Up);
            return sign | (alternative ? 0x7FFF : to_infinity ? infinity : infinity - 1);
        }
        raise(whole == scaled ? 0U : std::abs(scaled) < 1024 ? inexact | underflow : inexact);
        return sign | encoded;
    }

    const Instruction& i_;
    Registers& regs_;
};

/// Writing MXCSR is slow.
void change_mode(unsigned from, unsigned to) {
    if (from != to) {
        _mm_setcsr(to);
    }
}

} // namespace

GuestRounding::GuestRounding(Registers& registers) : registers_(registers), host_mode_(_mm_getcsr()) {
    change_mode(host_mode_, host_mode(rounding_of(registers.fpscr)));
}

GuestRounding::~GuestRounding() {
    const unsigned mode = _mm_getcsr();
    registers_.fpscr |= guest_flags(mode);
    change_mode(mode, host_mode_ & ~_MM_EXCEPT_MASK);
}

HostRounding::HostRounding(bool within_guest_rounding) {
    if (within_guest_rounding) {
        const unsigned mode = guest_mode_.emplace(_mm_getcsr());
        change_mode(mode, mode & ~_MM_ROUND_MASK);
    }
}

HostRounding::~HostRounding() {
    if (guest_mode_) {
        change_mode(_mm_getcsr(), *guest_mode_);
    }
}

void execute_exactly(const Instruction& instruction, Registers& registers) {
    const unsigned pending = _mm_getcsr();
    ExactFpu fpu(instruction, registers);
    instruction.is_double ? fpu.execute<double>() : fpu.execute<float>();
    _mm_setcsr(pending);
}

void move_fpscr(const Instruction& instruction, Registers& registers) {
    if (instruction.op == Op::Vmsr) {
        registers.fpscr = registers.r[instruction.n] & implemented;
    } else {
        registers.r[instruction.d] = registers.fpscr;
        registers.r[sp_reg] &= ~3U;
    }
}

} // namespace everycycle::sim::cortex_m::native
