#include "cortex_m/native/code_watch.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

std::optional<AddressRange> CodeWatch::store_window(const Memory& memory, Address address) {
    const Address base = memory.range.first;
    Bank& bank = banks_[memory.bank];
    const auto above = bank.code_granules.lower_bound((address - base) / granule);
    if (memory.kind != MemoryKind::Ram || (above != bank.code_granules.end() && *above == (address - base) / granule)) {
        return std::nullopt;
    }
    const AddressRange window{above == bank.code_granules.begin() ? 0 : (*std::prev(above) + 1) * granule,
                              above == bank.code_granules.end() ? memory.range.last - base : *above * granule - 1};
    bank.windows.insert(window);
    return AddressRange{base + window.first, base + window.last};
}

void CodeWatch::note_code(const Memory& memory, Address address, std::uint32_t size) {
    if (memory.kind != MemoryKind::Ram) {
        return;
    }
    has_code_in_ram_ = true;
    Bank& bank = banks_[memory.bank];
    const std::uint32_t first = address - memory.range.first;
    for (std::uint32_t offset = first; offset < first + size; offset += 2) {
        bank.code_halfwords.insert(offset / 2);
        if (bank.code_granules.insert(offset / granule).second) {
            breached_ |=
                std::ranges::any_of(bank.windows, [offset](AddressRange window) { return window.contains(offset); });
        }
    }
}

bool CodeWatch::is_code_in_ram(const Memory& memory, Address address, std::uint32_t size) const {
    const auto bank = banks_.find(memory.bank);
    if (bank == banks_.end()) {
        return false;
    }
    const std::uint32_t offset = address - memory.range.first;
    const auto code = bank->second.code_halfwords.lower_bound(offset / 2);
    return code != bank->second.code_halfwords.end() && *code * 2 < offset + size;
}

void CodeWatch::forget_translations() {
    breached_ = has_code_in_ram_ = false;
    for (auto& [number, bank] : banks_) {
        bank.code_halfwords.clear();
        bank.windows.clear();
    }
}

} // namespace everycycle::sim::cortex_m::native
