#pragma once

#include "machine/units.hpp"

#include <filesystem>
#include <map>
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
    Mcs51,
    Arm7Tdmi,
    Mcs251,
    C167,
    C166SV2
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
    /// The N of rNpM, for a Cortex-M3.
    std::uint8_t revision = 2;
    /// A Cortex-M0, M0+ or M23 with the 32-cycle multiplier.
    bool slow_multiplier = false;
    /// Code and data reach memory below 0x20000000 through one port, so even without wait states a read delays a fetch.
    bool one_code_port = false;
    std::uint8_t priority_bits = 8;
    std::uint16_t interrupts = 240;
    bool bit_banding = false;
    /// Cycles in a tick of SysTick's reference clock; 0 where there is none.
    std::uint8_t systick_divider = 0;
    /// VTOR after a reset.
    Address vector_table = 0;
};

/// Hardware that is there but not modelled. Its registers read back what was written, and when firmware polls one,
/// it is given the value that lets it go on.
struct UnmodelledSpec {
    /// Memories and smaller devices within them answer first.
    std::vector<AddressRange> ranges;
    /// By the address of a word, or of a byte on an 8051. The others start as 0.
    std::map<Address, std::uint32_t> reset_values;
    /// Stop as `stalled` rather than supply a value.
    bool strict = false;
};

/// A function that is not run: it returns `result` at once, and takes `cost` cycles on top of its return.
struct Stub {
    Address entry = 0;
    std::uint32_t result = 0;
    Cycles cost = 0;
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
    UnmodelledSpec unmodelled;
    std::vector<Stub> stubs;
    EngineChoice engine = EngineChoice::Best;
    /// How often the native engine of a Cortex-M walks through code before it translates it. No figure depends on it.
    std::uint8_t walks_before_translation = 2;
    /// The one folder whose files semihosting may open. Without it, none.
    std::optional<std::filesystem::path> host_folder;
};

} // namespace everycycle::sim
