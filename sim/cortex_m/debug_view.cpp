#include "cortex_m/debug_view.hpp"

#include <algorithm>
#include <cstring>

namespace everycycle::sim::cortex_m::debug_view {

namespace {

constexpr std::array<std::string_view, 16> core_names{"R0", "R1", "R2",  "R3",  "R4",  "R5", "R6", "R7",
                                                      "R8", "R9", "R10", "R11", "R12", "SP", "LR", "PC"};
constexpr std::array<std::string_view, 3> numbered_names{"R13", "R14", "R15"};
constexpr std::array<std::string_view, 32> fp_names{
    "S0",  "S1",  "S2",  "S3",  "S4",  "S5",  "S6",  "S7",  "S8",  "S9",  "S10", "S11", "S12", "S13", "S14", "S15",
    "S16", "S17", "S18", "S19", "S20", "S21", "S22", "S23", "S24", "S25", "S26", "S27", "S28", "S29", "S30", "S31"};

struct NamedSpecial {
    std::string_view name;
    SpecialRegister which;
    bool Features::*needs = nullptr;

    [[nodiscard]] bool exists(const State& state) const { return needs == nullptr || state.features.*needs; }
};
constexpr std::array<NamedSpecial, 9> specials{{
    {"XPSR", SpecialRegister::Xpsr},
    {"MSP", SpecialRegister::Msp},
    {"PSP", SpecialRegister::Psp},
    {"MSPLIM", SpecialRegister::Msplim, &Features::v8},
    {"PSPLIM", SpecialRegister::Psplim, &Features::v8},
    {"PRIMASK", SpecialRegister::Primask},
    {"BASEPRI", SpecialRegister::Basepri, &Features::main},
    {"FAULTMASK", SpecialRegister::Faultmask, &Features::main},
    {"CONTROL", SpecialRegister::Control},
}};

std::uint32_t* plain_register(State& state, std::string_view name) {
    const auto find = [name](std::span<const std::string_view> names, std::uint32_t* values) {
        const auto found = std::ranges::find(names, name);
        return found == names.end() ? nullptr : values + (found - names.begin());
    };
    if (name.starts_with('S') && name != "SP") {
        return state.features.fp ? find(fp_names, state.regs.s.data()) : nullptr;
    }
    if (name == "FPSCR") {
        return state.features.fp ? &state.regs.fpscr : nullptr;
    }
    std::uint32_t* const found = find(core_names, state.regs.r.data());
    return found != nullptr ? found : find(numbered_names, &state.regs.r[sp_reg]);
}

/// The widest aligned access, since a device may tell a word from its bytes.
Width widest_at(Address address, std::size_t remaining) {
    if (address % 4 == 0 && remaining >= 4) {
        return Width::Word;
    }
    return address % 2 == 0 && remaining >= 2 ? Width::Half : Width::Byte;
}

} // namespace

std::vector<RegisterValue> registers(const State& state) {
    std::vector<RegisterValue> values;
    for (std::size_t index = 0; index < core_names.size(); ++index) {
        values.push_back({core_names[index], state.regs.r[index]});
    }
    for (const NamedSpecial& special : specials) {
        if (special.exists(state)) {
            values.push_back({special.name, state.read(special.which)});
        }
    }
    if (state.features.fp) {
        for (std::size_t index = 0; index < fp_names.size(); ++index) {
            values.push_back({fp_names[index], state.regs.s[index]});
        }
        values.push_back({"FPSCR", state.regs.fpscr});
    }
    return values;
}

bool set_register(State& state, std::string_view name, std::uint32_t value) {
    if (std::uint32_t* const target = plain_register(state, name)) {
        *target = value;
        state.regs.r[sp_reg] &= ~3U;
        state.regs.r[pc_reg] &= ~1U;
        return true;
    }
    const auto* const special = std::ranges::find(specials, name, &NamedSpecial::name);
    if (special == specials.end() || !special->exists(state)) {
        return false;
    }
    state.write(special->which, value);
    return true;
}

bool peek(const DataPort& port, Address address, std::span<std::uint8_t> bytes) {
    while (!bytes.empty()) {
        const Width width = widest_at(address, bytes.size());
        const auto size = static_cast<std::size_t>(width);
        const auto value = port.peek(address, width);
        if (!value) {
            return false;
        }
        std::memcpy(bytes.data(), &*value, size);
        address += size;
        bytes = bytes.subspan(size);
    }
    return true;
}

Instruction instruction_at(const DataPort& port, const Features& features, Address address, ItState it) {
    if (port.memory_at(address) == nullptr) {
        return {.address = address, .op = Op::FetchFault};
    }
    const std::uint32_t first = port.peek(address, Width::Half).value_or(0);
    const std::uint32_t second = port.peek(address + 2, Width::Half).value_or(0);
    return decode(address, starts_wide(first) ? first << 16 | second : first, it, features);
}

bool poke(Bus& bus, DataPort& port, Address address, std::span<const std::uint8_t> bytes) {
    if (bus.memory_at(address) != nullptr) {
        return bus.load(address, bytes);
    }
    while (!bytes.empty()) {
        const Width width = widest_at(address, bytes.size());
        const auto size = static_cast<std::size_t>(width);
        std::uint32_t value = 0;
        std::memcpy(&value, bytes.data(), size);
        if (!port.write(address, width, value)) {
            return false;
        }
        address += size;
        bytes = bytes.subspan(size);
    }
    return true;
}

} // namespace everycycle::sim::cortex_m::debug_view
