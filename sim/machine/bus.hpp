#pragma once

#include "machine/arena.hpp"
#include "machine/spec.hpp"

#include <functional>
#include <optional>
#include <span>
#include <vector>

namespace everycycle::sim {

enum class Width : std::uint8_t { Byte = 1, Half = 2, Word = 4 };
constexpr std::uint32_t mask_of(Width width) { return ~0U >> (32 - 8 * static_cast<unsigned>(width)); }

/// Registers on the bus. Before an access the scheduler stands at its cycle and has run what was due.
class Device {
public:
    virtual ~Device() = default;

    virtual std::uint32_t read(Address offset, Width width) = 0;
    virtual void write(Address offset, Width width, std::uint32_t value) = 0;
    /// What a read would give, without its side effects.
    [[nodiscard]] virtual std::uint32_t peek(Address offset, Width width) const = 0;
    /// True if reading now changes nothing, and gives the same value until the next event or write. A loop that
    /// polls such a register is skipped to that event.
    [[nodiscard]] virtual bool is_steady(Address /*offset*/) const { return false; }
    virtual void reset() = 0;
};

/// Bytes at one place. An alias is another `Memory` over the same bytes.
struct Memory {
    AddressRange range;
    MemoryKind kind = MemoryKind::Ram;
    std::uint8_t wait_states = 0;
    /// The position of its `MemorySpec`; aliases share it.
    std::uint8_t bank = 0;
    std::span<std::uint8_t> bytes;

    [[nodiscard]] bool holds(Address address, std::uint32_t size) const {
        return std::uint64_t{address - range.first} + size <= bytes.size();
    }
    [[nodiscard]] std::uint8_t* at(Address address) const { return &bytes[address - range.first]; }
};

/// The parts of `range` that none of `covered` holds, in order.
std::vector<AddressRange> uncovered(AddressRange range, std::vector<AddressRange> covered);

/// Routes little-endian accesses to memories and devices. An empty result or `false` is a bus error.
class Bus {
public:
    Bus(Arena& arena, std::span<const MemorySpec> memories);

    /// Where devices overlap, the smaller range answers.
    void attach(AddressRange range, Device& device);

    [[nodiscard]] std::span<const Memory> memories() const { return memories_; }
    [[nodiscard]] const Memory* memory_at(Address address) const { return memory_holding(address, 1); }
    /// The one that has all those bytes.
    [[nodiscard]] const Memory* memory_holding(Address address, std::uint32_t size) const {
        for (const Memory& memory : memories_) {
            if (memory.holds(address, size)) {
                return &memory;
            }
        }
        return nullptr;
    }
    /// The device that answers there if no memory does.
    [[nodiscard]] Device* device_at(Address address) const;
    /// The parts of a range where nothing answers, in order.
    [[nodiscard]] std::vector<AddressRange> gaps(AddressRange range) const;

    /// A device's register, looked up once for many accesses.
    struct Route {
        Device* device = nullptr;
        Address offset = 0;
    };
    /// Empty where a memory answers, or nothing does.
    [[nodiscard]] std::optional<Route> route(Address address) const;
    std::uint32_t read(Route route, Width width) {
        unsteady_accesses_ += route.device->is_steady(route.offset) ? 0 : 1;
        return route.device->read(route.offset, width);
    }
    void write(Route route, Width width, std::uint32_t value) {
        ++unsteady_accesses_;
        route.device->write(route.offset, width, value);
    }

    std::optional<std::uint32_t> read(Address address, Width width);
    /// Flash ignores a write.
    bool write(Address address, Width width, std::uint32_t value);
    [[nodiscard]] std::optional<std::uint32_t> peek(Address address, Width width) const;
    /// Writes memory of any kind, as a programmer does.
    bool load(Address address, std::span<const std::uint8_t> bytes);
    /// As `load`, for a caller that fills in the bytes itself. `memory` holds them.
    std::uint8_t* overwrite(const Memory& memory, Address address, std::uint32_t size) {
        if (observer_ != nullptr) {
            observer_->before_write(memory, address, size);
        }
        return memory.at(address);
    }

    /// Told of each `write` to flash, which a flash controller may turn into a `load`.
    std::function<void(Address, Width, std::uint32_t)> on_flash_write = [](Address, Width, std::uint32_t) {};

    /// Counts the device accesses that changed something or may answer otherwise next time.
    [[nodiscard]] std::uint64_t unsteady_accesses() const { return unsteady_accesses_; }

    /// Told before `write` or `load` changes memory, so that an engine can drop what it made of those bytes.
    class WriteObserver {
    public:
        virtual ~WriteObserver() = default;
        virtual void before_write(const Memory& memory, Address address, std::uint32_t size) = 0;
    };
    void observe_writes(WriteObserver* observer) { observer_ = observer; }

private:
    struct Mapping {
        AddressRange range;
        /// The address of the device's offset 0; `range` may be only a part of the device.
        Address base;
        Device* device;
    };
    [[nodiscard]] const Mapping* mapping_at(Address address) const;

    std::vector<Memory> memories_;
    std::vector<Mapping> attached_;
    /// `attached_` without overlaps, in address order.
    std::vector<Mapping> routes_;
    std::uint64_t unsteady_accesses_ = 0;
    WriteObserver* observer_ = nullptr;
};

} // namespace everycycle::sim
