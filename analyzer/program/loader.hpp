#pragma once

#include "program/program.hpp"

namespace everycycle::analyzer {

struct ImageFile {
    std::filesystem::path path;
    /// Where the image's first byte goes. Only for a raw binary or a HEX file.
    std::optional<Address> address;

    /// Reads "FILE" or "FILE@ADDRESS". A file whose own name holds the "@" is taken as it is.
    static ImageFile parse(std::string_view text);
};

/// Loads a firmware file, whose format is told by its content. An image that names nothing itself (HEX, raw binary)
/// takes its names from `symbols`, or else from a file of the same stem and the same build beside it.
/// Throws InputError.
Program load_program(const ImageFile& image, const std::optional<std::filesystem::path>& symbols = std::nullopt);

/// Adds the bytes and names of a further image, such as a bootloader. The chip starts from the lower vector table.
/// Throws InputError, and changes nothing, if the two put different bytes at one address.
void merge_program(Program& program, Program further);

} // namespace everycycle::analyzer
