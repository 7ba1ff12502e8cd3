#include "chips.hpp"

namespace everycycle::accuracy {

namespace {

constexpr std::uint32_t kib = 1024;

sim::MemorySpec memory(std::string name, sim::MemoryKind kind, Address start, std::uint32_t size) {
    return {.name = std::move(name), .range = {start, start + size - 1}, .kind = kind};
}

sim::MachineSpec chip(sim::CoreModel core, Address flash_start, std::uint32_t flash_size, std::uint32_t ram_size) {
    sim::MachineSpec spec{.core = core};
    spec.memories = {memory("flash", sim::MemoryKind::Flash, flash_start, flash_size),
                     memory("sram", sim::MemoryKind::Ram, 0x2000'0000, ram_size)};
    spec.cortex_m.bit_banding = true;
    spec.cortex_m.one_code_port = true;
    spec.cortex_m.vector_table = flash_start;
    spec.unmodelled.ranges = {{0x4000'0000, 0x6FFF'FFFF}};
    return spec;
}

sim::MachineSpec stm32f100() {
    sim::MachineSpec spec = chip(sim::CoreModel::CortexM3, 0x0800'0000, 128 * kib, 8 * kib);
    spec.memories.front().aliases = {0};

    spec.cortex_m.revision = 1;
    spec.cortex_m.priority_bits = 4;
    return spec;
}

/// With the flash cache off, when its RAM lies on the code bus.
sim::MachineSpec cc26xx(sim::CoreModel core, std::uint32_t flash_size, std::uint32_t ram_size,
                        std::uint8_t line_bytes) {
    sim::MachineSpec spec = chip(core, 0, flash_size, ram_size);
    spec.memories.push_back(memory("gpram", sim::MemoryKind::Ram, 0x1100'0000, 8 * kib));
    spec.flash = {.wait_states = 2, .line_bytes = line_bytes};
    spec.cortex_m.fpu = sim::CortexMSpec::Fpu::Single;
    spec.cortex_m.priority_bits = 3;
    return spec;
}

} // namespace

const std::map<std::string, sim::MachineSpec>& measured_chips() {
    static const std::map<std::string, sim::MachineSpec> chips{
        {"stm32f100", stm32f100()},
        {"cc2650", cc26xx(sim::CoreModel::CortexM3, 128 * kib, 20 * kib, 8)},
        {"cc2652", cc26xx(sim::CoreModel::CortexM4, 352 * kib, 80 * kib, 16)},
    };
    return chips;
}

bool describes(const sim::MachineSpec& chip, const Measurement& measurement) {
    const bool line_buffer_matters = chip.flash.wait_states > 0;
    return measurement.setting("wbEn", "True") == "True" && measurement.setting("cache_enabled", "False") == "False" &&
           (!line_buffer_matters || measurement.setting("lbEn", "True") == "True");
}

} // namespace everycycle::accuracy
