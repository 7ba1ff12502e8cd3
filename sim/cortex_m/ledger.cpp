#include "cortex_m/ledger.hpp"

#include <algorithm>
#include <cstring>

namespace everycycle::sim::cortex_m {

namespace {

/// Several times the largest microcontroller firmware. Only a program counter that has run away gets there.
constexpr std::size_t most_sites = std::size_t{1} << 20;
constexpr std::uint32_t bx_lr = 0x4770;

std::uint16_t halfword_at(const Memory& memory, Address address) {
    std::uint16_t halfword = 0;
    std::memcpy(&halfword, memory.at(address), sizeof halfword);
    return halfword;
}

std::optional<std::uint32_t> bits_at(const Memory* memory, Address address) {
    if (memory == nullptr || !memory->holds(address, 2)) {
        return std::nullopt;
    }
    const std::uint32_t first = halfword_at(*memory, address);
    if (!starts_wide(static_cast<std::uint16_t>(first))) {
        return first;
    }
    return memory->holds(address, 4) ? std::optional{first << 16U | halfword_at(*memory, address + 2)} : std::nullopt;
}

bool is_flash(const Memory* memory) { return memory != nullptr && memory->kind == MemoryKind::Flash; }

} // namespace

std::optional<TraceKind> trace_kind(Flow flow, bool taken, bool changes_cell) {
    if (taken && flow == Flow::Call) {
        return TraceKind::Call;
    }
    if (taken && flow == Flow::Return) {
        return TraceKind::Return;
    }
    return changes_cell ? std::optional{taken ? TraceKind::Jump : TraceKind::FallThrough} : std::nullopt;
}

Cause operand_cause(const Instruction& instruction) {
    return instruction.timing == TimingClass::Divide ? Cause::Divide : Cause::Execution;
}

std::optional<Address> line_entered(const Instruction& instruction, unsigned line_bytes) {
    const Address line = (instruction.end() - 1) & ~(line_bytes - 1);
    return line >= instruction.address ? std::optional{line} : std::nullopt;
}

Ledger::Ledger(Machine& machine, Registers& registers)
    : machine_(machine), registers_(registers), features_(features_of(machine.spec())),
      flash_cache_(machine.arena(), machine.bus().memories()), predictor_(machine.arena()) {
    set_flash(machine.spec().flash);
}

Ledger::Site& Ledger::look_up(Address address) {
    const Address number = address / page_bytes;
    Pages::value_type*& recent = recent_[number % recent_.size()];
    recent = &*pages_.try_emplace(number).first;
    Site*& site = recent->second[address % page_bytes / 2];
    return site != nullptr ? *site : *(site = &add_site(address));
}

const Instruction* Ledger::last_decoded(Address address) const {
    const auto page = pages_.find(address / page_bytes);
    const Site* site = page == pages_.end() ? nullptr : page->second[address % page_bytes / 2];
    return site != nullptr ? &site->instruction : nullptr;
}

Ledger::Site& Ledger::add_site(Address address) {
    if (sites_.size() >= most_sites) {
        machine_.stop({.reason = StopReason::Fault,
                       .address = address,
                       .message = "execution ran through more than the limit of 1,048,576 different instructions"});
    }
    Site& site = sites_.emplace_back();
    site.cost.address = address;
    site.memory = is_execute_never(address) ? nullptr : machine_.bus().memory_at(address);
    decode_into(site, address, {});
    return site;
}

void Ledger::refresh(Site& site, Address address, ItState it) {
    if (site.instruction.it != it || bits_at(site.memory, address).value_or(0) != site.instruction.bits) {
        decode_into(site, address, it);
    }
    if (site.memory != nullptr && site.memory->holds(address, sizeof site.word)) {
        site.bytes = site.memory->at(address);
        std::memcpy(&site.word, site.bytes, sizeof site.word);
    }
    if (site.generation != generation_) {
        site.generation = generation_;
        site.observed = {machine_.partition().cell_at(address), machine_.mark_at(address),
                         machine_.breakpoints().contains(address)};
        site.last.reset();
    }
}

void Ledger::decode_into(Site& site, Address address, ItState it) const {
    const auto& stubs = machine_.spec().stubs;
    const std::optional<std::uint32_t> bits = bits_at(site.memory, address);
    site.last.reset();
    if (std::ranges::any_of(stubs, [&](const auto& stub) { return stub.entry == address; })) {
        site.instruction = decode(address, bx_lr, {}, features_);
        site.instruction.op = Op::Stub;
        site.instruction.bits = bits.value_or(0);
    } else if (bits) {
        site.instruction = decode(address, *bits, it, features_);
    } else {
        site.instruction = {.address = address, .op = Op::FetchFault, .it = it};
    }
}

const Step& Ledger::step_of(Site& site, const Instruction& instruction, const Facts& facts, const Instruction& next) {
    auto& last = site.last;
    if (site.steps_before_keeping != 0) {
        --site.steps_before_keeping;
        return unkept_step_ = timing_->step(state_, instruction, facts, next);
    }
    const bool is_new = !last;
    if (is_new) {
        last = std::make_unique<Site::Transition>();
    }
    if (is_new || last->from != state_ || last->facts != facts || last->next_address != next.address ||
        last->next_bits != next.bits) {
        *last = {state_, facts, next.address, next.bits, timing_->step(state_, instruction, facts, next)};
    }
    return last->step;
}

void Ledger::retire(const Instruction& instruction, const Outcome& outcome, Address next) {
    // A copy, because a store may have rewritten the instruction that the caller refers to.
    const Instruction done = instruction;
    Site& site = site_at(done.address, done.it);
    const Site& following = site_at(next, done.it_after());
    const bool taken = done.flow != Flow::Straight && outcome.facts.executed;

    book(site, done, outcome, following.instruction);
    if (taken && flash_cache_.active() && is_flash(following.memory)) {
        spend(site, Cause::FlashWait, flash_cache_.fetch(*following.memory, next, machine_.now()));
    }
    registers_.r[pc_reg] = next;
    registers_.it = done.it_after();

    if (const auto kind = trace_kind(done.flow, taken, !site.observed.cell.contains(next))) {
        machine_.trace().record({.cycle = machine_.now(),
                                 .to = next,
                                 .link = *kind == TraceKind::Call ? done.end() : 0,
                                 .sp = registers_.r[sp_reg],
                                 .kind = *kind});
    }
    if (following.observed.breakpoint) {
        reach_breakpoint();
    }
}

void Ledger::retire_exception_return(const Instruction& instruction, const Outcome& outcome) {
    book(site_at(instruction.address, instruction.it), instruction, outcome, after_exception_return);
}

void Ledger::book(Site& site, const Instruction& instruction, const Outcome& outcome, const Instruction& next) {
    const Facts& facts = outcome.facts;
    const Step& step = step_of(site, instruction, facts, next);
    const Cycles total = step.cycles.total();
    // The access itself may have changed the flash's timing, and so the price.
    const Cycles paid = std::exchange(prepaid_, 0);
    site.cost.cycles.add(step.cycles);
    site.cost.cycles[Cause::LoadStore] += paid - std::min(paid, total);
    counters_.cycles.add(step.cycles);
    counters_.cycles[Cause::LoadStore] += paid - std::min(paid, total);
    machine_.scheduler().advance(total - std::min(paid, total));
    state_ = step.state;

    const bool taken = instruction.flow != Flow::Straight && facts.executed;
    ++site.cost.executions;
    site.cost.taken += taken ? 1 : 0;
    const Traffic traffic = traffic_of(instruction, facts.executed);
    ++counters_.instructions;
    counters_.branches += taken ? 1 : 0;
    counters_.loads += traffic == Traffic::Load ? 1 : 0;
    counters_.stores += traffic == Traffic::Store ? 1 : 0;

    if (facts.executed && timing_->depends_on_operands(instruction)) {
        spend(site, operand_cause(instruction), timing_->operand_cycles(instruction.op, outcome.rn, outcome.rm));
    }
    if (flash_cache_.active()) {
        book_cached_flash(site, instruction, outcome);
    }
    if (step.misprediction != 0 && predictor_.mispredicts(instruction.address, taken)) {
        spend(site, Cause::BranchRefill, step.misprediction);
    }
}

void Ledger::book_cached_flash(Site& site, const Instruction& instruction, const Outcome& outcome) {
    const unsigned line_bytes = flash_cache_.line_bytes();
    const std::optional<Address> entered = line_entered(instruction, line_bytes);
    if (entered && is_flash(site.memory) && site.memory->range.contains(*entered)) {
        spend(site, Cause::FlashWait, flash_cache_.fetch(*site.memory, *entered, machine_.now()));
    }
    const Memory* data = outcome.facts.memory;
    if (outcome.facts.executed && instruction.transfers() && !instruction.stores() && is_flash(data)) {
        spend(site, Cause::FlashWait, read_flash(*data, outcome.data_address, instruction.size, machine_.now()));
    }
}

Cycles Ledger::read_flash(const Memory& memory, Address address, unsigned size, Cycles now) {
    const unsigned line_bytes = flash_cache_.line_bytes();
    const std::uint64_t last = std::min<std::uint64_t>(std::uint64_t{address} + size - 1, memory.range.last);
    Cycles wait = 0;
    for (std::uint64_t line = std::max(address & ~(line_bytes - 1), memory.range.first); line <= last;
         line += line_bytes) {
        wait += flash_cache_.read(memory, static_cast<Address>(line), now + wait);
    }
    return wait;
}

void Ledger::spend(Site& site, Cause cause, Cycles cycles) {
    site.cost.cycles[cause] += cycles;
    counters_.cycles[cause] += cycles;
    machine_.scheduler().advance(cycles);
}

void Ledger::advance_to_access(const Instruction& instruction, const Facts& facts) {
    // A load into the PC has no price until its target is known.
    if (instruction.flow == Flow::Straight && prepaid_ == 0) {
        const Instruction& next = fetch(instruction.end(), instruction.it_after());
        prepaid_ = step_of(site_at(instruction.address, instruction.it), instruction, facts, next).cycles.total();
        prepaid_for_ = instruction.address;
        machine_.scheduler().advance(prepaid_);
    }
    machine_.scheduler().run_due();
}

void Ledger::charge(Address address, Cause cause, Cycles cycles) {
    if (prepaid_ != 0) {
        book_elapsed(cost_at(prepaid_for_), Cause::LoadStore, std::exchange(prepaid_, 0));
    }
    spend(entry_for(address), cause, cycles);
}

void Ledger::reach_breakpoint() {
    breakpoint_reached_ = true;
    machine_.scheduler().request_attention();
}

bool Ledger::set_flash(FlashSpec flash) {
    flash.wait_states = machine_.spec().forced_flash_wait.value_or(flash.wait_states);
    if (timing_ && flash == flash_) {
        return false;
    }
    flash_ = flash;
    timing_ = make_timing(machine_.spec(), flash, machine_.bus().memories());
    exception_timing_ = timing_->exceptions();
    flash_cache_.configure(flash);
    state_ = {};
    ++generation_;
    return true;
}

std::vector<InstructionCost> Ledger::costs() const {
    std::vector<InstructionCost> costs;
    costs.reserve(sites_.size());
    for (const auto& [number, page] : pages_) {
        for (const Site* site : page) {
            if (site != nullptr && site->cost != InstructionCost{.address = site->cost.address}) {
                costs.push_back(site->cost);
            }
        }
    }
    return costs;
}

void Ledger::clear_costs() {
    for (Site& site : sites_) {
        site.cost = {.address = site.cost.address};
    }
}

} // namespace everycycle::sim::cortex_m
