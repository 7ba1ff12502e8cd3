#pragma once

#include "cortex_m/unicorn/emulator.hpp"

namespace everycycle::sim::cortex_m {

/// Makes Unicorn drop its translations of code that is rewritten. By itself it misses writes by others, writes
/// through an alias, and writes to the block that it is running.
class CodeWatch {
public:
    explicit CodeWatch(const Bus& bus) : bus_(bus), translated_(bus.memories().size()) {}

    void executing(Address address) {
        if (address / page != last_page_) {
            add_page(address);
        }
    }
    void writing(const Memory& memory, Address address, std::uint32_t size);

    [[nodiscard]] bool stale() const { return !rewritten_.empty(); }
    void refresh(Emulator& emulator);

private:
    static constexpr Address page = 1024;
    void add_page(Address address);

    const Bus& bus_;
    /// For each of the bus's memories, the span that holds all of its translated code.
    std::vector<std::optional<AddressRange>> translated_;
    std::vector<AddressRange> rewritten_;
    Address last_page_ = ~0U;
};

} // namespace everycycle::sim::cortex_m
