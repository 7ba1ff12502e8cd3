#include "cortex_m/unicorn/code_watch.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

void CodeWatch::add_page(Address address) {
    last_page_ = address / page;
    const Memory* memory = bus_.memory_at(address);
    if (memory == nullptr) {
        return;
    }
    // A translated block ends with its page, or with an instruction that straddles the page's end.
    const AddressRange added{last_page_ * page, last_page_ * page + page + 1};
    auto& span = translated_[memory - bus_.memories().data()];
    span = span ? AddressRange{std::min(span->first, added.first), std::max(span->last, added.last)} : added;
}

void CodeWatch::writing(const Memory& memory, Address address, std::uint32_t size) {
    for (std::size_t index = 0; index < translated_.size(); ++index) {
        const Memory& alias = bus_.memories()[index];
        const Address first = address - memory.range.first + alias.range.first;
        const auto& span = translated_[index];
        if (alias.bank == memory.bank && span && span->overlaps({first, first + size - 1})) {
            rewritten_.push_back({std::max(first, span->first), std::min(first + size - 1, span->last)});
        }
    }
    // Devices may write for long while the core sleeps.
    if (rewritten_.size() > 4 * translated_.size()) {
        rewritten_.clear();
        for (std::size_t index = 0; index < translated_.size(); ++index) {
            if (const auto& span = translated_[index]) {
                rewritten_.push_back({span->first, std::min(span->last, bus_.memories()[index].range.last)});
            }
        }
    }
}

void CodeWatch::refresh(Emulator& emulator) {
    for (const AddressRange range : rewritten_) {
        emulator.forget_code(range);
    }
    rewritten_.clear();
}

} // namespace everycycle::sim::cortex_m
