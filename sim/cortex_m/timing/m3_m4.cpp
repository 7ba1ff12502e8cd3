#include "cortex_m/timing/arithmetic.hpp"
#include "cortex_m/timing/fetch_queue.hpp"
#include "cortex_m/timing/m3_m4_rules.hpp"
#include "cortex_m/timing/models.hpp"

namespace everycycle::sim::cortex_m {

namespace m3_m4 {
namespace {

struct Variant {
    /// The M3. The M4 does any multiply in one cycle.
    bool multiplies_in_steps;
    bool folds_after_sp_write;
};

/// The pipeline in the cycle in which an instruction has issued. Hazards are those towards the next instruction.
/// Counts include that cycle.
struct State {
    std::uint64_t running : 1 = 0;
    std::uint64_t queue : FetchQueue::saved_bits = 0;

    /// Until execute is free.
    std::uint64_t executing : 6 = 0;
    /// Until data leaves the bus that fetches use.
    std::uint64_t data_on_bus : 6 = 0;
    /// Until the write buffer is empty.
    std::uint64_t writing : 6 = 0;
    /// Execute may take more than a cycle, so the fetch unit does not count on the decoder emptying.
    std::uint64_t may_stall : 1 = 0;

    /// The next instruction cannot leave decode until execute is free: if it is executed, and if it is skipped.
    std::uint64_t blocks_executed : 1 = 0;
    std::uint64_t blocks_skipped : 1 = 0;
    /// The next instruction may issue in the last cycle of this one: if it does nothing, and if it works on `lane`.
    std::uint64_t hides_idle : 1 = 0;
    std::uint64_t hides_work : 1 = 0;
    std::uint64_t lane : 4 = 0;
    /// This is a long multiply, and an MLA that overlaps it may be overlapped in turn.
    std::uint64_t starts_chain : 1 = 0;
    /// The next instruction branches to an LR that is being written.
    std::uint64_t lr_is_late : 1 = 0;

    /// The next instruction is an IT that was decoded with this one, whose result is in `folded_result` (else PC).
    std::uint64_t folded : 1 = 0;
    std::uint64_t folded_result : 4 = 0;

    /// Until the FPU's result is in `fpu_result`.
    std::uint64_t fpu_working : 4 = 0;
    std::uint64_t fpu_result : 5 = 0;
    std::uint64_t unused : 4 = 0;
};

/// After this many cycles of one instruction, all that goes on beside it has come to rest.
constexpr unsigned longest_count = 63;
/// The state may not depend on operands, so fetching goes on for as long as usual ones take.
constexpr unsigned usual_operand_cycles = 3;

/// Transfers overlap only within one memory, or on one bus of devices.
unsigned lane_of(const Facts& facts) {
    if (facts.memory != nullptr) {
        return 2 + facts.memory->bank % 14U;
    }
    return facts.private_bus ? 1 : 0;
}

bool takes_operand_cycles(const Variant& variant, const Instruction& instruction) {
    return instruction.timing == TimingClass::Divide || (variant.multiplies_in_steps && is_long_multiply(instruction));
}

/// Takes one instruction through fetch, decode and execute, cycle by cycle.
class Passage {
public:
    Passage(const Variant& variant, const MemoryWaits& waits, TimingState state, const Instruction& instruction,
            const Facts& facts, const Instruction& next)
        : variant_(variant), waits_(waits), instruction_(instruction), facts_(facts), next_(next),
          before_(std::bit_cast<State>(state.pipeline)), flash_(waits.flash(), state.flash, instruction.address),
          queue_(waits, flash_, static_cast<std::uint16_t>(before_.queue), instruction.address),
          executing_(before_.executing), data_on_bus_(before_.data_on_bus), writing_(before_.writing),
          fpu_working_(before_.fpu_working) {}

    Step run() {
        if (!before_.running) {
            start();
        }
        wait_for_issue();
        execute();
        if (facts_.executed && (instruction_.flow != Flow::Straight || instruction_.op == Op::Isb)) {
            if (next_.op == Op::FetchFault) {
                return {.cycles = cycles_};
            }
            branch();
        } else {
            note_hazards();
        }
        return {.cycles = cycles_, .state = saved()};
    }

private:
    static int halfwords(const Instruction& instruction) { return instruction.length / 2; }

    [[nodiscard]] bool does_nothing() const { return instruction_.timing == TimingClass::Nop || is_skipped(); }
    /// A conditional branch outside an IT block is executed even when it is not taken.
    [[nodiscard]] bool is_skipped() const { return !facts_.executed && instruction_.it.active(); }

    [[nodiscard]] bool branches_in_decode() const {
        return instruction_.op == Op::B || instruction_.op == Op::Bl ||
               (branches_to_lr(instruction_) && !before_.lr_is_late &&
                !(facts_.executed && next_.op == Op::FetchFault));
    }

    [[nodiscard]] bool may_overlap() const {
        if (does_nothing()) {
            // Anything narrow before an IT looks like a folded pair, which overlaps only as a real transfer would.
            return (before_.hides_idle && (instruction_.wide() || next_.op != Op::It)) ||
                   (before_.hides_work && instruction_.transfers());
        }
        return before_.hides_work && (!instruction_.transfers() || before_.lane == lane_of(facts_));
    }

    [[nodiscard]] bool fpu_is_ready() const {
        return fpu_working_ == 0 || !instruction_.uses_fpu() || !facts_.executed ||
               (fpu_working_ == 1 && !needs_at_issue(instruction_, before_.fpu_result));
    }

    void count_down() {
        for (unsigned* count : {&executing_, &data_on_bus_, &writing_, &fpu_working_}) {
            *count -= *count > 0 ? 1 : 0;
        }
    }

    void end_cycle(bool fetches) {
        if (fetches) {
            queue_.fetch(data_on_bus_ > 0);
        } else {
            queue_.idle(data_on_bus_ > 0);
        }
        count_down();
    }

    /// Fetches until `instruction` can be decoded, and returns how many cycles that took.
    unsigned fill(const Instruction& instruction) {
        unsigned cycles = 0;
        for (; !queue_.holds(halfwords(instruction)); ++cycles) {
            flash_cycles_ += queue_.waits_for_flash() ? 1 : 0;
            end_cycle(true);
        }
        return cycles;
    }

    void charge_refill(unsigned cycles) {
        const unsigned for_flash = std::min(flash_cycles_, cycles);
        charge(cycles_, Cause::FlashWait, for_flash);
        charge(cycles_, Cause::BranchRefill, cycles - for_flash);
    }

    /// A reset or an exception has paid for the quickest refill.
    void start() {
        constexpr unsigned quickest_fill = 2;
        queue_.jump(instruction_.address);
        charge_refill(fill(instruction_) - quickest_fill);
        executing_ = 1;
    }

    void wait_for_issue() {
        const bool blocked = is_skipped() ? before_.blocks_skipped : before_.blocks_executed;
        const unsigned cycles_shared = may_overlap() ? 1 : 0;
        Cause cause = Cause::Interlock;
        bool decoded = false;
        bool was_held = false;
        while (!decoded || executing_ > cycles_shared || !fpu_is_ready()) {
            const bool arrived = decoded || queue_.holds(halfwords(instruction_));
            if (!arrived && queue_.waits_for_flash()) {
                cause = Cause::FlashWait;
            }
            if (executing_ == 0) {
                charge(cycles_, decoded ? Cause::FpuStall : cause, 1);
            }
            const bool held = arrived && blocked && executing_ > 0;
            const bool decodes = arrived && !decoded && !held;
            const bool expects_issue = arrived && (executing_ > 0 ? !before_.may_stall : !was_held);
            sees_next_ = queue_.holds(FetchQueue::word);
            flash_cycles_ = 0;
            if (decodes && branches_in_decode()) {
                decode_branch();
            } else if (redirected_) {
                end_cycle(queue_.has_room_behind_branch());
            } else {
                end_cycle(queue_.has_room(expects_issue ? halfwords(instruction_) : 0));
            }
            decoded |= decodes;
            was_held = held;
        }
        overlapped_ = executing_ > 0;
    }

    /// The target is fetched before the condition is known.
    void decode_branch() {
        if (facts_.executed) {
            queue_.jump(next_.address);
            redirected_ = true;
            end_cycle(true);
        } else {
            queue_.fetch_in_vain(instruction_.op == Op::B ? instruction_.imm : instruction_.address, data_on_bus_ > 0);
            count_down();
        }
    }

    void execute() {
        after_.folded = next_.op == Op::It && sees_next_ && folds_it(instruction_, variant_.folds_after_sp_write);
        if (!redirected_) {
            queue_.take(halfwords(instruction_) + (after_.folded ? 1 : 0));
        }
        ByCause<std::uint16_t> own;
        own[Cause::Execution] = 1;
        if (facts_.executed && instruction_.transfers()) {
            transfer(own);
        } else if (facts_.executed) {
            compute(own);
        }
        executing_ = static_cast<unsigned>(own.total());
        if (facts_.executed && takes_operand_cycles(variant_, instruction_)) {
            executing_ += usual_operand_cycles;
        }
        if (overlapped_) {
            --own[own[Cause::LoadStore] > 0 ? Cause::LoadStore : Cause::Execution];
        }
        cycles_.add(own);
    }

    void compute(ByCause<std::uint16_t>& own) {
        const bool in_steps = variant_.multiplies_in_steps;
        switch (instruction_.timing) {
        case TimingClass::MultiplyAccumulate: charge(own, Cause::Execution, in_steps ? 1 : 0); break;
        case TimingClass::LongMultiply:
        case TimingClass::LongMultiplyAccumulate: charge(own, Cause::Execution, in_steps ? 2 : 0); break;
        case TimingClass::Divide: charge(own, Cause::Divide, 1); break;
        case TimingClass::WriteSystem:
        case TimingClass::ChangeMask: charge(own, Cause::Execution, facts_.raises_priority ? 1 : 0); break;
        case TimingClass::Barrier: charge(own, Cause::LoadStore, writing_); break;
        default: charge(own, Cause::Execution, moves_register_pair(instruction_) ? 1 : 0);
        }
        if (const unsigned latency = fpu_latency(instruction_); latency > 0) {
            fpu_working_ = latency;
            before_.fpu_result = instruction_.fd;
        }
    }

    /// An address cycle, then a data cycle for each bus transfer.
    void transfer(ByCause<std::uint16_t>& own) {
        const bool stores = instruction_.stores();
        // A store puts out its address while the one before it ends; a load cannot.
        const unsigned delay = writing_ - (stores && writing_ > 0 ? 1 : 0);
        const unsigned transfers = words_of(instruction_) + split_transfers(instruction_, facts_);
        charge(own, Cause::LoadStore, delay + transfers);
        const unsigned waits = MemoryWaits::add_data_waits(own, flash_, instruction_, facts_);
        if (shares_bus_with_fetches()) {
            data_on_bus_ = delay + transfers + waits;
        }
        if (stores) {
            // The write buffer takes the last transfer, and waits in the core's place.
            writing_ = static_cast<unsigned>(own.total());
            const unsigned buffered = is_background_store(instruction_) ? 1 : 0;
            own[Cause::LoadStore] -= static_cast<std::uint16_t>(buffered + waits / transfers);
        }
        charge(own, Cause::Execution, instruction_.op == Op::TableBranch ? 1 : 0);
    }

    [[nodiscard]] bool shares_bus_with_fetches() const {
        const Memory* data = facts_.memory;
        if (queue_.on_system_bus()) {
            return data == nullptr ? !facts_.private_bus : data->range.first >= system_bus_start;
        }
        return data != nullptr && data->bank == queue_.memory().bank && waits_.has_one_port(*data);
    }

    /// The branch pays up to the cycle in which its target is decoded.
    void branch() {
        const bool target_is_late = instruction_.transfers() || adds_to_pc(instruction_);
        if (!redirected_) {
            queue_.jump(next_.address);
        }
        while (executing_ > 0) {
            flash_cycles_ += !target_is_late && queue_.waits_for_flash() ? 1 : 0;
            end_cycle(!target_is_late && (!redirected_ || queue_.has_room_behind_branch()));
        }
        const unsigned cycles = fill(next_);
        charge_refill(cycles);
        charge(cycles_, Cause::BranchRefill, 1);
        executing_ = 1;
        after_.lr_is_late = writes_lr() && branches_to_lr(next_);
    }

    [[nodiscard]] bool writes_lr() const {
        return facts_.executed && instruction_.flow != Flow::Call && (instruction_.writes & reg_bit(lr_reg)) != 0;
    }

    void note_hazards() {
        const Instruction& i = instruction_;
        after_.may_stall = executing_ > 1 || (does_nothing() ? may_overlap() : always_may_stall());
        if (after_.folded) {
            after_.folded_result = static_cast<unsigned>(std::countr_zero<RegSet>(i.writes | reg_bit(pc_reg)));
        }
        if (!facts_.executed) {
            return;
        }
        after_.lr_is_late = writes_lr() && branches_to_lr(next_);
        const bool address_is_late = (late_writes(i, variant_.multiplies_in_steps) & early_reads(next_)) != 0;
        const bool flags_are_late =
            i.op == Op::Mul && i.sets_flags && next_.op == Op::B && next_.condition != Condition::Always;
        after_.blocks_executed = address_is_late || flags_are_late;
        // Until the flags are known, so is not whether the address is needed.
        after_.blocks_skipped = address_is_late && next_.it.active() && (i.sets_flags || i.flags_suppressed);

        if (i.transfers()) {
            after_.hides_idle = (next_.timing == TimingClass::Nop || next_.it.active()) && hides_idle(i, next_);
            after_.hides_work = hides_transfer(i, next_);
            after_.lane = after_.hides_work ? lane_of(facts_) : 0;
        } else if (variant_.multiplies_in_steps && i.timing == TimingClass::LongMultiply) {
            after_.hides_work = after_.starts_chain = accumulates_onto(i.a, next_);
        } else {
            after_.hides_work = overlapped_ && before_.starts_chain && accumulates_onto(i.d, next_);
        }
    }

    [[nodiscard]] bool always_may_stall() const {
        const TimingClass kind = instruction_.timing;
        return instruction_.transfers() || kind == TimingClass::CompareBranch || kind == TimingClass::ReadSystem ||
               kind == TimingClass::WriteSystem;
    }

    /// Leaves out what is over before the next instruction can notice.
    [[nodiscard]] TimingState saved() {
        State& state = after_;
        state.running = 1;
        state.queue = queue_.saved();
        state.executing = std::min(executing_, longest_count);
        state.data_on_bus = std::min(data_on_bus_, longest_count);

        const unsigned writing_after = writing_ - std::min(writing_, executing_);
        const bool minds_writing = (next_.transfers() && !next_.stores()) || next_.timing == TimingClass::Barrier;
        if (writing_after > (minds_writing ? 0 : 1)) {
            state.writing = std::min<unsigned>(state.executing + writing_after, longest_count);
        }
        if (fpu_working_ > executing_ + (needs_at_issue(next_, before_.fpu_result) || state.folded ? 0 : 1)) {
            state.fpu_working = fpu_working_;
            state.fpu_result = before_.fpu_result;
        }
        if (executing_ == 1 && queue_.has_room() == queue_.has_room(halfwords(next_)) && !state.folded) {
            state.may_stall = 0;
        }
        return {.pipeline = std::bit_cast<std::uint64_t>(state), .flash = flash_.saved(next_.address)};
    }

    const Variant& variant_;
    const MemoryWaits& waits_;
    const Instruction& instruction_;
    const Facts& facts_;
    const Instruction& next_;
    State before_;
    State after_;
    FlashPort flash_;
    FetchQueue queue_;
    unsigned executing_;
    unsigned data_on_bus_;
    unsigned writing_;
    unsigned fpu_working_;

    ByCause<std::uint16_t> cycles_;
    /// Those of a refill in which the flash made the fetch wait.
    unsigned flash_cycles_ = 0;
    /// The halfword after a narrow instruction was in the decoder with it.
    bool sees_next_ = false;
    /// The queue already holds the target of this branch.
    bool redirected_ = false;
    bool overlapped_ = false;
};

/// A folded IT takes no cycle, and hands on the hazards of the instruction that carried it.
Step pass_folded_it(TimingState before, const Instruction& next) {
    auto state = std::bit_cast<State>(before.pipeline);
    const auto result = static_cast<Reg>(state.folded_result);
    state.blocks_executed = state.blocks_skipped = result != pc_reg && (early_reads(next) & reg_bit(result)) != 0;
    state.lr_is_late = result == lr_reg && branches_to_lr(next);
    state.folded = 0;
    state.folded_result = 0;
    return {.state = {.pipeline = std::bit_cast<std::uint64_t>(state), .flash = before.flash}};
}

class PipelineTiming final : public Timing {
public:
    PipelineTiming(Variant variant, MemoryWaits waits) : variant_(variant), waits_(std::move(waits)) {}

    [[nodiscard]] Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const override {
        if (std::bit_cast<State>(state.pipeline).folded && instruction.op == Op::It) {
            state.flash = FlashPort(waits_.flash(), state.flash, instruction.address).saved(next.address);
            return pass_folded_it(state, next);
        }
        return Passage(variant_, waits_, state, instruction, facts, next).run();
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& instruction) const override {
        return takes_operand_cycles(variant_, instruction);
    }

    [[nodiscard]] std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const override {
        return op == Op::Sdiv || op == Op::Udiv ? extra_divide_cycles(op, rn, rm)
                                                : extra_long_multiply_cycles(op, rn, rm);
    }

    [[nodiscard]] ExceptionTiming exceptions() const override {
        return {.entry = 12, .exit = 9, .tail_chain = 6, .fp_context = 17};
    }

private:
    Variant variant_;
    MemoryWaits waits_;
};

} // namespace
} // namespace m3_m4

std::unique_ptr<Timing> make_m3_m4_timing(const MachineSpec& spec, MemoryWaits waits) {
    const bool m3 = spec.core == CoreModel::CortexM3;
    return std::make_unique<m3_m4::PipelineTiming>(
        m3_m4::Variant{.multiplies_in_steps = m3, .folds_after_sp_write = m3 && spec.cortex_m.revision < 2},
        std::move(waits));
}

} // namespace everycycle::sim::cortex_m
