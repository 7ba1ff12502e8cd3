#pragma once

#include "machine/machine.hpp"

#include <deque>
#include <unordered_map>

namespace everycycle::sim {

/// Stands on the bus for the hardware of `MachineSpec::unmodelled`: words that read back what was written.
class UnmodelledBus {
public:
    explicit UnmodelledBus(Machine& machine);
    void attach(AddressRange range);
    void reset();

    /// For an address that holds no memory.
    [[nodiscard]] bool answers(Address address) const;
    [[nodiscard]] std::uint64_t writes() const { return writes_; }

    [[nodiscard]] std::uint32_t peek(Address address, Width width) const;
    void write(Address address, Width width, std::uint32_t value);

private:
    /// Never steady, since each read counts towards ending a wait.
    struct Window final : Device {
        Window(UnmodelledBus& bus, Address first) : owner(bus), base(first) {}
        std::uint32_t read(Address offset, Width width) override { return peek(offset, width); }
        void write(Address offset, Width width, std::uint32_t value) override {
            owner.write(base + offset, width, value);
        }
        [[nodiscard]] std::uint32_t peek(Address offset, Width width) const override {
            return owner.peek(base + offset, width);
        }
        void reset() override {}

        UnmodelledBus& owner;
        Address base;
    };

    Machine& machine_;
    std::deque<Window> windows_;
    std::unordered_map<Address, std::uint32_t> words_;
    std::uint64_t writes_ = 0;
};

} // namespace everycycle::sim
