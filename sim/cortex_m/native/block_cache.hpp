#pragma once

#include "cortex_m/native/planner.hpp"
#include "cortex_m/native/runtime.hpp"

#include <unordered_map>

namespace everycycle::sim::cortex_m::native {

/// Owns the translated blocks: finds, makes and links them, and turns their counters into costs.
/// Whatever makes a block may first drop all others, and their exits with them.
class BlockCache {
public:
    explicit BlockCache(Runtime& runtime) : runtime_(runtime), planner_(runtime.cpu(), code_, habits_) {}

    /// Null if there is none.
    Block* find(const BlockKey& key) const;
    /// The same, for a key that takes nothing else for granted.
    Block* find(TimingState timing, Address pc, ItState it, Mode mode) {
        const Entrance wanted = entrance_of(timing, pc, it, mode);
        const Entrance& known = entrances_[wanted.slot()];
        const bool is_known =
            known.pipeline == wanted.pipeline && known.place == wanted.place && known.flash == wanted.flash;
        return is_known && known.block != nullptr && !outdated_ ? known.block : find_entrance({timing, pc, it, mode});
    }
    /// The machine must stand at `key`.
    Block& make(const BlockKey& key) { return make(key, usual_registers, false); }
    /// Finds or makes it, and has `exit` jump straight there from now on, if it can. A new block takes the registers of
    /// the exit's, so that neighbours need no moves between them.
    Block& follow(Exit& exit, const BlockKey& key);
    void link(Exit& exit, Block& block);
    /// Replaces a block by one that follows its usual path.
    Block& promote(Block& block);
    /// Teaches a `NewTarget` exit's branch this target.
    void add_landing(const Exit& exit, Address target);
    void add_exception_return(const Exit& exit, std::uint32_t exc_return);

    /// Marks all blocks for dropping, which waits until none is running.
    void invalidate() {
        outdated_ = true;
        runtime_.context().deadline = 0;
    }
    /// From now on, translates FP code that is right with FPSCR.FZ set too.
    void allow_flush_to_zero();

    using Book = std::function<void(InstructionCost& cost, const InstructionCost& addition)>;
    /// Hands on what a block has counted since it was last settled.
    static void settle(Block& block, const Book& book);
    void settle_all();

    CodeWatch& code() { return code_; }
    Habits& habits() { return habits_; }

private:
    struct KeyHash {
        std::size_t operator()(const BlockKey& key) const;
    };
    /// A block that the dispatcher has entered, with its key in few words.
    struct Entrance {
        static constexpr unsigned slot_bits = 13;

        std::uint64_t pipeline;
        std::uint64_t place;
        std::uint32_t flash;
        Block* block;

        [[nodiscard]] std::size_t slot() const {
            return (place + ((pipeline ^ flash) << 16U) + (pipeline >> 24U)) * golden_ratio >> (64 - slot_bits);
        }
    };
    static Entrance entrance_of(TimingState timing, Address pc, ItState it, Mode mode) {
        return {timing.pipeline,
                pc | std::uint64_t{it.bits} << 32U | std::uint64_t{static_cast<std::uint8_t>(mode)} << 40U,
                timing.flash, nullptr};
    }
    static constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;

    Block* find_entrance(const BlockKey& key);
    bool has_room_for_more();
    Block& make(BlockKey key, RegisterMap registers, bool hot);
    bool drop_all_if_due();
    void cool_what_is_passed_by(const Plan& plan);

    Runtime& runtime_;
    CodeWatch code_;
    Habits habits_{runtime_.memory()};
    Planner planner_;
    std::deque<Block> blocks_;
    using Index = std::pmr::unordered_map<BlockKey, Block*, KeyHash>;
    Index index_{runtime_.memory()};
    /// A direct-mapped cache in front of `index_`.
    std::span<Entrance> entrances_ = runtime_.cpu().machine().arena().make_zeroed<Entrance>(1U << Entrance::slot_bits);
    std::uint64_t generation_ = 0;
    bool outdated_ = false;
    bool flush_to_zero_ = false;
};

} // namespace everycycle::sim::cortex_m::native
