#include "cortex_m/native/block_index.hpp"

#include <utility>

namespace everycycle::sim::cortex_m::native {

BlockIndex::Summary BlockIndex::summary_of(const BlockKey& key) {
    Summary summary = summary_of(key.timing, key.pc, key.it, key.mode);
    if (key != BlockKey{key.timing, key.pc, key.it, key.mode}) {
        std::uint32_t hash = key.lesson + key.attempt;
        for (const FlagRecipe& recipe : key.flags.recipes) {
            hash = hash * 31 + static_cast<std::uint8_t>(recipe.kind) + recipe.a.value * 7 + recipe.b.value * 131;
        }
        summary.rest |= (hash | 0x8000U) << 16U;
    }
    return summary;
}

std::size_t BlockIndex::position_of(const BlockKey& key) const {
    const Summary wanted = summary_of(key);
    return position_of(wanted, [&](const Block& block) { return wanted.rest >> 16U == 0 || block.key == key; });
}

void BlockIndex::put(Block& block) {
    if (2 * filled_ >= slots_.size()) {
        grow();
    }
    Slot& slot = slots_[position_of(block.key)];
    filled_ += slot.block == nullptr ? 1 : 0;
    slot = {summary_of(block.key), &block};
}

void BlockIndex::grow() {
    --spare_bits_;
    for (const Slot& slot : std::exchange(slots_, std::vector<Slot>(2 * slots_.size()))) {
        if (slot.block != nullptr) {
            slots_[position_of(slot.summary, [](const Block&) { return false; })] = slot;
        }
    }
}

} // namespace everycycle::sim::cortex_m::native
