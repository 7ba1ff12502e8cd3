#pragma once

#include "machine/bus.hpp"

#include <map>
#include <set>
#include <vector>

namespace everycycle::sim::cortex_m::native {

/// Keeps translated stores away from RAM that code was translated from. Stores there go through the bus, which
/// asks `is_code`.
class CodeWatch {
public:
    /// The stretch around `address` that translated stores may reach, if it is RAM and clear of code.
    std::optional<AddressRange> store_window(const Memory& memory, Address address);
    void note_code(const Memory& memory, Address address, std::uint32_t size);
    /// Code was found where stores that are already translated can reach: they must be dropped before they run.
    [[nodiscard]] bool breached() const { return breached_; }
    /// Whether writing there outdates translated code, which takes the whole of flash for constant.
    [[nodiscard]] bool is_code(const Memory& memory, Address address, std::uint32_t size) const {
        return memory.kind != MemoryKind::Ram || (has_code_in_ram_ && is_code_in_ram(memory, address, size));
    }

    /// When all translations are dropped. What has been code stays out of the windows, as it likely will be again.
    void forget_translations();

private:
    static constexpr std::uint32_t granule = 64;

    [[nodiscard]] bool is_code_in_ram(const Memory& memory, Address address, std::uint32_t size) const;

    /// In offsets, which aliases share.
    struct Bank {
        std::set<std::uint32_t> code_halfwords;
        std::set<std::uint32_t> code_granules;
        std::set<AddressRange> windows;
    };
    std::map<std::uint8_t, Bank> banks_;
    bool has_code_in_ram_ = false;
    bool breached_ = false;
};

} // namespace everycycle::sim::cortex_m::native
