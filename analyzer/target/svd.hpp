#pragma once

#include "machine/spec.hpp"
#include "program/file.hpp"

#include <map>

namespace everycycle::analyzer {

/// What a CMSIS-SVD file says of a chip's registers.
struct RegisterDescription {
    /// By the address of each register: "RCC.CR", "UARTE0.RXD.PTR".
    std::map<Address, std::string> names;
    /// By the address of a word, which may hold several narrow registers.
    std::map<Address, std::uint32_t> reset_values;
    /// By the number of the device interrupt.
    std::map<unsigned, std::string> interrupts;

    /// Both are empty where the file says nothing. Part of a register has the name of the whole.
    [[nodiscard]] std::string register_name(Address address) const;
    [[nodiscard]] std::string exception_name(unsigned number) const;

    /// Makes the registers exist, with their reset values, wherever the target models nothing.
    void apply(sim::UnmodelledSpec& unmodelled) const;
};

/// Throws InputError, with the file and the line.
RegisterDescription read_svd(const InputFile& file);

} // namespace everycycle::analyzer
