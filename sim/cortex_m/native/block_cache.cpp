#include "cortex_m/native/block_cache.hpp"

#include "cortex_m/native/translator.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

void book_passes(const Booking& booking, std::uint64_t passes, const BlockCache::Book& book) {
    if (passes != 0) {
        InstructionCost addition{.executions = passes, .taken = booking.taken ? passes : 0};
        addition.cycles.add(booking.cycles, passes);
        book(*booking.cost, addition);
    }
}

} // namespace

Block& BlockCache::make(BlockKey key, RegisterMap registers, bool hot) {
    drop_all_if_due();
    Plan plan = planner_.plan(key, hot);
    // Planning may have found code where stores could reach it, perhaps its own.
    while (drop_all_if_due()) {
        plan = planner_.plan(key, false);
    }
    Block& block = blocks_.emplace_back(runtime_.memory());
    block.registers = plan.hot ? choose_registers(plan, registers) : registers;
    translate(runtime_, habits_, plan, flush_to_zero_, block);
    index_.put(block);
    if (plan.hot) {
        cool_what_is_passed_by(plan);
    }
    return block;
}

/// The blocks along a hot path have run as often as its first, but from now on only side exits lead to them.
void BlockCache::cool_what_is_passed_by(const Plan& plan) {
    for (std::size_t index = 1; index < plan.steps.size(); ++index) {
        const PlannedStep& step = plan.steps[index];
        if (const PlannedStep& before = plan.steps[index - 1]; before.retirement.taken || before.tested) {
            const Block* block = find(step.timing, step.instruction.address, step.instruction.it, Mode::Fast);
            if (block != nullptr && block->passes_until_hot != nullptr) {
                *block->passes_until_hot = Block::passes_while_cold;
            }
        }
    }
}

Block& BlockCache::follow(Exit& exit, const BlockKey& key) {
    const std::uint64_t generation = generation_;
    Block* const known = find(key);
    Block& block = known != nullptr ? *known : make(key, exit.block->registers, false);
    if (generation == generation_ && exit.jump_end != 0) {
        link(exit, block);
    }
    return block;
}

void BlockCache::link(Exit& exit, Block& block) {
    if (has_room_for_more()) {
        translate_link(runtime_, habits_, exit, block);
        block.linked_from.push_back(&exit);
    }
}

Block& BlockCache::promote(Block& block) {
    const std::uint64_t generation = generation_;
    Block& better = make(block.key, block.registers, true);
    if (generation == generation_) {
        better.cold = &block;
        *std::exchange(block.passes_until_hot, nullptr) = never;
        for (Exit* exit : std::exchange(block.linked_from, {})) {
            link(*exit, better);
        }
    }
    return better;
}

void BlockCache::add_landing(const Exit& exit, Address target) {
    const Retirement retirement = planner_.retirement(exit.dispatch->step, true, target);
    if (has_room_for_more()) {
        translate_landing(runtime_, habits_, exit, retirement);
    }
}

void BlockCache::add_exception_return(const Exit& exit, std::uint32_t exc_return) {
    const Retirement retirement = planner_.exception_return(exit.dispatch->step);
    if (has_room_for_more()) {
        translate_exception_return(runtime_, habits_, exit, retirement, exc_return);
    }
}

bool BlockCache::has_room_for_more() {
    outdated_ |= code_.breached() || runtime_.full();
    return !outdated_;
}

void BlockCache::allow_flush_to_zero() { outdated_ |= !std::exchange(flush_to_zero_, true); }

bool BlockCache::drop_all_if_due() {
    if (!outdated_ && !code_.breached() && !runtime_.full()) {
        return false;
    }
    settle_all();
    index_.clear();
    blocks_.clear();
    habits_.forget_counts();
    code_.forget_translations();
    runtime_.clear();
    outdated_ = false;
    ++generation_;
    return true;
}

void BlockCache::settle(Block& block, const Book& book) {
    std::array<std::uint64_t, longest_plan> left_after; // NOLINT(*-member-init): only the part in use is cleared
    std::fill_n(left_after.begin(), block.bookings.size() + 1, 0);
    for (Exit* exit : block.exits) {
        const std::uint64_t passes = exit->passes.take();
        left_after[exit->steps] += passes;
        if (exit->last) {
            book_passes(*exit->last, passes, book);
        }
    }
    std::uint64_t passes = 0;
    for (std::size_t steps = block.bookings.size(); steps > 0; --steps) {
        passes += left_after[steps];
        book_passes(block.bookings[steps - 1], passes, book);
    }
    for (Block::Surcharge& surcharge : block.surcharges) {
        InstructionCost addition;
        addition.cycles[surcharge.cause] = surcharge.cycles.take();
        book(*surcharge.cost, addition);
    }
}

void BlockCache::settle_all() {
    const Book book = [](InstructionCost& cost, const InstructionCost& addition) { cost.add(addition); };
    // A window asks often, and most blocks have not run since.
    const auto was_taken = [](const Exit* exit) { return exit->passes.has_grown(); };
    for (Block& block : blocks_) {
        if (std::ranges::any_of(block.exits, was_taken)) {
            settle(block, book);
        }
    }
}

} // namespace everycycle::sim::cortex_m::native
