#include "c166/code.hpp"

#include "c166/binding.hpp"
#include "c166/execute.hpp"
#include "c166/memory_map.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace everycycle::sim::c166 {

namespace {

constexpr std::size_t landing_count = 4096;

std::uint64_t key_of(Address address, Context context) {
    std::uint64_t key = context.sequence.remaining;
    for (const bool flag :
         {context.sequence.extended_sfrs, context.sequence.overrides_pages, context.stepped_pointer, context.wrote_sfr,
          context.set_flags, context.wrote_sp, context.wrote_psw, context.injected}) {
        key = key << 1 | (flag ? 1 : 0);
    }
    return key << 32 | address;
}

/// Compilers use ZEROS and ONES for the constants that an instruction on memory has no room for.
void fold_constant(Slot& slot) {
    Place& source = slot.places[1];
    const std::optional<Sfr> sfr = source.pages == hidden::system_pages ? named_sfr(source) : std::nullopt;
    if (slot.operation <= Operation::Mov && (sfr == sfr::zeros || sfr == sfr::ones)) {
        source = {.value = static_cast<std::uint16_t>(sfr == sfr::ones ? 0xFFFF : 0), .is_byte = source.is_byte};
    }
}

/// The core executes one at a time whatever has more to it than its body does.
Handler first_handler(const Slot& slot) {
    const bool may_wait = slot.target != nullptr && slot.target->address == slot.address;
    if (is_system(slot.operation) || slot.fall_crosses || slot.breakpoint || slot.marked || slot.intercepted ||
        may_wait) {
        return leave;
    }
    return body_with_md(slot);
}

} // namespace

Code::Code(const Machine& machine, const Spec& spec, MemoryMap& map, const std::uint8_t* memory)
    : machine_(machine), spec_(spec), map_(map), memory_(memory), landings_(landing_count) {}

std::array<std::uint8_t, 4> Code::bytes_at(Address address) const {
    std::array<std::uint8_t, 4> bytes{};
    for (unsigned index = 0; index < bytes.size(); ++index) {
        bytes[index] = memory_[in_segment_of(address, address + index)];
    }
    return bytes;
}

bool Code::has_code_at(Address address) const {
    const auto code = std::bit_cast<std::uint32_t>(bytes_at(address));
    return map_.is_loaded(address) ||
           (code != 0 && code != ~0U && map_.region_at(address) >= MemoryMap::Region::InternalRam);
}

std::optional<Instruction> Code::instruction_at(Address address) const {
    const std::optional<Instruction> instruction =
        address % 2 == 0 && has_code_at(address) ? c166::decode(bytes_at(address)) : std::nullopt;
    return instruction && (spec_.v2 || !instruction->form().needs_v2()) ? instruction : std::nullopt;
}

Slot& Code::slot_at(Address address, Context context) {
    return slots_.try_emplace(key_of(address, context), Slot{.handler = leave, .address = address, .context = context})
        .first->second;
}

/// A function's own first return tells whether it is called from other segments.
std::optional<Instruction> Code::return_of(Address function) const {
    constexpr Address longest_function = 0x4000;
    Address address = function;
    for (std::optional<Instruction> instruction = instruction_at(address);
         instruction && address - function < longest_function; instruction = instruction_at(address)) {
        if (is_return(instruction->form().operation)) {
            return instruction;
        }
        address = in_segment_of(address, address + instruction->form().length);
    }
    constexpr std::uint8_t near_return = 0xCB;
    constexpr std::uint8_t far_return = 0xDB;
    return c166::decode(std::array<std::uint8_t, 2>{far_targets_.contains(function) ? far_return : near_return});
}

bool Code::decode_anew(Slot& slot) {
    slot.intercepted = std::ranges::count(machine_.spec().stubs, slot.address, &Stub::entry) > 0;
    const std::optional<Instruction> instruction =
        slot.intercepted ? return_of(slot.address) : instruction_at(slot.address);
    if (!instruction) {
        return false;
    }
    const unsigned length = instruction->form().length;
    bind_operands(slot, *instruction);
    slot.next = &slot_at(in_segment_of(slot.address, slot.address + length),
                         bind_timing(slot, *instruction, spec_.timing, map_));
    fold_constant(slot);
    slot.cell = machine_.partition().cell_at(slot.address);
    slot.fall_crosses = (slot.conditional || !is_branch(slot.operation)) && !slot.cell.contains(slot.next->address);
    slot.breakpoint = machine_.breakpoints().contains(slot.address);
    slot.marked = machine_.mark_at(slot.address) != nullptr;
    link(slot, instruction->target(slot.address));
    slot.body = handler_for(slot);
    slot.handler = first_handler(slot);
    slot.decoded = true;
    decoded_.push_back(&slot);
    map_.note_code(slot.address);
    map_.note_code(in_segment_of(slot.address, slot.address + length - 2));
    return true;
}

/// True for four bytes of program memory that take two fetches.
bool Code::straddles(Address address) const {
    const std::optional<Instruction> instruction = address % 4 == 2 ? instruction_at(address) : std::nullopt;
    return instruction && instruction->form().length == 4 && map_.is_program_memory(address);
}

void Code::link(Slot& slot, std::optional<Address> target) {
    const Timing& timing = spec_.timing;
    slot.target = &nowhere_;
    slot.untaken_cycles = 0;
    if (!target) {
        return;
    }
    const bool predicted_taken = *target <= slot.address;
    const unsigned surprise = slot.conditional ? timing.mispredicted : 0;
    slot.target = slot.cached_target = &slot_at(*target, {slot.sequence});
    slot.jump_crosses = !slot.cell.contains(*target);
    slot.untaken_cycles = static_cast<std::uint8_t>(predicted_taken ? surprise : 0);
    slot.taken_cycles = slot.cached_cycles = static_cast<std::uint8_t>(
        timing.taken + (predicted_taken ? 0 : surprise) + (straddles(*target) ? timing.misaligned_target : 0));
    if (timing.cached_jump && !is_call(slot.operation)) {
        const bool both_straddle = straddles(*target) && straddles(in_segment_of(*target, *target + 4));
        slot.cached_cycles = *timing.cached_jump + (both_straddle ? timing.misaligned_target : 0);
        slot.cached_target =
            &slot_at(*target, {.sequence = slot.sequence, .injected = map_.fetch_states(*target, 4) != 0});
    }
    if (stack_words(slot.operation) == 2) {
        far_targets_.insert(*target);
    }
}

void Code::aim(Slot& branch, Address address) {
    const Context context{branch.sequence};
    const std::uint64_t key = branch.sequence.remaining == 0 ? address : key_of(address, context);
    Landing& landing = landings_[address / 2 % landing_count];
    if (landing.key != key) {
        const Timing& timing = spec_.timing;
        landing = {key, &slot_at(address, context),
                   static_cast<std::uint8_t>(timing.taken + (straddles(address) ? timing.misaligned_target : 0))};
    }
    branch.target = landing.slot;
    branch.taken_cycles = landing.cycles;
    branch.jump_crosses = !branch.cell.contains(address);
}

bool Code::forget() {
    settle_counts();
    for (Slot* slot : std::exchange(decoded_, {})) {
        slot->handler = leave;
        slot->decoded = false;
    }
    std::ranges::fill(landings_, Landing{});
    stale_ = false;
    return true;
}

Counters Code::counters_of(const Slot& slot, const SlotCounts& counts) const {
    const std::uint64_t times = counts.executions;
    const auto& [first, second] = slot.places;
    const Use use = first.mode == Mode::Memory ? use_of(slot.operation, 0) : Use{};
    const int words = stack_words(slot.operation);
    const bool loads = use.read || second.mode == Mode::Memory || words < 0;
    const bool stores = use.written || words > 0;
    Counters counters{.instructions = times,
                      .loads = loads ? times : 0,
                      .stores = stores ? (is_branch(slot.operation) ? counts.taken : times) : 0,
                      .branches = counts.taken};
    const unsigned own = slot.cycles - slot.fetch_cycles - slot.stall_cycles;
    const bool divides = is_among(slot.operation, Operation::Div, Operation::Divlu);
    const unsigned execution = divides ? std::min<unsigned>(own, spec_.timing.ordinary) : own;
    counters.cycles[Cause::Execution] = times * execution;
    counters.cycles[Cause::Divide] = times * (own - execution);
    counters.cycles[Cause::FlashWait] = times * slot.fetch_cycles;
    counters.cycles[Cause::Interlock] = times * slot.stall_cycles;
    counters.cycles[Cause::LoadStore] = counts.waits;
    counters.cycles[Cause::BranchRefill] = counts.refill + (times - counts.taken) * slot.untaken_cycles;
    return counters;
}

void Code::settle_counts() {
    for (Slot* slot : decoded_) {
        if (const SlotCounts counts = std::exchange(slot->counts, {}); counts.executions != 0) {
            settled_.add(slot->address, counters_of(*slot, counts));
        }
    }
}

SettledCosts& Code::costs() {
    settle_counts();
    return settled_;
}

/// The word of a far call that the trace leaves out counts as its target's.
int Code::stack_growth(Address address) const {
    const int entry = far_targets_.contains(address) ? 2 : 0;
    const std::optional<Instruction> instruction =
        address_space.contains(address) ? instruction_at(address) : std::nullopt;
    if (!instruction || is_branch(instruction->form().operation)) {
        return entry;
    }
    Slot slot;
    bind_operands(slot, *instruction);
    const auto& [first, second] = slot.places;
    if (named_sfr(first) == sfr::sp && second.mode == Mode::Constant &&
        (slot.operation == Operation::Add || slot.operation == Operation::Sub)) {
        return entry + static_cast<std::int16_t>(second.value) * (slot.operation == Operation::Sub ? 1 : -1);
    }
    return entry + 2 * stack_words(slot.operation);
}

} // namespace everycycle::sim::c166
