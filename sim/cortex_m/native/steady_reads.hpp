#pragma once

#include "cortex_m/instruction.hpp"

#include <array>
#include <utility>

namespace everycycle::sim::cortex_m::native {

/// What loads have just read from registers that are `Device::is_steady`. Until something else touches a device, or
/// an event falls due, translated code gives a load the same answer again without leaving.
class SteadyReads {
public:
    struct Entry {
        /// Names the load; 0 in an empty entry.
        std::uint32_t tag = 0;
        Address address = 0;
        std::uint32_t value = 0;
    };

    static bool can_serve(const Instruction& i) {
        return (i.op == Op::Load || i.op == Op::LoadSigned) && i.n != no_reg && i.d != sp_reg && i.d != pc_reg &&
               !i.writeback;
    }
    /// The bus is part of it, because the load's timing depends on that.
    static std::uint32_t tag(const Instruction& load, bool private_bus) {
        return load.address << 1U | (private_bus ? 3U : 1U);
    }

    [[nodiscard]] const Entry& entry(const Instruction& load) const { return entries_[place_of(load)]; }
    void note(const Instruction& load, const Entry& entry) {
        entries_[place_of(load)] = entry;
        is_empty_ = false;
    }
    void clear() {
        if (!std::exchange(is_empty_, true)) {
            for (Entry& each : entries_) {
                each.tag = 0;
            }
        }
    }

private:
    [[nodiscard]] std::size_t place_of(const Instruction& load) const { return load.address / 2 % entries_.size(); }

    bool is_empty_ = true;
    std::array<Entry, 8> entries_{};
};

} // namespace everycycle::sim::cortex_m::native
