#pragma once

#include "cortex_m/native/block.hpp"

namespace everycycle::sim::cortex_m::native {

/// Finds blocks by their keys. After an interrupt it is asked for places that the host's caches have long forgotten, so
/// the usual answer takes one line of memory.
class BlockIndex {
public:
    /// Null if there is none.
    [[nodiscard]] Block* find(const BlockKey& key) const { return slots_[position_of(key)].block; }
    /// The same, for a key that takes nothing else for granted.
    [[nodiscard]] Block* find(TimingState timing, Address pc, ItState it, Mode mode) const {
        const Summary wanted = summary_of(timing, pc, it, mode);
        return slots_[position_of(wanted, [](const Block&) { return true; })].block;
    }
    /// Has the host fetch what that `find` will read.
    void expect(TimingState timing, Address pc) const {
        __builtin_prefetch(&slots_[first_position(summary_of(timing, pc, {}, Mode::Fast))]);
    }

    /// Replaces any block of the same key.
    void put(Block& block);
    void clear() { *this = {}; }

private:
    struct Summary {
        std::uint64_t pipeline = 0;
        std::uint64_t place = 0;
        /// The mode and ITSTATE. Above them, what else a key takes for granted is hashed to something other than 0.
        std::uint32_t rest = 0;

        bool operator==(const Summary&) const = default;
    };
    struct alignas(32) Slot {
        Summary summary;
        Block* block = nullptr;
    };

    static Summary summary_of(TimingState timing, Address pc, ItState it, Mode mode) {
        return {timing.pipeline, pc | std::uint64_t{timing.flash} << 32U,
                std::uint32_t{it.bits} << 8U | static_cast<std::uint8_t>(mode)};
    }
    static Summary summary_of(const BlockKey& key);

    [[nodiscard]] std::size_t first_position(const Summary& summary) const {
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
        return ((summary.pipeline + summary.rest) * golden_ratio + summary.place) * golden_ratio >> spare_bits_;
    }
    /// That of the block, or else the empty one where it belongs.
    template <typename Check> [[nodiscard]] std::size_t position_of(const Summary& wanted, Check is_right) const {
        std::size_t position = first_position(wanted);
        while (slots_[position].block != nullptr &&
               (slots_[position].summary != wanted || !is_right(*slots_[position].block))) {
            position = (position + 1) & (slots_.size() - 1);
        }
        return position;
    }
    [[nodiscard]] std::size_t position_of(const BlockKey& key) const;
    void grow();

    /// Those of a hash that no position needs.
    unsigned spare_bits_ = 64 - 10;
    std::vector<Slot> slots_ = std::vector<Slot>(std::size_t{1} << (64 - spare_bits_));
    std::size_t filled_ = 0;
};

} // namespace everycycle::sim::cortex_m::native
