#pragma once

#include "program/elf/dwarf.hpp"

namespace everycycle::analyzer::elf {

/// Adds the functions, variables and labels that the symbol table and DWARF describe between them.
void add_functions_and_symbols(std::vector<ElfSymbol> symbols, std::span<const DescribedFunction> described,
                               ProgramBuilder& builder);

} // namespace everycycle::analyzer::elf
