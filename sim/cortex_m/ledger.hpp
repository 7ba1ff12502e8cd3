#pragma once

#include "cortex_m/registers.hpp"
#include "cortex_m/timing/branch_predictor.hpp"
#include "cortex_m/timing/flash_cache.hpp"
#include "cortex_m/timing/timing.hpp"
#include "machine/machine.hpp"

#include <cstring>
#include <deque>
#include <map>
#include <memory_resource>
#include <utility>

namespace everycycle::sim::cortex_m {

/// What happened in one execution of an instruction.
struct Outcome {
    Facts facts;
    /// The lowest address of a transfer.
    Address data_address = 0;
    /// Rn and Rm before it ran, where its timing depends on them.
    std::uint32_t rn = 0;
    std::uint32_t rm = 0;
};

/// The default memory map forbids execution from its peripheral, device and system regions.
constexpr bool is_execute_never(Address address) { return address >= 0xA000'0000 || address >> 29 == 2; }

/// Whether that branch, to that value, ends a handler.
inline bool returns_from_exception(const Instruction& instruction, std::uint32_t target, const Registers& regs) {
    return regs.handler_mode && target >= 0xF000'0000 && instruction.interworks() && instruction.op != Op::Blx;
}
/// What a timing model is told comes next then.
inline constexpr Instruction after_exception_return{.address = 0xFFFF'FFF0, .op = Op::FetchFault};

/// The event that an instruction writes to the trace, if any.
std::optional<TraceKind> trace_kind(Flow flow, bool taken, bool changes_cell);
/// The cause that `Timing::operand_cycles` is booked to.
Cause operand_cause(const Instruction& instruction);
/// The address of the flash line that an instruction is the first to need in straight-line code, if there is one.
std::optional<Address> line_entered(const Instruction& instruction, unsigned line_bytes);

/// What one execution of an instruction moves, for `Counters`.
enum class Traffic : std::uint8_t { None, Load, Store };
constexpr Traffic traffic_of(const Instruction& instruction, bool executed) {
    return !executed || !instruction.transfers() ? Traffic::None
           : instruction.stores()                ? Traffic::Store
                                                 : Traffic::Load;
}

/// Fetches instructions and accounts for them: time, cost by address, and the trace.
class Ledger {
public:
    Ledger(Machine& machine, Registers& registers);

    [[nodiscard]] const Features& features() const { return features_; }
    /// Decodes what is there now. The result holds until the next fetch of that address.
    const Instruction& fetch(Address address, ItState it) { return site_at(address, it).instruction; }

    /// What the machine's observers have at one address.
    struct Observed {
        AddressRange cell;
        const Mark* mark = nullptr;
        bool breakpoint = false;
    };
    const Observed& observed(Address address, ItState it) { return site_at(address, it).observed; }

    /// As it was when last fetched; null if it never was.
    [[nodiscard]] const Instruction* last_decoded(Address address) const;

    /// Books an instruction whose effects are done, and moves the PC and ITSTATE on. `next` is even. On arriving
    /// at a breakpoint it notes the fact and asks the scheduler for attention.
    void retire(const Instruction& instruction, const Outcome& outcome, Address next);
    /// Books an instruction that returns from an exception. It writes no trace event and leaves the PC alone.
    void retire_exception_return(const Instruction& instruction, const Outcome& outcome);
    /// Moves time to the end of a transfer that is about to reach a device, and runs the events due by then.
    /// The `retire` that follows adds only the rest.
    void advance_to_access(const Instruction& instruction, const Facts& facts);
    /// Books cycles that are no instruction's own, such as exception entry, and moves time on. An instruction that
    /// faults after `advance_to_access` is booked by the next call of this.
    void charge(Address address, Cause cause, Cycles cycles);
    /// As `charge`, for cycles that are on the clock already.
    void book_elapsed(InstructionCost& cost, Cause cause, Cycles cycles) {
        cost.cycles[cause] += cycles;
        counters_.cycles[cause] += cycles;
    }

    /// Says whether a breakpoint was reached since the last call, perhaps inside an IT block.
    bool take_breakpoint() { return std::exchange(breakpoint_reached_, false); }
    /// For an engine that has come to a breakpoint without `retire`.
    void reach_breakpoint();

    /// Returns true if it differs from the flash in force; the engine must then be invalidated.
    bool set_flash(FlashSpec flash);
    /// After the machine's partition, marks or breakpoints have changed.
    void observers_changed() { ++generation_; }

    [[nodiscard]] const Timing& timing() const { return *timing_; }
    [[nodiscard]] const ExceptionTiming& exception_timing() const { return exception_timing_; }
    /// Reset it to its default when an exception is entered or left.
    TimingState& state() { return state_; }
    FlashCache& flash_cache() { return flash_cache_; }
    /// The wait for data that goes through the flash cache, line by line.
    Cycles read_flash(const Memory& memory, Address address, unsigned size, Cycles now);
    /// For one line: a read under way, a prefetch, and its own.
    [[nodiscard]] Cycles longest_flash_wait() const { return 3 * (flash_.wait_states + Cycles{1}); }
    BranchPredictor& predictor() { return predictor_; }

    InstructionCost& cost_at(Address address) { return entry_for(address).cost; }
    [[nodiscard]] std::vector<InstructionCost> costs() const;
    void clear_costs();
    /// Whoever adds to a cost by itself adds to these too, at least while the machine is counting.
    Counters& counters() { return counters_; }

private:
    /// What is known of one address, so that executing it again looks nothing up.
    struct Site {
        Instruction instruction;
        const Memory* memory = nullptr;
        /// Where the instruction lies, and what stood there when it was last checked.
        const std::uint8_t* bytes = nullptr;
        std::uint32_t word = 0;
        /// The `generation_` that `observed` and `last` belong to.
        std::uint32_t generation = 0;
        Observed observed;
        std::uint8_t steps_before_keeping = 4;
        InstructionCost cost;

        /// The timing automaton's last step from here.
        struct Transition {
            TimingState from;
            Facts facts;
            Address next_address = 0;
            std::uint32_t next_bits = 0;
            Step step;
        };
        /// Null until the ledger itself has retired the instruction several times, which it never does for most.
        std::unique_ptr<Transition> last;
    };

    Site& entry_for(Address address) {
        const Pages::value_type* page = recent_[address / page_bytes % recent_.size()];
        Site* site =
            page != nullptr && page->first == address / page_bytes ? page->second[address % page_bytes / 2] : nullptr;
        return site != nullptr ? *site : look_up(address);
    }
    Site& site_at(Address address, ItState it) {
        Site& site = entry_for(address);
        if (site.generation != generation_ || site.instruction.it != it || site.bytes == nullptr ||
            std::memcmp(site.bytes, &site.word, sizeof site.word) != 0) {
            refresh(site, address, it);
        }
        return site;
    }
    Site& look_up(Address address);
    Site& add_site(Address address);
    void refresh(Site& site, Address address, ItState it);
    void decode_into(Site& site, Address address, ItState it) const;
    const Step& step_of(Site& site, const Instruction& instruction, const Facts& facts, const Instruction& next);
    void book(Site& site, const Instruction& instruction, const Outcome& outcome, const Instruction& next);
    void book_cached_flash(Site& site, const Instruction& instruction, const Outcome& outcome);
    void spend(Site& site, Cause cause, Cycles cycles);

    Machine& machine_;
    Registers& registers_;
    Features features_;
    FlashSpec flash_;
    std::unique_ptr<Timing> timing_;
    ExceptionTiming exception_timing_;
    TimingState state_;
    /// Of an instruction whose transition is not kept.
    Step unkept_step_;
    Counters counters_;
    FlashCache flash_cache_;
    BranchPredictor predictor_;

    static constexpr Address page_bytes = 256;
    using Pages = std::map<Address, std::array<Site*, page_bytes / 2>>;
    /// Neighbours in the firmware then lie side by side, and the host fetches them together.
    std::pmr::monotonic_buffer_resource site_memory_;
    std::pmr::deque<Site> sites_{&site_memory_};
    Pages pages_;
    /// A direct-mapped cache in front of `pages_`.
    std::array<Pages::value_type*, 1024> recent_{};
    std::uint32_t generation_ = 1;
    bool breakpoint_reached_ = false;
    /// What `advance_to_access` has already put on the clock, and for which instruction.
    Cycles prepaid_ = 0;
    Address prepaid_for_ = 0;
};

} // namespace everycycle::sim::cortex_m
