#include "arm7/alu.hpp"
#include "arm7/engine.hpp"
#include "arm7/execute.hpp"
#include "arm7/handlers.hpp"

#include <utility>

namespace everycycle::sim::arm7 {

namespace {

/// Bounds the trace that a burst needs room for, and the stack that it takes in an unoptimised build.
constexpr Budget longest_burst = 2048;
static_assert(longest_burst <= Trace::longest_burst);
/// Within a block's length of an event, instructions are executed one at a time.
constexpr Budget longest_block = 256;
constexpr std::size_t most_instructions = 32;

/// Turns the instructions from one site on into the slots of its block.
class BlockBuilder {
public:
    BlockBuilder(Cpu& cpu, Code& code, Site& head) : space_(cpu.space), code_(code), head_(head), block_(head.block) {}

    void build() {
        Site* site = &head_;
        for (bool goes_on = true; goes_on; site = block_.next) {
            add(*site);
            const Instruction& instruction = site->instruction;
            if (instruction.flow != Flow::Straight && instruction.condition == Condition::Always) {
                break;
            }
            block_.next = &code_.site_at(site->location + instruction.length);
            goes_on = instruction.flow == Flow::Straight && !site->falls_out_of_cell() && may_join(*block_.next);
            if (!goes_on) {
                push(*site, handlers::fall_through).amount = site->falls_out_of_cell() ? 1 : 0;
            }
        }
        block_.gate = head_.breakpoint || head_.marked ? Block::closed : block_.longest;
    }

private:
    [[nodiscard]] bool may_join(const Site& site) const {
        return site.plain && !site.breakpoint && !site.marked && block_.sites.size() < most_instructions &&
               block_.longest < longest_block;
    }

    Slot& push(Site& site, Handler handler) {
        const Instruction& instruction = site.instruction;
        return block_.slots.emplace_back(Slot{handler, &site, instruction.imm, instruction.d, instruction.n,
                                              instruction.m, instruction.amount,
                                              static_cast<std::uint16_t>(block_.cycles)});
    }

    void add(Site& site) {
        const Instruction& instruction = site.instruction;
        if (site.fetched_line) {
            push(site, handlers::fetch_line).imm = *site.fetched_line;
        }
        const std::size_t first = block_.slots.size();
        const bool is_local =
            instruction.op == Op::B && instruction.flow == Flow::Jump && site.cell.contains(instruction.imm);
        const bool is_guarded = is_local || instruction.condition != Condition::Always;
        if (is_guarded) {
            push(site,
                 is_local ? handlers::local_branch(instruction.condition) : handlers::guard(instruction.condition));
        }
        if (!is_local) {
            add_work(site);
        }
        if (instruction.is_direct_branch()) {
            block_.target = &code_.site_at(instruction.imm | (site.location & 1U));
        }
        const Cycles cycles = site.cycles;
        if (is_guarded) {
            block_.slots[first].amount = block_.slots.size() - first - 1;
            block_.slots[first].cycles = cycles - site.price_if_skipped.cycles.total();
        }
        // The waits after a branch do not count, as no instruction of the block starts after them.
        const unsigned waits = (site.fetched_line ? 1 : 0) + (instruction.transfers() ? 1 : 0);
        block_.longest +=
            cycles + waits * space_.longest_wait() + (instruction.multiplies() ? most_multiplier_cycles : 0);
        block_.cycles += cycles;
        block_.price.add(site.price);
        block_.sites.push_back(&site);
    }

    void add_work(Site& site) {
        const Instruction& instruction = site.instruction;
        const bool is_literal = add_literal(site);
        if (instruction.op == Op::StoreMultiple && instruction.moves(pc_reg)) {
            push(site, handlers::expose_pc).imm = stored_pc(instruction);
        } else if (!is_literal && (instruction.n == pc_reg || instruction.m == pc_reg)) {
            push(site, handlers::expose_pc).imm = pc_operand(instruction);
        }
        if (!is_literal && instruction.op < Op::B) {
            add_operation(site);
        }
        if (instruction.flow != Flow::Straight) {
            add_branch(site);
        }
    }

    bool add_literal(Site& site) {
        const Instruction& instruction = site.instruction;
        const Address address = instruction.pc_value() + instruction.imm;
        if (!instruction.is_literal_load() || instruction.width != Width::Word || address % 4 != 0 ||
            space_.reads.kind_at(address) == PageTable::None) {
            return false;
        }
        const Memory* memory = space_.memory_at(address);
        Slot& slot =
            push(site, space_.is_accelerated(memory) ? handlers::load_accelerated_literal : handlers::load_literal);
        slot.imm = address;
        slot.amount = space_.reads.kind_at(address);
        slot.m = static_cast<Reg>(cause_of_data_wait(memory));
        slot.cycles = space_.waits(memory, Width::Word).nonsequential;
        return true;
    }

    void add_operation(Site& site) {
        const Instruction& instruction = site.instruction;
        Slot& slot = push(site, handlers::operation(instruction));
        if (instruction.is_multiple()) {
            const Place from_zero = place_of(instruction, {});
            slot.imm = instruction.list;
            slot.d = from_zero.address;
            slot.m = instruction.writeback ? from_zero.updated_base : 0;
            slot.amount = 4 * (instruction.accesses() - 1);
        }
    }

    void add_branch(Site& site) {
        const Instruction& instruction = site.instruction;
        const bool exchanges = instruction.op == Op::Bx;
        Slot& slot = push(site, handlers::branch(instruction));
        slot.m = exchanges ? instruction.m : pc_reg;
        slot.imm = instruction.op == Op::Bl ? site.location + instruction.length : exchanges ? ~0U : ~1U;
        slot.amount = exchanges ? 0 : site.location & 1U;
    }

    const AddressSpace& space_;
    Code& code_;
    Site& head_;
    Block& block_;
};

/// Runs from block to block in bursts, with one look at the time for each block.
class BlockEngine final : public Engine {
public:
    explicit BlockEngine(const EngineParts& parts)
        : scheduler_(parts.machine.scheduler()), trace_(parts.machine.trace()), cpu_(parts.cpu), code_(parts.code),
          pipeline_(parts.pipeline) {
        cpu_.code = &code_;
    }

    Site* run(Site& site, Cycles deadline) override {
        // So near an event, a block would seldom fit, and is not worth building.
        constexpr Budget worth_building = 64;
        const auto budget = static_cast<Budget>(std::min<Cycles>(deadline - scheduler_.now(), longest_burst));
        Block& block = site.block;
        if (block.slots.empty() && budget >= worth_building) {
            BlockBuilder{cpu_, code_, site}.build();
        }
        if (block.slots.empty() || budget <= block.longest) {
            pipeline_.fetch(site);
            return &site;
        }
        TraceEvent* const first_event = cpu_.trace = trace_.room();
        cpu_.burst_end = scheduler_.now() + budget;
        block.slots.front().handler(cpu_, block.slots.data(), &site, budget);
        trace_.commit(static_cast<std::size_t>(cpu_.trace - first_event));
        scheduler_.advance(budget - cpu_.left);
        return std::exchange(cpu_.handed_over, nullptr);
    }

private:
    Scheduler& scheduler_;
    Trace& trace_;
    Cpu& cpu_;
    Code& code_;
    Pipeline& pipeline_;
};

} // namespace

std::unique_ptr<Engine> make_block_engine(const EngineParts& parts) { return std::make_unique<BlockEngine>(parts); }

} // namespace everycycle::sim::arm7
