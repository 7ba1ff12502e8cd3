#include "cortex_m/data_port.hpp"

namespace everycycle::sim::cortex_m {

const Memory* DataPort::memory_at(Address address) const {
    const auto bit = bit_at(address, Width::Byte);
    return bus_.memory_at(bit ? bit->unit : address);
}

std::optional<DataPort::DeviceRegister> DataPort::device_register(Address address, Width width) const {
    const auto bit = bit_at(address, width);
    const auto route = bus_.route(bit ? bit->unit : address);
    if (!route || address % static_cast<unsigned>(width) != 0) {
        return std::nullopt;
    }
    return DeviceRegister{address, width, *route, bit};
}

template <typename Read> std::optional<std::uint32_t> DataPort::gather(Address address, Width width, Read read) const {
    if (const auto bit = bit_at(address, width)) {
        const auto whole = read(bit->unit, width);
        return whole ? std::optional{bit->from(*whole)} : std::nullopt;
    }
    const auto size = static_cast<unsigned>(width);
    if ((address & (size - 1)) == 0) {
        return read(address, width);
    }
    std::uint32_t value = 0;
    for (unsigned lane = 0; lane < size; ++lane) {
        const auto byte = read(address + lane, Width::Byte);
        if (!byte) {
            return std::nullopt;
        }
        value |= *byte << 8 * lane;
    }
    return value;
}

std::optional<std::uint32_t> DataPort::read(Address address, Width width) {
    return gather(address, width, [this](Address at, Width part) { return bus_.read(at, part); });
}

std::optional<std::uint32_t> DataPort::peek(Address address, Width width) const {
    return gather(address, width, [this](Address at, Width part) { return bus_.peek(at, part); });
}

bool DataPort::write(Address address, Width width, std::uint32_t value) {
    if (const auto bit = bit_at(address, width)) {
        const auto whole = bus_.read(bit->unit, width);
        return whole && bus_.write(bit->unit, width, bit->into(*whole, value));
    }
    const auto size = static_cast<unsigned>(width);
    if ((address & (size - 1)) == 0) {
        return bus_.write(address, width, value & mask_of(width));
    }
    for (unsigned lane = 0; lane < size; ++lane) {
        if (!bus_.write(address + lane, Width::Byte, value >> 8 * lane & 0xFFU)) {
            return false;
        }
    }
    return true;
}

} // namespace everycycle::sim::cortex_m
