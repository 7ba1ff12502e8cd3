#pragma once

#include "machine/bus.hpp"

namespace everycycle::sim::cortex_m {

inline constexpr AddressRange private_peripheral_bus{0xE000'0000, 0xE00F'FFFF};

/// The bus as loads and stores see it: with bit-band aliases, and at any alignment.
class DataPort {
public:
    DataPort(Bus& bus, bool bit_banding) : bus_(bus), bit_banding_(bit_banding) {}

    /// The bit that an alias stands for, within an aligned unit of the access's width.
    struct Bit {
        Address unit = 0;
        unsigned position = 0;

        [[nodiscard]] std::uint32_t from(std::uint32_t whole) const { return whole >> position & 1U; }
        [[nodiscard]] std::uint32_t into(std::uint32_t whole, std::uint32_t value) const {
            return (whole & ~(1U << position)) | (value & 1U) << position;
        }
    };
    [[nodiscard]] std::optional<Bit> bit_at(Address address, Width width) const {
        const Address region = address & 0xFE00'0000U;
        if (!bit_banding_ || (region != 0x2200'0000 && region != 0x4200'0000) || bus_.memory_at(address) != nullptr) {
            return std::nullopt;
        }
        const auto size = static_cast<unsigned>(width);
        const Address index = (address - region) / 4;
        return Bit{(region & 0xF000'0000U) + index / (8 * size) * size, index % (8 * size)};
    }
    /// The memory that an access reaches, if any.
    [[nodiscard]] const Memory* memory_at(Address address) const;

    /// An aligned access to a device, looked up once.
    struct DeviceRegister {
        Address address = 0;
        Width width = Width::Word;
        Bus::Route route;
        std::optional<Bit> bit;

        /// Where the device sees it.
        [[nodiscard]] Address unit() const { return bit ? bit->unit : address; }
    };
    [[nodiscard]] std::optional<DeviceRegister> device_register(Address address, Width width) const;
    std::uint32_t read(const DeviceRegister& place) {
        const std::uint32_t whole = bus_.read(place.route, place.width);
        return place.bit ? place.bit->from(whole) : whole;
    }
    void write(const DeviceRegister& place, std::uint32_t value) {
        bus_.write(place.route, place.width,
                   place.bit ? place.bit->into(bus_.read(place.route, place.width), value)
                             : value & mask_of(place.width));
    }

    std::optional<std::uint32_t> read(Address address, Width width);
    bool write(Address address, Width width, std::uint32_t value);
    [[nodiscard]] std::optional<std::uint32_t> peek(Address address, Width width) const;

private:
    template <typename Read> std::optional<std::uint32_t> gather(Address address, Width width, Read read) const;

    Bus& bus_;
    bool bit_banding_;
};

} // namespace everycycle::sim::cortex_m
