#include "cortex_m/timing/arithmetic.hpp"
#include "cortex_m/timing/models.hpp"
#include "cortex_m/timing/operands.hpp"
#include "cortex_m/timing/scoreboard.hpp"

namespace everycycle::sim::cortex_m {

namespace m33 {
namespace {

/// Times count from the last cycle of the instruction before.
struct State {
    std::uint64_t results : Scoreboard::saved_bits = 0;
    /// Until the FPU takes another instruction.
    std::uint64_t fpu_busy : 4 = 0;
    /// The next instruction may issue together with that one: if it is executed, and if it is not.
    std::uint64_t pairs_executed : 1 = 0;
    std::uint64_t pairs_skipped : 1 = 0;
    std::uint64_t unused : 4 = 0;
};

/// Stands for the flags where a shifted register delays them.
constexpr ResultSet late_flags = ResultSet{1} << 16U;

/// They work through two stages, and hold the first until the second has set the flags.
bool sets_flags_slowly(const Instruction& i) {
    return i.sets_flags && (i.op == Op::Mul || (i.rotated_immediate && i.op != Op::Mov));
}

int latency_of(const Instruction& i) {
    if (is_fp_multiply_accumulate(i)) {
        return 4;
    }
    switch (i.timing) {
    case TimingClass::Alu: return has_shifted_register(i) || (i.rotated_immediate && i.op != Op::Mov) ? 2 : 1;
    case TimingClass::Extend: return extends_and_adds(i) ? 2 : 1;
    case TimingClass::Saturate:
    case TimingClass::Simd:
    case TimingClass::Load:
    case TimingClass::LoadDual:
    case TimingClass::LoadMultiple:
    case TimingClass::FpAdd:
    case TimingClass::FpMultiply:
    case TimingClass::FpConvert: return 2;
    case TimingClass::FpFromCore: return moves_register_pair(i) ? 2 : 1;
    case TimingClass::FpToCore: return moves_register_pair(i) ? 1 : 2;
    default: return multiplies(i) ? 2 : 1;
    }
}

int fpu_cycles(const Instruction& i) {
    if (i.timing == TimingClass::FpDivide || i.timing == TimingClass::FpSqrt) {
        return 14;
    }
    return is_fp_multiply_accumulate(i) ? 3 : 1;
}

ResultSet inputs_of(const Instruction& i) {
    return i.reads | fp_results(i.fp_reads) | (reads_flags(i) ? late_flags : 0);
}

ByCause<std::uint16_t> cycles_of(const Instruction& i, const Facts& facts) {
    ByCause<std::uint16_t> cycles;
    cycles[Cause::Execution] = sets_flags_slowly(i) || (i.op == Op::VmovToCore && moves_register_pair(i)) ? 2 : 1;
    cycles[Cause::Divide] = i.timing == TimingClass::Divide ? 1 : 0;
    if (i.transfers()) {
        charge(cycles, Cause::LoadStore, words_of(i) - 1 + split_transfers(i, facts));
    }
    if (i.flow != Flow::Straight || i.op == Op::Isb) {
        charge(cycles, Cause::BranchRefill, i.transfers() ? 3 : 1);
    }
    return cycles;
}

/// Two narrow instructions issue together if the second is an IT, a NOP or a branch.
void note_pairing(State& state, const Instruction& first, const Instruction& second) {
    if (first.wide() || second.wide() || first.flow != Flow::Straight) {
        return;
    }
    const bool branches = second.flow != Flow::Straight && !second.transfers();
    const bool is_free = second.op == Op::It || (second.timing == TimingClass::Nop && first.timing != TimingClass::Nop);
    state.pairs_executed = is_free || (branches && !first.sets_flags && (first.writes & second.reads) == 0);
    state.pairs_skipped = is_free || branches;
}

class LatencyTiming final : public Timing {
public:
    explicit LatencyTiming(MemoryWaits waits) : waits_(std::move(waits)) {}

    [[nodiscard]] Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const override {
        const auto before = std::bit_cast<State>(state.pipeline);
        Scoreboard results(before.results);
        Step step;
        step.cycles[Cause::Execution] = 1;

        const int earliest = (facts.executed ? before.pairs_executed : before.pairs_skipped) ? 0 : 1;
        int issue = std::max(earliest, reads_flags(instruction) ? results.ready(late_flags) : 0);
        int fpu_free = before.fpu_busy;
        int slip = 0;
        if (facts.executed) {
            step.cycles = cycles_of(instruction, facts);
            issue = std::max(issue, operands_ready(results, instruction));
        }
        if (facts.executed && instruction.uses_fpu()) {
            // Arithmetic may wait its last cycle inside the FPU, where it holds up only the FPU.
            slip = is_fp_arithmetic(instruction) && issue > std::max(earliest, fpu_free) ? 1 : 0;
            issue = std::max(issue - slip, fpu_free);
            fpu_free = issue + slip + fpu_cycles(instruction);
        }
        const int end = issue + static_cast<int>(step.cycles.total()) - 1;
        if (issue == 0) {
            --step.cycles[Cause::Execution];
        } else {
            charge(step.cycles, instruction.uses_fpu() ? Cause::FpuStall : Cause::Interlock, issue - 1);
        }

        results.elapse(end);
        if (facts.executed) {
            expect_results(results, instruction, slip);
        }
        State after{.fpu_busy = static_cast<unsigned>(fpu_free - end > 1 ? fpu_free - end : 0)};
        if (issue > 0) {
            note_pairing(after, instruction, next);
        }
        const int next_issue = after.pairs_skipped ? 0 : 1;
        results.keep_only((results.later_than(next_issue) & inputs_of(next)) | results.later_than(next_issue + 1));
        after.results = results.saved();
        step.state.pipeline = std::bit_cast<std::uint64_t>(after);
        waits_.add_waits(step, state, instruction, facts, next);
        return step;
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& instruction) const override {
        return instruction.timing == TimingClass::Divide;
    }

    /// The manual gives only the range, 2 to 11; within it the divider is taken to work like the Cortex-M4's.
    [[nodiscard]] std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const override {
        return std::min<std::uint8_t>(extra_divide_cycles(op, rn, rm), 9);
    }

    [[nodiscard]] ExceptionTiming exceptions() const override {
        return {.entry = 12, .exit = 8, .tail_chain = 5, .fp_context = 17};
    }

private:
    /// An addend, and data to store, is needed a cycle after the rest.
    static int operands_ready(const Scoreboard& results, const Instruction& i) {
        const ResultSet later =
            addends_and_stored(i) | (extends_and_adds(i) && i.n != i.m ? reg_bit(i.n) : 0) | fp_results(fp_addend(i));
        return std::max(results.ready(inputs_of(i) & ~later), results.ready(later) - 1);
    }

    static void expect_results(Scoreboard& results, const Instruction& i, int slip) {
        const int latency = latency_of(i) + slip - (sets_flags_slowly(i) ? 1 : 0);
        results.keep_only(~(i.writes | fp_results(i.fp_writes)));
        if (latency > 1 && i.flow == Flow::Straight) {
            const ResultSet flags = i.sets_flags && has_shifted_register(i) ? late_flags : 0;
            results.expect(last_results(i) | fp_results(i.fp_writes) | flags, latency);
        }
    }

    MemoryWaits waits_;
};

} // namespace
} // namespace m33

std::unique_ptr<Timing> make_m33_timing(MemoryWaits waits) {
    return std::make_unique<m33::LatencyTiming>(std::move(waits));
}

} // namespace everycycle::sim::cortex_m
