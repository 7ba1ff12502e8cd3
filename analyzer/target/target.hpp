#pragma once

#include "machine/spec.hpp"
#include "program/program.hpp"
#include "target/catalogue.hpp"

namespace everycycle::analyzer {

/// What target files say for every architecture.
struct Target {
    std::string name;
    std::string description;
    std::string core;
    /// How far its timing has been checked.
    std::string timing;
    Architecture architecture = Architecture::Unknown;
    sim::MachineSpec spec;
    /// The usual crystal of a chip that has a clock tree. Without one, `--clock` replaces `spec.clock`.
    std::optional<Hertz> crystal;
    /// It has memory wherever the image needs some.
    bool fits_image = false;
    /// The whole file, for the tables that its architecture and its peripherals read.
    Settings settings;
};

/// Throws InputError.
Target load_target(const std::string& name_or_path, const Recogniser& recognise = {});

/// From the keys `start` and `size` of a table.
AddressRange read_range(const Settings& table, std::string_view start = "start");

} // namespace everycycle::analyzer
