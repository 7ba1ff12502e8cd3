#pragma once

#include "machine/units.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace everycycle::accuracy {

/// What a chip left in one array of its RAM.
struct Dump {
    std::string name;
    Address address = 0;
    std::vector<std::uint8_t> bytes;
};

/// A flash image, and what a chip measured while it ran from `start` to `exit`.
struct Measurement {
    std::vector<std::uint8_t> flash;
    Address start = 0;
    Address exit = 0;
    /// How the image was built and the chip set up, such as code = sram.
    std::map<std::string, std::string> configuration;
    std::vector<Dump> dumps;

    [[nodiscard]] std::string setting(const std::string& name, const std::string& fallback) const;
};

/// The `.dump` files at any depth in the folder, in order.
std::vector<std::filesystem::path> find_measurements(const std::filesystem::path& folder);

/// Reads `N.dump`, which is MessagePack, and the image `N.flash` beside it. Throws InputError.
Measurement read_measurement(const std::filesystem::path& dump);

} // namespace everycycle::accuracy
