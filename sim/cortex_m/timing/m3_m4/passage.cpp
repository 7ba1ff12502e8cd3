#include "cortex_m/timing/m3_m4/passage.hpp"

#include <utility>

namespace everycycle::sim::cortex_m::m3_m4 {

namespace {

/// The state may not depend on operands, so fetching goes on for as long as usual ones take.
constexpr unsigned usual_operand_cycles = 3;

int halfwords(const Instruction& instruction) { return instruction.length / 2; }

unsigned capped(unsigned count) { return std::min(count, State::longest_count); }

/// Transfers follow each other without a gap only within one memory, or on one bus of devices.
unsigned lane_of(const Facts& facts) {
    if (facts.memory != nullptr) {
        return 2 + facts.memory->bank % 14U;
    }
    return facts.private_bus ? 1 : 0;
}

} // namespace

Passage::Passage(const Variant& variant, const MemoryWaits& waits, TimingState state, const Instruction& instruction,
                 const Facts& facts, const Instruction& next)
    : variant_(variant), instruction_(instruction), facts_(facts), next_(next),
      before_(std::bit_cast<State>(state.pipeline)), flash_(waits.flash(), state.flash, instruction.address),
      queue_(waits, flash_, static_cast<std::uint16_t>(before_.queue), instruction.address),
      executing_(before_.executing), data_on_bus_(before_.data_on_bus), data_is_late_(before_.data_is_late),
      just_wrote_(before_.just_wrote), writing_(before_.writing), fpu_working_(before_.fpu_working),
      fpu_result_(before_.fpu_result), lane_(before_.destination) {}

Step Passage::run() {
    if (!before_.running) {
        start();
    }
    wait_for_issue();
    execute();
    if (!facts_.executed || (instruction_.flow == Flow::Straight && instruction_.op != Op::Isb)) {
        note_hazards();
        note_overlap();
    } else if (next_.op != Op::FetchFault) {
        follow_branch();
    } else {
        // An exception return pays for its own refill, but sees a loaded EXC_RETURN a cycle late.
        charge(cycles_, Cause::BranchRefill, instruction_.transfers() ? 1 : 0);
        return {.cycles = cycles_};
    }
    return {.cycles = cycles_, .state = saved()};
}

void Passage::end_cycle(bool fetches, std::optional<Address> in_vain) {
    // Data goes first on the code bus. On the system bus fetches do, but memory must turn from writing first.
    const bool data_has_bus = data_on_bus_ > 0 && !data_is_late_;
    const bool data_yields = data_has_bus && queue_.claims_system_bus();
    const bool fetch_yields = queue_.on_system_bus() ? just_wrote_ : data_has_bus;
    if (in_vain) {
        queue_.fetch_in_vain(*in_vain, fetch_yields);
    } else if (fetches) {
        queue_.fetch(fetch_yields);
    } else {
        queue_.idle(fetch_yields);
    }
    just_wrote_ = data_has_bus && !data_yields && writing_ > data_on_bus_ && queue_.on_system_bus();
    if (data_yields) {
        charge(cycles_, Cause::LoadStore, executing_ > 0 ? 1 : 0);
    } else {
        count_down();
    }
}

void Passage::count_down() {
    data_is_late_ = false;
    for (unsigned* count : {&executing_, &data_on_bus_, &writing_, &fpu_working_}) {
        *count -= *count > 0 ? 1 : 0;
    }
}

/// A reset or an exception has paid for the quickest refill.
void Passage::start() {
    queue_.jump(instruction_.address);
    refill(instruction_, 2);
}

void Passage::wait_for_issue() {
    const bool blocked = is_skipped() ? before_.blocks_skipped : before_.blocks_executed;
    const unsigned overlap = may_overlap() ? before_.overlap : 0;
    Cause cause = Cause::Interlock;
    bool decoded = false;
    bool was_held = false;
    while (!decoded || (executing_ != 0 && executing_ != overlap) || !fpu_is_ready()) {
        const bool arrived = decoded || queue_.holds(halfwords(instruction_));
        if (!arrived && queue_.reads_slow_flash()) {
            cause = Cause::FlashWait;
        }
        if (executing_ == 0) {
            charge(cycles_, decoded ? Cause::FpuStall : cause, 1);
        }
        const bool held = arrived && blocked && executing_ > 0;
        const bool decodes = arrived && !decoded && !held;
        const bool expects_issue = arrived && (executing_ > 0 ? !before_.may_stall : !was_held);
        sees_next_ = queue_.holds(FetchQueue::word);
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
    shared_ = executing_;
}

/// The target is fetched before the condition is known.
void Passage::decode_branch() {
    if (facts_.executed) {
        queue_.jump(next_.address);
        redirected_ = true;
        end_cycle(true);
    } else {
        end_cycle(true, instruction_.op == Op::B ? instruction_.imm : instruction_.address);
    }
}

void Passage::follow_branch() {
    const bool target_is_late = instruction_.transfers() || adds_to_pc(instruction_);
    if (!redirected_) {
        queue_.jump(next_.address);
    }
    while (executing_ > 0) {
        flash_cycles_ += !target_is_late && queue_.waits_for_flash() ? 1 : 0;
        end_cycle(!target_is_late && (!redirected_ || queue_.has_room_behind_branch()));
    }
    refill(next_, 0);
    charge(cycles_, Cause::BranchRefill, 1);
    after_.lr_is_late = makes_lr_late();
}

void Passage::refill(const Instruction& instruction, unsigned paid) {
    unsigned cycles = 0;
    for (; !queue_.holds(halfwords(instruction)); ++cycles) {
        flash_cycles_ += queue_.waits_for_flash() ? 1 : 0;
        end_cycle(true);
    }
    const unsigned for_flash = std::min(std::exchange(flash_cycles_, 0), cycles - paid);
    charge(cycles_, Cause::FlashWait, for_flash);
    charge(cycles_, Cause::BranchRefill, cycles - paid - for_flash);
    // The cycle in which it is decoded is paid for.
    executing_ = 1;
}

bool Passage::branches_in_decode() const {
    const bool leaves_handler = facts_.executed && next_.op == Op::FetchFault;
    return instruction_.op == Op::B || instruction_.op == Op::Bl ||
           (branches_to_lr(instruction_) && !before_.lr_is_late && !leaves_handler);
}

bool Passage::may_overlap() const {
    if (!does_nothing()) {
        return before_.hides_work;
    }
    // Anything narrow before an IT is taken for a folded pair, which overlaps only as a real transfer would.
    const bool looks_folded = !instruction_.wide() && next_.op == Op::It && !variant_.early_revision;
    return (before_.hides_idle && !looks_folded) || (before_.hides_work && instruction_.transfers());
}

bool Passage::fpu_is_ready() const {
    return fpu_working_ == 0 || !instruction_.uses_fpu() || !facts_.executed ||
           (fpu_working_ == 1 && !needs_at_issue(instruction_, fpu_result_));
}

void Passage::execute() {
    after_.folded = next_.op == Op::It && sees_next_ && folds_it(variant_, instruction_);
    if (!redirected_) {
        queue_.take(halfwords(instruction_) + (after_.folded ? 1 : 0));
    }
    Costs own;
    own[Cause::Execution] = 1;
    if (facts_.executed && instruction_.transfers()) {
        transfer(own);
    } else if (facts_.executed) {
        compute(own);
    }
    executing_ = lead() + static_cast<unsigned>(own.total()) +
                 (facts_.executed && takes_operand_cycles(variant_, instruction_) ? usual_operand_cycles : 0);
    if (shared_ > 0) {
        --own[own[Cause::LoadStore] > 0 ? Cause::LoadStore : Cause::Execution];
    }
    cycles_.add(own);
}

void Passage::compute(Costs& own) {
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
        fpu_result_ = instruction_.fd;
    }
}

/// An address cycle, then a data cycle for each bus transfer.
void Passage::transfer(Costs& own) {
    const bool stores = instruction_.stores();
    const bool same_lane = std::exchange(lane_, lane_of(facts_)) == lane_of(facts_);
    const bool meets_fetches = shares_bus_with_fetches();

    // A store can put out its address while the one before it ends, and so can a load on the private bus. Memory that
    // has just been written takes a cycle to turn to reading, for a load or for a fetch.
    const bool fetch_turns_memory = just_wrote_ && queue_.claims_system_bus();
    const bool follows_write = stores || (same_lane && (facts_.private_bus || fetch_turns_memory));
    const unsigned behind_write = writing_ - (writing_ > 0 && follows_write ? 1 : 0);
    const unsigned turnaround = writing_ > 0 && same_lane && !follows_write ? 1 : 0;
    const unsigned delay = std::max(behind_write, shared_ > 0 && !same_lane ? 1U : 0U);
    const unsigned transfers = words_of(instruction_) + split_transfers(instruction_, facts_);
    charge(own, Cause::LoadStore, delay + transfers);
    const unsigned waits = MemoryWaits::add_data_waits(own, flash_, instruction_, facts_);

    address_waited_ = delay > turnaround;
    if (meets_fetches) {
        data_on_bus_ = lead() + delay + transfers + waits;
        data_is_late_ = address_waited_;
    }
    if (stores) {
        // The write buffer takes the last transfer, and waits in the core's place.
        writing_ = lead() + static_cast<unsigned>(own.total());
        const unsigned buffered = waits / transfers + (is_background_store(instruction_) ? 1 : 0);
        own[Cause::LoadStore] = static_cast<std::uint16_t>(own[Cause::LoadStore] - buffered);
    } else {
        data_phase_ = turnaround + waits + std::max(transfers - 1, 1U);
    }
    charge(own, Cause::Execution, instruction_.op == Op::TableBranch ? 1 : 0);
}

bool Passage::shares_bus_with_fetches() const {
    const Memory* data = facts_.memory;
    if (queue_.on_system_bus()) {
        return data == nullptr ? !facts_.private_bus : data->range.first >= system_bus_start;
    }
    return variant_.one_code_port && data != nullptr && data->bank == queue_.memory().bank;
}

void Passage::note_hazards() {
    after_.may_stall = may_stall();
    if (!facts_.executed) {
        return;
    }
    const Instruction& i = instruction_;
    const bool address_is_late = (late_writes(variant_, i) & early_reads(next_)) != 0;
    const bool flags_are_late = i.op == Op::Mul && i.sets_flags && next_.op == Op::B && reads_flags(next_);
    after_.blocks_executed = address_is_late || flags_are_late;
    // Until the flags are known, neither is whether the address is needed.
    after_.blocks_skipped = address_is_late && next_.it.active() && (i.sets_flags || i.flags_suppressed);
    after_.lr_is_late = makes_lr_late();
}

void Passage::note_overlap() {
    const Instruction& i = instruction_;
    const bool next_may_idle = next_.timing == TimingClass::Nop || next_.it.active();
    if (!facts_.executed) {
        after_.hides_idle = variant_.early_revision && i.transfers() && next_.transfers() && next_may_idle;
    } else if (i.transfers()) {
        after_.hides_idle = next_may_idle && hides_idle(i, next_);
        after_.hides_work = hides_transfer(variant_, i, next_, address_waited_);
    } else if (variant_.multiplies_in_steps && i.timing == TimingClass::LongMultiply) {
        after_.hides_work = after_.starts_chain = accumulates_onto(i.a, next_);
    } else {
        after_.hides_work = shared_ > 0 && before_.starts_chain && accumulates_onto(i.d, next_);
    }
    after_.overlap = after_.hides_idle || after_.hides_work ? capped(data_phase_) : 0;
}

bool Passage::may_stall() const {
    if (does_nothing()) {
        return may_overlap();
    }
    const TimingClass kind = instruction_.timing;
    return executing_ > 1 || instruction_.transfers() || kind == TimingClass::ReadSystem ||
           kind == TimingClass::WriteSystem || (kind == TimingClass::CompareBranch && !variant_.early_revision);
}

bool Passage::makes_lr_late() const {
    return instruction_.flow != Flow::Call && (instruction_.writes & reg_bit(lr_reg)) != 0 && branches_to_lr(next_);
}

/// Leaves out what is over before the next instruction can notice.
TimingState Passage::saved() {
    State& state = after_;
    state.running = 1;
    state.queue = queue_.saved();
    state.executing = capped(executing_);
    state.data_on_bus = capped(data_on_bus_);
    state.data_is_late = data_is_late_;
    state.just_wrote = just_wrote_;
    if (executing_ == 1 && !state.folded && queue_.has_room() == queue_.has_room(halfwords(next_))) {
        state.may_stall = 0;
    }

    const unsigned still_writing = writing_ - std::min(writing_, executing_);
    const bool next_minds_write = next_.timing == TimingClass::Barrier || (next_.transfers() && !next_.stores());
    if (still_writing > (next_minds_write ? 0 : 1) || (writing_ > 0 && queue_.on_system_bus())) {
        state.writing = std::min(writing_, capped(state.executing + still_writing));
    }
    if (state.folded) {
        state.destination = static_cast<unsigned>(std::countr_zero<RegSet>(instruction_.writes | reg_bit(pc_reg)));
    } else if (state.writing != 0 || (state.hides_work && instruction_.transfers())) {
        state.destination = lane_;
    }
    if (fpu_working_ > executing_ + (state.folded || needs_at_issue(next_, fpu_result_) ? 0 : 1)) {
        state.fpu_working = fpu_working_;
        state.fpu_result = fpu_result_;
    }

    return {.pipeline = std::bit_cast<std::uint64_t>(state), .flash = flash_.saved(next_.address)};
}

} // namespace everycycle::sim::cortex_m::m3_m4
