#pragma once

#include "machine/units.hpp"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace everycycle::sim {

enum class CoreModel : std::uint8_t {
    CortexM0,
    CortexM0Plus,
    CortexM3,
    CortexM4,
    CortexM7,
    CortexM23,
    CortexM33,
    Mcs51
};

enum class EngineChoice : std::uint8_t { Best, Native, Unicorn };

enum class MemoryKind : std::uint8_t { Flash, Ram };

struct MemorySpec {
    std::string name;
    AddressRange range;
    MemoryKind kind = MemoryKind::Ram;
    /// Extra cycles for each access. Flash has a `FlashSpec` instead.
    std::uint8_t wait_states = 0;
    /// Further addresses at which the same bytes appear.
    std::vector<Address> aliases;
};

/// How flash behaves. A flash controller changes it while the firmware runs.
struct FlashSpec {
    std::uint8_t wait_states = 0;
    /// A power of two, 4 or more.
    std::uint8_t line_bytes = 4;
    bool prefetch = false;
    /// 0 while the cache is off or absent.
    std::uint16_t instruction_cache_lines = 0;
    std::uint16_t data_cache_lines = 0;

    bool operator==(const FlashSpec&) const = default;
};

/// What a chip's maker chose when building a Cortex-M core in.
struct CortexMSpec {
    enum class Fpu : std::uint8_t { None, Single, Double };

    Fpu fpu = Fpu::None;
    std::uint8_t priority_bits = 8;
    std::uint16_t interrupts = 240;
    bool bit_banding = false;
    /// VTOR after a reset.
    Address vector_table = 0;
};

/// All that is needed to build a machine. It names no chip.
struct MachineSpec {
    CoreModel core = CoreModel::CortexM3;
    /// Cycles in a second after a reset.
    Hertz clock{16'000'000};
    std::vector<MemorySpec> memories;
    FlashSpec flash;
    /// Overrides whatever the firmware programs.
    std::optional<std::uint8_t> forced_flash_wait;
    CortexMSpec cortex_m;
    EngineChoice engine = EngineChoice::Best;
    /// The one folder whose files semihosting may open. Without it, none.
    std::optional<std::filesystem::path> host_folder;
};

} // namespace everycycle::sim
