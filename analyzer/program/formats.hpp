#pragma once

#include "program/file.hpp"
#include "program/program.hpp"

namespace everycycle::analyzer {

// A reader throws InputError with the cause alone; the loader puts the file's name before it.

/// A kind of file that holds code.
struct ImageFormat {
    bool (*recognises)(std::string_view content);
    Program (*read)(const InputFile& file);
    /// False if its files hold only bytes, so that they can be moved and need their names from elsewhere.
    bool has_names;
};

/// A kind of file that holds only names and lines, such as a linker's map.
struct SymbolFormat {
    bool (*recognises)(std::string_view content);
    /// Adds to a program that has its bytes already.
    void (*read)(const InputFile& file, Program& program);
};

std::span<const ImageFormat> image_formats();
std::span<const SymbolFormat> symbol_formats();
/// What follows an image's stem in the name of a file that may hold its names, best first, in lower case.
std::span<const std::string_view> symbol_file_extensions();

} // namespace everycycle::analyzer
