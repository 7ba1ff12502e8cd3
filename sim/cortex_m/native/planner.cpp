#include "cortex_m/native/planner.hpp"

#include "cortex_m/native/access_planner.hpp"

#include <algorithm>
#include <ranges>

namespace everycycle::sim::cortex_m::native {

namespace {

using Action = PlannedStep::Action;

constexpr std::size_t usual_length = 16;
/// A loop is laid out again while the block is shorter than this, so that its passes share one exit.
constexpr std::size_t unrolled_length = 40;
/// A hot path ends where fewer than this share of its passes would still be on it.
constexpr float least_likelihood = 0.2F;
constexpr float likely_target = 0.6F;
constexpr float settled_bias = 0.97F;

bool needs_cpu(const Instruction& i) {
    const bool system = i.op >= Op::Svc && i.op <= Op::TestTarget;
    const bool spins = i.op == Op::B && i.condition == Condition::Always && i.imm == i.address;
    return i.op <= Op::FetchFault || system || spins || i.op == Op::Vmsr || (i.op == Op::Vmrs && !i.sets_flags);
}

/// It writes one ordinary register and nothing else, and cannot fail.
bool can_select(const Instruction& i) {
    const bool simple = (i.op >= Op::And && i.op <= Op::Clz) || i.op == Op::Mul || i.op == Op::Mls;
    return simple && !i.sets_flags && i.d != sp_reg && i.d != pc_reg;
}

bool can_leave_before(const PlannedStep& step) {
    return (step.tested && step.action != Action::Select) || step.access.guarded || step.checks_deadline ||
           step.checks_fpu || step.checks_divisor || step.checks_stack_limit || step.action >= Action::Errand ||
           is_computed_branch(step.instruction);
}

void find_live_flags(std::vector<PlannedStep>& steps) {
    FlagSet live = all_flags;
    for (PlannedStep& step : steps | std::views::reverse) {
        step.live_after = step.action == Action::Errand ? all_flags : live;
        if (can_leave_before(step)) {
            live = all_flags;
        } else if (step.action != Action::Skip) {
            const Instruction& i = step.instruction;
            live = (live & ~flags_written(i)) | flags_read(i) | flags_read(i.condition);
        }
    }
}

} // namespace

/// The planning of one block.
class Planner::Walk {
public:
    Walk(Planner& planner, const BlockKey& key, bool hot)
        : planner_(planner), cpu_(planner.cpu_), plan_{key, hot, {}}, values_(cpu_.registers()) {}

    Plan run() && {
        plan_.steps.reserve(usual_length);
        Retirement last{.timing = {.state = plan_.key.timing}, .next = plan_.key.pc, .next_it = plan_.key.it};
        do {
            visits_.push_back({last.next, frames_.back().activation});
            add_step(last);
            last = plan_.steps.back().retirement;
        } while (goes_on(plan_.steps.back()));
        find_live_flags(plan_.steps);
        return std::move(plan_);
    }

private:
    struct Frame {
        Address return_address = 0;
        /// Tells apart the visits to one address by different calls.
        unsigned activation = 0;
    };
    struct Visit {
        Address address;
        unsigned activation;
        bool operator==(const Visit&) const = default;
    };

    void add_step(const Retirement& previous) {
        const bool first = plan_.steps.empty();
        PlannedStep& step = plan_.steps.emplace_back();
        step.instruction = planner_.fetch(previous.next, previous.next_it);
        step.timing = previous.timing.state;
        const Instruction& i = step.instruction;
        const Mode mode = plan_.key.mode;
        step.checks_deadline = (mode == Mode::Careful || mode == Mode::Probe) && !i.it.active();
        if (const Mark* mark = mode == Mode::Single ? nullptr : cpu_.ledger().observed(i.address, i.it).mark) {
            // Translated code records only a mark that it cannot leave half done.
            step.records_mark = i.op == Op::Nop && !is_conditional(i) && !mark->calls_back && mode != Mode::Probe;
            if (!step.records_mark) {
                step.action = Action::Mark;
                return;
            }
        }
        step.tested = is_conditional(i) && !(first && plan_.key.passes);
        if (step.tested && !plan_condition(step)) {
            return;
        }
        plan_execution(step);
    }

    /// False if that settles the whole step.
    bool plan_condition(PlannedStep& step) {
        const Instruction& i = step.instruction;
        const Retirement skipped = planner_.retirement(step, false, i.end());
        if (can_select(i) && skipped.timing == planner_.retirement(step, true, i.end()).timing) {
            step.action = Action::Select;
            step.retirement = skipped;
            values_.forget(i.writes);
            return false;
        }
        const float pass_rate = plan_.hot ? planner_.habits_.pass_rate(i.address).value_or(0.5F) : 1;
        const float bias = std::max(pass_rate, 1 - pass_rate);
        likelihood_ *= bias;
        step.erratic = bias < settled_bias;
        if (pass_rate > 0.5F) {
            step.otherwise = skipped;
            return true;
        }
        step.action = Action::Skip;
        step.retirement = skipped;
        if (i.flow != Flow::Straight && !is_computed_branch(i) && i.op != Op::Bl) {
            step.otherwise = planner_.retirement(step, true, i.imm);
        }
        return false;
    }

    void plan_execution(PlannedStep& step) {
        const Instruction& i = step.instruction;
        const Features& features = cpu_.ledger().features();
        step.checks_fpu = i.uses_fpu() && !std::exchange(fpu_checked_, true);
        step.checks_divisor = i.timing == TimingClass::Divide && cpu_.traps().divide_by_zero;
        step.checks_stack_limit = features.v8 && (i.writes & reg_bit(sp_reg)) != 0;

        std::optional<KnownValues::Value> loaded;
        if (const std::optional<Facts> facts = usual_errand(i)) {
            step.action = Action::Errand;
            step.facts = *facts;
        } else if (needs_cpu(i) || (i.transfers() && !plan_transfer(step, loaded))) {
            step.action = Action::HandOver;
            return;
        }
        const std::optional<Address> next = i.flow == Flow::Straight ? i.end() : plan_branch(step);
        if (!next) {
            step.action = Action::Dispatch;
            return;
        }
        step.retirement = planner_.retirement(step, true, *next);
        values_.execute(i, loaded);
        if (i.flow == Flow::Straight && !i.sets_flags && i.d < sp_reg && i.writes == reg_bit(i.d) &&
            values_.of(i, i.d).is_certain()) {
            step.constant = values_.of(i, i.d).offset;
        }
    }

    [[nodiscard]] bool is_retry() const { return plan_.steps.size() == 1 && plan_.key.attempt != 0; }

    std::optional<Facts> usual_errand(const Instruction& i) {
        if (plan_.key.mode == Mode::Single || plan_.key.mode == Mode::Probe || !can_be_errand(i)) {
            return std::nullopt;
        }
        if (!i.transfers()) {
            constexpr std::uint32_t cps_disables = 0x10;
            const Facts guess{.raises_priority =
                                  is_retry() ? plan_.key.lesson != 0 : i.op == Op::Cps && (i.imm & cps_disables) != 0};
            return is_retry() ? guess : planner_.habits_.errand(i.address).value_or(guess);
        }
        if (const KnownValues::Value address = values_.address_of(i); is_retry() || address.is_certain()) {
            return device_facts(cpu_.machine().bus(), i, is_retry() ? plan_.key.lesson : address.offset);
        }
        return planner_.habits_.errand(i.address);
    }

    bool plan_transfer(PlannedStep& step, std::optional<KnownValues::Value>& loaded) {
        const Instruction& i = step.instruction;
        const bool loads_sp = (i.writes & reg_bit(sp_reg)) != 0 && (!i.writeback || i.n != sp_reg);
        if ((i.stores() && plan_.key.mode == Mode::Probe) || (loads_sp && step.checks_stack_limit)) {
            return false;
        }
        const KnownValues::Value address = values_.address_of(i);
        const bool retry = is_retry();
        const Address guess = retry ? plan_.key.lesson : guess_address(i, address);
        const std::optional<Access> access = direct_access(cpu_, planner_.code_, i, guess);
        if (!access && (address.is_certain() || !plan_fallback_access(step))) {
            return false;
        }
        if (access) {
            step.access = *access;
        }
        step.facts.memory = step.access.memory;
        step.facts.misalignment = step.access.misalignment;
        guards_.place(plan_.steps, address, retry);

        if (access && i.op == Op::Load && i.size == 4) {
            const std::uint32_t word = *cpu_.machine().bus().peek(guess, Width::Word);
            const bool fixed = address.is_certain() && access->memory->kind == MemoryKind::Flash;
            loaded = fixed ? KnownValues::Value::constant(word)
                           : values_.fresh(address.sample == guess ? std::optional{word} : std::nullopt);
        }
        return true;
    }

    [[nodiscard]] Address guess_address(const Instruction& i, const KnownValues::Value& address) const {
        if (address.is_certain()) {
            return address.offset;
        }
        // Past the first instruction, a sample is only as good as the guesses that led to it.
        const std::optional<Address> met = planner_.habits_.data_address(i.address);
        if (address.sample && (plan_.steps.size() == 1 || !met)) {
            return met ? *address.sample : *address.sample & ~3U;
        }
        return met.value_or(near_stack());
    }

    /// A guess that cannot be translated must not keep the instruction off the fast path for good.
    bool plan_fallback_access(PlannedStep& step) {
        const std::optional<Access> access = direct_access(cpu_, planner_.code_, step.instruction, near_stack());
        step.access = access.value_or(Access{});
        return access.has_value();
    }

    [[nodiscard]] Address near_stack() const {
        constexpr Address longest_transfer = 128;
        const Address sp = cpu_.registers().r[sp_reg];
        const Memory* stack = cpu_.machine().bus().memory_at(sp - 1);
        return stack == nullptr ? sp : std::max(sp - longest_transfer, stack->range.first);
    }

    std::optional<Address> plan_branch(PlannedStep& step) {
        const Instruction& i = step.instruction;
        const std::optional<Address> target = is_computed_branch(i) ? predict(step) : i.imm;
        if (i.flow == Flow::Call) {
            frames_.push_back({i.end(), ++activations_});
        } else if (i.flow == Flow::Return && frames_.size() > 1 && target == frames_.back().return_address) {
            frames_.pop_back();
        } else if (i.flow == Flow::Return) {
            frames_ = {{0, ++activations_}};
        }
        return target;
    }

    std::optional<Address> predict(PlannedStep& step) {
        const Instruction& i = step.instruction;
        if (!plan_.hot) {
            return std::nullopt;
        }
        std::optional<Address> target;
        if (i.flow == Flow::Return && frames_.size() > 1 && (i.op != Op::Bx || i.m == lr_reg)) {
            target = frames_.back().return_address;
        } else if (const auto usual = planner_.habits_.usual_target(i.address);
                   usual && usual->share >= likely_target) {
            target = usual->address;
            likelihood_ *= usual->share;
        }
        const bool sure =
            target && i.op == Op::Bx && values_.of(i, i.m).is_certain() && values_.of(i, i.m).offset == *target + 1;
        if (target && !sure) {
            step.expected_target = *target + 1;
        }
        return target;
    }

    bool goes_on(const PlannedStep& step) {
        const Retirement& end = step.retirement;
        const std::size_t length = plan_.steps.size();
        if (step.action >= Action::Dispatch || end.reaches_breakpoint || plan_.key.mode == Mode::Single) {
            return false;
        }
        if (!plan_.hot) {
            return length < longest_cold_plan && !end.taken && !step.otherwise;
        }
        const bool branches = step.instruction.flow != Flow::Straight;
        if (length == longest_plan || (branches && (likelihood_ < least_likelihood || length > longest_plan * 3 / 4))) {
            return false;
        }
        const Visit next{end.next, frames_.back().activation};
        if (next == visits_.front()) {
            const std::size_t pass = std::exchange(visits_, {}).size();
            return length + pass <= unrolled_length;
        }
        // An inner loop gets a block of its own.
        return !end.taken || std::ranges::find(visits_, next) == visits_.end();
    }

    Planner& planner_;
    Cpu& cpu_;
    Plan plan_;
    KnownValues values_;
    GuardSharing guards_;
    std::vector<Frame> frames_{1};
    std::vector<Visit> visits_;
    unsigned activations_ = 0;
    float likelihood_ = 1;
    bool fpu_checked_ = false;
};

Plan Planner::plan(const BlockKey& key, bool hot) { return Walk(*this, key, hot).run(); }

const Instruction& Planner::fetch(Address address, ItState it) {
    const Instruction& instruction = cpu_.ledger().fetch(address, it);
    if (const Memory* memory = cpu_.machine().bus().memory_at(address)) {
        code_.note_code(*memory, address, instruction.length);
    }
    return instruction;
}

Retirement Planner::retirement(const PlannedStep& step, bool executed, Address next) {
    const Instruction& i = step.instruction;
    Ledger& ledger = cpu_.ledger();
    const Facts facts = executed ? step.facts : Facts{.executed = false};
    const bool taken = executed && i.flow != Flow::Straight;
    const bool changes_cell = !ledger.observed(i.address, i.it).cell.contains(next);
    return {.timing = ledger.timing().step(step.timing, i, facts, fetch(next, i.it_after())),
            .next = next,
            .next_it = i.it_after(),
            .executed = executed,
            .taken = taken,
            .reaches_breakpoint = ledger.observed(next, i.it_after()).breakpoint,
            .event = trace_kind(i.flow, taken, changes_cell)};
}

Retirement Planner::exception_return(const PlannedStep& step) {
    return {.timing = cpu_.ledger().timing().step(step.timing, step.instruction, step.facts, after_exception_return),
            .next = after_exception_return.address,
            .taken = true};
}

} // namespace everycycle::sim::cortex_m::native
