#pragma once

#include "program/elf/elf_file.hpp"

namespace everycycle::analyzer::elf {

/// Sets the architecture, processor and vector table of a program that has its segments, from whatever the toolchain
/// left: build attributes, the linker's command line, and the compiler's in `producer`.
/// Throws InputError for a Cortex-A or Cortex-R.
void identify_processor(const ElfFile& file, std::span<const ElfSymbol> symbols, std::string_view producer,
                        Program& program);

} // namespace everycycle::analyzer::elf
