#pragma once

#include "cortex_m/native/block_index.hpp"
#include "cortex_m/native/planner.hpp"
#include "cortex_m/native/runtime.hpp"

namespace everycycle::sim::cortex_m::native {

/// Owns the translated blocks: finds, makes and links them, and turns their counters into costs.
/// Whatever makes a block may first drop all others, and their exits with them.
class BlockCache {
public:
    explicit BlockCache(Runtime& runtime) : runtime_(runtime), planner_(runtime.cpu(), code_, habits_) {}

    /// See `BlockIndex::find`.
    template <typename... Key> [[nodiscard]] Block* find(const Key&... key) const {
        return outdated_ ? nullptr : index_.find(key...);
    }
    [[nodiscard]] const BlockIndex& index() const { return index_; }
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
    bool has_room_for_more();
    Block& make(BlockKey key, RegisterMap registers, bool hot);
    bool drop_all_if_due();
    void cool_what_is_passed_by(const Plan& plan);

    Runtime& runtime_;
    CodeWatch code_;
    Habits habits_{runtime_.memory()};
    Planner planner_;
    std::deque<Block> blocks_;
    BlockIndex index_;
    std::uint64_t generation_ = 0;
    bool outdated_ = false;
    bool flush_to_zero_ = false;
};

} // namespace everycycle::sim::cortex_m::native
