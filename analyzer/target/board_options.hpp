#pragma once

#include "machine/spec.hpp"

namespace everycycle::analyzer {

/// A saved run keeps them, to be replayed.
struct BoardOptions {
    /// A name or a TOML file. Empty: worked out from the program.
    std::string target;
    /// The crystal, or the core clock of a generic target.
    std::optional<Hertz> clock;
    std::optional<std::uint8_t> flash_wait;
    sim::EngineChoice engine = sim::EngineChoice::Best;
    std::optional<std::filesystem::path> host_folder;
    /// Assume nothing about hardware that is not modelled.
    bool strict = false;
    std::vector<sim::Stub> stubs;
    /// Names and reset values for the registers that the target does not model.
    std::optional<std::filesystem::path> svd;
};

} // namespace everycycle::analyzer
