#include "cortex_m/native/native_engine.hpp"

#include "cortex_m/native/access_planner.hpp"
#include "cortex_m/native/block_cache.hpp"
#include "cortex_m/native/fpu.hpp"
#include "cortex_m/native/idle_probe.hpp"
#include "cortex_m/native/walker.hpp"
#include "cortex_m/transfer.hpp"

namespace everycycle::sim::cortex_m {

namespace native {
namespace {

/// An instruction that meets more kinds of address than this leaves the further ones to the `Cpu`.
constexpr std::uint8_t most_attempts = 12;

/// The dispatcher: enters translated code, and deals with whatever made it come back. Each of its steps gives the
/// block to enter next, or null to `resume` from wherever the core then stands.
class NativeEngine final : public Engine {
public:
    explicit NativeEngine(Cpu& cpu) : cpu_(cpu) {}

    void run() override {
        context_.steady_reads.clear();
        started_at_ = scheduler_.now();
        Block* block = scheduler_.now() < scheduler_.deadline() ? nullptr : single_step();
        while (block != nullptr || (block = resume()) != nullptr) {
            Exit& exit = enter(*block);
            block = exit.kind == Exit::Kind::Deadline ? nullptr : serve(exit);
        }
        // It will most likely go on here, straight away or after a handler.
        cache_.index().expect(ledger_.state(), regs_.r[pc_reg]);
        cache_.index().expect({}, regs_.r[pc_reg]);
    }

    void invalidate() override { cache_.invalidate(); }
    void settle_counts() override { cache_.settle_all(); }

    void before_write(const Memory& memory, Address address, std::uint32_t size) override {
        if (cache_.code().is_code(memory, address, size)) {
            cache_.invalidate();
            probe_.note_unknown();
        } else if (probe_.watching()) {
            probe_.note_write({memory.at(address), size});
        }
    }

private:
    [[gnu::always_inline]] Block* block_here(Mode mode) {
        // FPSCR's mode changes only between blocks, and every such change is followed by this.
        if ((regs_.fpscr & fpscr_flush_to_zero) != 0) {
            cache_.allow_flush_to_zero();
        }
        Block* const known = cache_.find(ledger_.state(), regs_.r[pc_reg], regs_.it, mode);
        return known != nullptr ? known : walk_or_make(mode);
    }

    [[gnu::noinline]] Block* walk_or_make(Mode mode) {
        return mode != Mode::Single && walker_.takes_turn(scheduler_.now() == started_at_)
                   ? walk()
                   : &cache_.make({ledger_.state(), regs_.r[pc_reg], regs_.it, mode});
    }

    Block* walk_or_follow(Exit& exit, const BlockKey& key) {
        return cache_.find(key) == nullptr && walker_.takes_turn(key.mode == Mode::Careful) ? walk()
                                                                                            : &cache_.follow(exit, key);
    }

    Block* walk() {
        while (!must_stop()) {
            const Instruction i = instruction_here();
            if (!walker_.can_walk(i)) {
                break;
            }
            if (!noting_cost(i, [&] { return walker_.step(i); })) {
                hand_over(i);
            }
            if (Walker::ends_walk(i)) {
                break;
            }
        }
        return nullptr;
    }

    /// The instruction must now run, whatever the time.
    Block* single_step() {
        cpu_.pass_mark();
        return block_here(Mode::Single);
    }

    [[gnu::always_inline]] Exit& enter(Block& block) {
        static_assert(IdleProbe::longest_interval < Sample::longest_gap);
        const Cycles deadline = scheduler_.deadline();
        Exit& exit = runtime_.enter(block, probe_.watching() ? deadline : std::min(deadline, probe_.due()));
        if (probe_.watching()) {
            BlockCache::settle(block, note_cost_);
        }
        return exit;
    }

    [[gnu::noinline]] Block* serve(Exit& exit) {
        if (exit.kind >= Exit::Kind::FpuNotReady) {
            context_.steady_reads.clear();
        }
        switch (exit.kind) {
        case Exit::Kind::Onward: return exit.jump_end != 0 ? walk_or_follow(exit, exit.target) : nullptr;
        case Exit::Kind::NearDeadline: return near_deadline(exit);
        case Exit::Kind::Upkeep: return keep_up(*exit.block);
        case Exit::Kind::WrongGuess: return guess_again(exit);
        case Exit::Kind::Mark: probe_.note_unknown(); return single_step();
        case Exit::Kind::FpuNotReady: return prepare_fpu();
        case Exit::Kind::Deadline:
        case Exit::Kind::Disturbed: break;
        case Exit::Kind::Breakpoint: ledger_.reach_breakpoint(); break;
        case Exit::Kind::HandOver: hand_over(instruction_here()); break;
        case Exit::Kind::NewTarget: take_new_target(exit); break;
        case Exit::Kind::ExceptionReturn:
            probe_.note_unknown();
            cpu_.leave_exception(exit.target.pc, exit.target.lesson);
            break;
        case Exit::Kind::StackOverflow:
            probe_.note_unknown();
            cpu_.stack_overflow(instruction_here());
            break;
        }
        return nullptr;
    }

    [[nodiscard]] bool must_stop() const {
        return !regs_.thumb || (scheduler_.now() >= scheduler_.deadline() && !regs_.it.active());
    }

    /// Goes on from a boundary between instructions. Null at the end of the run.
    [[gnu::always_inline]] Block* resume() {
        while (!must_stop()) {
            if (!probe_.watching() && scheduler_.now() >= probe_.due()) {
                probe_.start();
            }
            if (probe_.watching()) {
                probe_.look();
            }
            if (Block* const block = block_here(probe_.watching() ? Mode::Probe : Mode::Fast)) {
                return block;
            }
        }
        if (probe_.watching()) {
            probe_.give_up();
        }
        return nullptr;
    }

    Block* near_deadline(Exit& exit) {
        if (must_stop()) {
            return nullptr;
        }
        const Cycles reach = scheduler_.now() + exit.block->longest;
        if (reach < scheduler_.deadline()) {
            if (reach >= probe_.due()) {
                probe_.start();
            }
            return probe_.watching() ? nullptr : exit.block;
        }
        if (Block* const cold = exit.block->cold) {
            cache_.link(exit, *cold);
            return cold;
        }
        return walk_or_follow(exit, {exit.target.timing, exit.target.pc, exit.target.it, Mode::Careful});
    }

    /// Leaving has flushed a full batch.
    Block* keep_up(Block& block) {
        return block.passes_until_hot != nullptr && *block.passes_until_hot == 0 ? &cache_.promote(block) : &block;
    }

    Block* guess_again(Exit& exit) {
        const Instruction& i = instruction_here();
        BlockKey key = exit.target;
        key.flags = {};
        ++key.attempt;
        key.lesson =
            i.transfers() ? transfer_address(i, regs_) : cpu_.raises_priority(i, i.op == Op::Msr ? regs_.r[i.n] : 0);
        if (key.attempt > most_attempts || !learn(i, key, *exit.block)) {
            hand_over(i);
            return nullptr;
        }
        return &cache_.follow(exit, key);
    }

    /// False if translated code cannot do what the key asks for.
    bool learn(const Instruction& i, const BlockKey& key, const Block& from) {
        if (!i.transfers()) {
            cache_.habits().note_errand(i.address, {.raises_priority = key.lesson != 0});
            return true;
        }
        if (const std::optional<Facts> facts = device_facts(bus_, i, key.lesson)) {
            if (!from.hot) {
                cache_.habits().note_errand(i.address, *facts);
            }
            Errand errand{i, *facts};
            return can_be_linked(key.mode) && cpu_.can_reach(errand, key.lesson);
        }
        const bool is_direct = direct_access(cpu_, cache_.code(), i, key.lesson).has_value();
        if (is_direct) {
            cache_.habits().note_data_address(i.address, key.lesson);
        }
        return is_direct;
    }

    /// The instruction must now run, even if saving the FP context has taken it past the deadline.
    Block* prepare_fpu() {
        probe_.note_unknown();
        return cpu_.prepare_fpu(instruction_here()) ? block_here(Mode::Single) : nullptr;
    }

    /// Takes a copy, since a store may rewrite the instruction.
    void hand_over(const Instruction i) {
        if (i.op == Op::Vmrs || i.op == Op::Vmsr) {
            move_fpscr(i, regs_);
            probe_.note_unknown();
            return ledger_.retire(i, {}, i.end());
        }
        const Address address = i.transfers() ? transfer_address(i, regs_) : 0;
        const std::uint64_t unsteady = bus_.unsteady_accesses();
        const std::uint64_t watched = cpu_.machine().watched_accesses();
        noting_cost(i, [&] {
            cpu_.interpret(i);
            return true;
        });
        if ((!i.transfers() && i.op != Op::Mrs) || i.flow != Flow::Straight) {
            probe_.note_unknown();
        }
        if (cpu_.machine().watched_accesses() != watched) {
            probe_.note_unknown();
            context_.steady_reads.clear();
        } else if (!SteadyReads::can_serve(i) || bus_.unsteady_accesses() != unsteady || regs_.r[pc_reg] != i.end()) {
            context_.steady_reads.clear();
        } else if (const std::optional<Facts> facts = device_facts(bus_, i, address)) {
            context_.steady_reads.note(i, {SteadyReads::tag(i, facts->private_bus), address, regs_.r[i.d]});
        }
    }

    /// Tells the probe what `execute` adds to the instruction's cost, and passes its answer on.
    template <typename Execute> bool noting_cost(const Instruction& i, Execute execute) {
        if (!probe_.watching()) {
            return execute();
        }
        InstructionCost& cost = ledger_.cost_at(i.address);
        const InstructionCost before = cost;
        const bool answer = execute();
        probe_.note_cost(cost, cost - before);
        return answer;
    }

    void take_new_target(const Exit& exit) {
        const PlannedStep& step = exit.dispatch->step;
        const std::uint32_t target = context_.branch_target;
        const Outcome outcome{.facts = step.facts,
                              .data_address =
                                  step.access.address.value_or(step.access.window.first + context_.data_offset)};
        if (returns_from_exception(step.instruction, target, regs_)) {
            cache_.add_exception_return(exit, target);
        } else if (target % 2 != 0 && bus_.memory_at(target) != nullptr) {
            cache_.add_landing(exit, target - 1);
        }
        probe_.note_unknown();
        if (step.instruction.interworks()) {
            cpu_.branch_exchange(step.instruction, outcome, target);
        } else {
            ledger_.retire(step.instruction, outcome, target - 1);
        }
    }

    const Instruction& instruction_here() { return ledger_.fetch(regs_.r[pc_reg], regs_.it); }

    Cpu& cpu_;
    Registers& regs_ = cpu_.registers();
    Ledger& ledger_ = cpu_.ledger();
    Scheduler& scheduler_ = cpu_.machine().scheduler();

    Bus& bus_ = cpu_.machine().bus();
    Runtime runtime_{cpu_};
    Context& context_ = runtime_.context();
    BlockCache cache_{runtime_};
    Walker walker_{cpu_};
    Cycles started_at_ = 0;
    IdleProbe probe_{cpu_, context_};
    BlockCache::Book note_cost_ = [this](InstructionCost& cost, const InstructionCost& addition) {
        cost.add(addition);
        probe_.note_cost(cost, addition);
    };
};

} // namespace
} // namespace native

std::unique_ptr<Engine> make_native_engine(Cpu& cpu) {
    const auto& host = asmjit::CpuInfo::host().features().x86();
    if (!host.hasAVX2() || !host.hasBMI() || !host.hasBMI2() || !host.hasLZCNT() || !host.hasFMA()) {
        return nullptr;
    }
    try {
        return std::make_unique<native::NativeEngine>(cpu);
    } catch (const std::bad_alloc&) {
        return nullptr;
    }
}

} // namespace everycycle::sim::cortex_m
