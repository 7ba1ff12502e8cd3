#include "machine/bus.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace everycycle::sim {

static_assert(std::endian::native == std::endian::little, "guest memory is read with the host's byte order");

namespace {

std::uint32_t size_of(Width width) { return static_cast<std::uint32_t>(width); }

/// A word, which most are, takes no call.
void copy_few(void* to, const void* from, std::size_t size) {
    size == sizeof(std::uint32_t) ? std::memcpy(to, from, sizeof(std::uint32_t)) : std::memcpy(to, from, size);
}

std::uint32_t value_at(const Memory& memory, Address address, Width width) {
    std::uint32_t value = 0;
    copy_few(&value, memory.at(address), size_of(width));
    return value;
}

} // namespace

Bus::Bus(Arena& arena, std::span<const MemorySpec> memories) {
    std::uint8_t bank = 0;
    for (const MemorySpec& spec : memories) {
        Memory memory{spec.range, spec.kind, spec.wait_states, bank++, arena.allocate(spec.range.size())};
        if (spec.kind == MemoryKind::Flash) {
            std::ranges::fill(memory.bytes, 0xFF);
        }
        memories_.push_back(memory);
        for (const Address alias : spec.aliases) {
            memory.range = {alias, alias + (spec.range.last - spec.range.first)};
            memories_.push_back(memory);
        }
    }
}

void Bus::attach(AddressRange range, Device& device) {
    const auto size = [](const Mapping& mapping) { return mapping.range.size(); };
    attached_.insert(std::ranges::upper_bound(attached_, range.size(), {}, size), {range, range.first, &device});

    std::vector<std::uint64_t> edges;
    for (const Mapping& mapping : attached_) {
        edges.push_back(mapping.range.first);
        edges.push_back(std::uint64_t{mapping.range.last} + 1);
    }
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());

    routes_.clear();
    for (std::size_t edge = 0; edge + 1 < edges.size(); ++edge) {
        const AddressRange piece{static_cast<Address>(edges[edge]), static_cast<Address>(edges[edge + 1] - 1)};
        const auto owner = std::ranges::find_if(
            attached_, [&](const Mapping& mapping) { return mapping.range.contains(piece.first); });
        if (owner != attached_.end()) {
            routes_.push_back({piece, owner->base, owner->device});
        }
    }
}

Device* Bus::device_at(Address address) const {
    const Mapping* mapping = mapping_at(address);
    return mapping == nullptr ? nullptr : mapping->device;
}

std::optional<Bus::Route> Bus::route(Address address) const {
    const Mapping* mapping = memory_at(address) == nullptr ? mapping_at(address) : nullptr;
    return mapping == nullptr ? std::nullopt : std::optional{Route{mapping->device, address - mapping->base}};
}

std::vector<AddressRange> Bus::gaps(AddressRange range) const {
    std::vector<AddressRange> covered;
    std::ranges::transform(memories_, std::back_inserter(covered), &Memory::range);
    std::ranges::transform(routes_, std::back_inserter(covered), &Mapping::range);
    return uncovered(range, std::move(covered));
}

std::vector<AddressRange> uncovered(AddressRange range, std::vector<AddressRange> covered) {
    std::ranges::sort(covered);
    std::vector<AddressRange> result;
    std::uint64_t next = range.first;
    for (const AddressRange place : covered) {
        if (place.overlaps(range)) {
            if (place.first > next) {
                result.push_back({static_cast<Address>(next), place.first - 1});
            }
            next = std::max(next, std::uint64_t{place.last} + 1);
        }
    }
    if (next <= range.last) {
        result.push_back({static_cast<Address>(next), range.last});
    }
    return result;
}

const Bus::Mapping* Bus::mapping_at(Address address) const {
    const auto found =
        std::ranges::lower_bound(routes_, address, {}, [](const Mapping& route) { return route.range.last; });
    return found != routes_.end() && found->range.contains(address) ? &*found : nullptr;
}

std::optional<std::uint32_t> Bus::read(Address address, Width width) {
    if (const Memory* memory = memory_holding(address, size_of(width))) {
        return value_at(*memory, address, width);
    }
    const Mapping* mapping = mapping_at(address);
    if (mapping == nullptr) {
        return std::nullopt;
    }
    return read(Route{mapping->device, address - mapping->base}, width);
}

bool Bus::write(Address address, Width width, std::uint32_t value) {
    if (const Memory* memory = memory_holding(address, size_of(width))) {
        if (memory->kind == MemoryKind::Ram) {
            copy_few(overwrite(*memory, address, size_of(width)), &value, size_of(width));
        } else {
            on_flash_write(address, width, value);
        }
        return true;
    }
    const Mapping* mapping = mapping_at(address);
    if (mapping == nullptr) {
        return false;
    }
    write(Route{mapping->device, address - mapping->base}, width, value);
    return true;
}

std::optional<std::uint32_t> Bus::peek(Address address, Width width) const {
    if (const Memory* memory = memory_holding(address, size_of(width))) {
        return value_at(*memory, address, width);
    }
    if (const Mapping* mapping = mapping_at(address)) {
        return mapping->device->peek(address - mapping->base, width);
    }
    return std::nullopt;
}

bool Bus::load(Address address, std::span<const std::uint8_t> bytes) {
    while (!bytes.empty()) {
        const Memory* memory = memory_at(address);
        if (memory == nullptr) {
            return false;
        }
        const std::size_t size =
            std::min<std::uint64_t>(bytes.size(), AddressRange{address, memory->range.last}.size());
        copy_few(overwrite(*memory, address, static_cast<std::uint32_t>(size)), bytes.data(), size);
        address += static_cast<Address>(size);
        bytes = bytes.subspan(size);
    }
    return true;
}

} // namespace everycycle::sim
