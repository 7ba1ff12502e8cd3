#include "cortex_m/timing/arithmetic.hpp"
#include "cortex_m/timing/models.hpp"
#include "cortex_m/timing/operands.hpp"
#include "cortex_m/timing/scoreboard.hpp"

namespace everycycle::sim::cortex_m {

namespace m7 {
namespace {

/// Times count from the last cycle of the instruction before.
struct State {
    std::uint64_t results : Scoreboard::saved_bits = 0;
    /// That one was the older of a pair, and no unit keeps the next from being the younger.
    std::uint64_t slot_is_open : 1 = 0;
    /// Until the flags are old enough to settle a branch early.
    std::uint64_t flags_ripening : 2 = 0;
    std::uint64_t unused : 7 = 0;
};

constexpr std::uint8_t early_misprediction = 6;
constexpr std::uint8_t late_misprediction = 8;
constexpr int ripe_flags_age = 3;
constexpr unsigned unaligned_load_cycles = 3;

/// A loaded word is ready for the ALU a cycle before it is for a multiplier or shifter, so it has its own entry.
constexpr ResultSet as_loaded(RegSet registers) { return ResultSet{registers} << 16U; }
constexpr ResultSet however_written(RegSet registers) { return registers | as_loaded(registers); }

bool is_plain_shift(const Instruction& i) {
    return i.timing == TimingClass::Shift || (i.op == Op::Mov && i.m != no_reg && i.amount != 0);
}

bool is_bit_or_simd(const Instruction& i) { return i.timing >= TimingClass::BitField && i.timing <= TimingClass::Simd; }

bool packs(const Instruction& i) { return i.op == Op::Pkhbt || i.op == Op::Pkhtb; }

/// The registers that go through the one early shifter, a cycle before the ALU.
RegSet shifted_reads(const Instruction& i) {
    if (i.timing == TimingClass::BitField) {
        return reg_bit(i.n);
    }
    const bool shifts = has_shifted_register(i) || extends_and_adds(i) || packs(i) ||
                        (i.timing == TimingClass::Reverse && i.op != Op::Clz);
    return shifts ? reg_bit(i.m) | (i.op == Op::Pkhtb ? reg_bit(i.n) : 0) : 0;
}

bool uses_early_shifter(const Instruction& i) {
    return shifted_reads(i) != 0 || i.rotated_immediate || i.timing == TimingClass::BitField;
}

bool issues_alone(const Instruction& i) {
    switch (i.timing) {
    case TimingClass::Divide:
    case TimingClass::Sleep:
    case TimingClass::Barrier:
    case TimingClass::Isb:
    case TimingClass::ReadSystem:
    case TimingClass::WriteSystem:
    case TimingClass::ChangeMask:
    case TimingClass::Trap: return true;
    default: return moves_register_pair(i) || (i.transfers() && !is_single_load(i) && !is_single_store(i));
    }
}

/// Even and odd words lie in different banks. Only offsets from one base tell which, so other loads are let pair.
bool load_from_one_bank(const Instruction& a, const Instruction& b) {
    return is_single_load(a) && is_single_load(b) && a.n == b.n && a.m == no_reg && b.m == no_reg &&
           ((a.imm ^ b.imm) & 4U) == 0;
}

bool can_pair(const Instruction& older, const Instruction& younger) {
    const auto both = [&](auto is) { return is(older) && is(younger); };
    const auto one_each = [&](auto is, auto other_is) {
        return (is(older) && other_is(younger)) || (other_is(older) && is(younger));
    };
    const auto branches = [](const Instruction& i) { return i.flow != Flow::Straight; };
    const auto uses_fpu = [](const Instruction& i) { return i.uses_fpu(); };
    const bool flags_are_late = older.sets_flags && reads_flags(younger) && !branches(younger);
    return !(issues_alone(older) || issues_alone(younger) || is_bit_or_simd(younger) || flags_are_late ||
             both(branches) || both(multiplies) || both(is_single_store) || both(uses_early_shifter) ||
             both(is_fp_arithmetic) || one_each(multiplies, is_single_store) ||
             one_each(is_fp_multiply_accumulate, uses_fpu) || load_from_one_bank(older, younger));
}

/// The first cycle in which it has all its operands, each at the stage that takes it.
int operands_ready(const Scoreboard& results, const Instruction& i) {
    const RegSet early = i.address_reads | shifted_reads(i);
    const RegSet late = addends_and_stored(i);
    const RegSet usual = i.reads & ~late;
    const std::uint32_t fp_late = i.stores() ? i.fp_reads : fp_addend(i);
    const bool misses_loads = multiplies(i) || shifted_reads(i) != 0;
    return std::max({results.ready(however_written(early) | (misses_loads ? as_loaded(usual) : 0)) + 1,
                     results.ready(however_written(usual) | fp_results(i.fp_reads & ~fp_late)),
                     results.ready(however_written(late)) - (i.stores() ? 2 : 1),
                     results.ready(fp_results(fp_late)) - (i.timing == TimingClass::FpMultiplyAccumulate ? 3 : 2)});
}

/// Simple operations whose operands are there a cycle ahead run in the early ALU.
bool runs_early(const Scoreboard& results, const Instruction& i, bool is_older) {
    const bool is_simple = (i.op == Op::Add || i.op == Op::Sub || i.op == Op::Mov) && !uses_early_shifter(i);
    return (is_plain_shift(i) || (is_simple && is_older)) && i.condition == Condition::Always &&
           results.ready(however_written(i.reads)) < 0;
}

/// For how long it holds the pipeline. Double precision depends on the data; these are for ordinary numbers.
unsigned fp_cycles(const Instruction& i) {
    switch (i.timing) {
    case TimingClass::FpDivide: return i.is_double ? 30 : 16;
    case TimingClass::FpSqrt: return i.is_double ? 28 : 14;
    case TimingClass::FpAdd: return i.is_double ? 2 : 1;
    case TimingClass::FpMultiply: return i.is_double ? 5 : 1;
    default: return i.is_double && is_fp_multiply_accumulate(i) ? 7 : 1;
    }
}

int fp_latency(const Instruction& i) {
    switch (i.timing) {
    case TimingClass::FpFusedMultiplyAccumulate: return 5;
    case TimingClass::FpMultiplyAccumulate: return 6;
    default: return 3;
    }
}

bool is_conditional_branch(const Instruction& i) {
    return i.flow != Flow::Straight && (i.condition != Condition::Always || i.timing == TimingClass::CompareBranch);
}

/// A skipped instruction takes as long as an executed one. Calls and returns count as foreseen, jump tables as not.
ByCause<std::uint16_t> cycles_of(const Instruction& i, const Facts& facts) {
    ByCause<std::uint16_t> cycles;
    cycles[Cause::Execution] = 1;
    cycles[Cause::Divide] = i.timing == TimingClass::Divide ? 2 : 0;
    charge(cycles, Cause::FpuStall, fp_cycles(i) - 1);
    if (i.transfers()) {
        charge(cycles, Cause::LoadStore,
               (words_of(i) - 1) / 2 + (facts.misalignment != 0 && !i.stores() ? unaligned_load_cycles : 0));
    }
    const bool computes_target = i.flow == Flow::Jump && (i.transfers() || i.timing == TimingClass::BranchRegister);
    if (facts.executed && (computes_target || i.op == Op::Isb)) {
        charge(cycles, Cause::BranchRefill, early_misprediction);
    }
    return cycles;
}

/// `results` counts from its issue, and it takes `cycles`.
void expect_results(Scoreboard& results, const Instruction& i, bool is_older, int cycles) {
    const bool early = runs_early(results, i, is_older);
    const RegSet last = last_results(i) & ~reg_bit(pc_reg);
    results.keep_only(~(however_written(i.writes) | fp_results(i.fp_writes)));
    if (i.transfers()) {
        results.expect(i.writeback ? reg_bit(i.n) : 0, 0);
        results.expect(i.size < 4 ? last : as_loaded(last), i.size < 4 ? cycles + 1 : cycles);
        results.expect(fp_results(std::bit_floor(i.fp_writes)), cycles);
    } else {
        results.expect(last, early ? 0 : cycles + (multiplies(i) ? 1 : 0));
        results.expect(fp_results(i.fp_writes), std::max(fp_latency(i), cycles));
    }
    results.elapse(cycles - 1);
}

class DualIssueTiming final : public Timing {
public:
    explicit DualIssueTiming(MemoryWaits waits) : waits_(std::move(waits)) {}

    [[nodiscard]] Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const override {
        const auto before = std::bit_cast<State>(state.pipeline);
        Scoreboard results(before.results);
        Step step{.cycles = cycles_of(instruction, facts)};
        const auto cycles = static_cast<int>(step.cycles.total());

        const int issue = std::max(before.slot_is_open ? 0 : 1, operands_ready(results, instruction));
        if (issue == 0) {
            --step.cycles[Cause::Execution];
        } else {
            charge(step.cycles, instruction.uses_fpu() ? Cause::FpuStall : Cause::Interlock, issue - 1);
        }
        if (is_conditional_branch(instruction)) {
            const bool settles_early = instruction.op == Op::B && before.flags_ripening <= issue;
            step.misprediction = settles_early ? early_misprediction : late_misprediction;
        }
        results.elapse(issue);
        expect_results(results, instruction, issue > 0, cycles);

        // A call or a return leaves nothing behind, so that a function is entered and left in one state.
        const bool taken = facts.executed && instruction.flow != Flow::Straight;
        if (!taken || instruction.timing == TimingClass::Branch || instruction.timing == TimingClass::CompareBranch) {
            State after{.slot_is_open = issue > 0 && cycles == 1 && can_pair(instruction, next) &&
                                        operands_ready(results, next) <= 0};
            if (instruction.flow == Flow::Straight) {
                const int ripening = static_cast<int>(before.flags_ripening) - issue - cycles + 1;
                after.flags_ripening = instruction.sets_flags ? ripe_flags_age : ripening > 1 ? ripening : 0;
            }
            results.keep_only(results.later_than(0) | (after.slot_is_open ? however_written(next.reads) : 0));
            after.results = results.saved();
            step.state.pipeline = std::bit_cast<std::uint64_t>(after);
        }
        waits_.add_waits(step, state, instruction, facts, next);
        return step;
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& instruction) const override {
        return instruction.timing == TimingClass::Divide;
    }

    /// Arm says only that the divider ends early; it is taken to do so like the Cortex-M4's.
    [[nodiscard]] std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const override {
        return extra_divide_cycles(op, rn, rm);
    }

    [[nodiscard]] ExceptionTiming exceptions() const override {
        return {.entry = 12, .exit = 9, .tail_chain = 6, .fp_context = 9};
    }

private:
    MemoryWaits waits_;
};

} // namespace
} // namespace m7

std::unique_ptr<Timing> make_m7_timing(MemoryWaits waits) {
    return std::make_unique<m7::DualIssueTiming>(std::move(waits));
}

} // namespace everycycle::sim::cortex_m
