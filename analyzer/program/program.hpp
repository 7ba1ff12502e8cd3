#pragma once

#include "machine/units.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace everycycle::analyzer {

enum class Architecture : std::uint8_t { Unknown, CortexM, Arm7, Mcs51 };

/// Bytes to place in the target's memory before reset.
struct Segment {
    Address address = 0;
    std::vector<std::uint8_t> bytes;
};

struct SourceLine {
    /// Index into `Program::files`.
    std::uint32_t file = 0;
    std::uint32_t line = 0;

    bool operator==(const SourceLine&) const = default;
};

/// A source file, or a library where there is no debug information.
struct Module {
    /// Short and unique: "delay.c", or "uart/init.c" where two files share a name.
    std::string name;
};

struct Function {
    /// Demangled, and spelled as in the source.
    std::string name;
    /// Other names of the same code, the linker's spelling among them.
    std::vector<std::string> aliases;
    Address entry = 0;
    /// The addresses that it owns, in order. No two functions share one.
    std::vector<AddressRange> extents;
    /// Index into `Program::modules`.
    std::uint32_t module = 0;
    std::optional<SourceLine> source;
};

struct LineRow {
    AddressRange range;
    SourceLine source;
};

/// A named address that is no function: a variable, a label or a linker symbol.
struct Symbol {
    std::string name;
    Address address = 0;
    std::uint32_t size = 0;
};

/// All that a firmware file says, whatever its format.
struct Program {
    std::filesystem::path path;
    Architecture architecture = Architecture::Unknown;
    /// A raw binary that was given no address: its one segment belongs at the start of the target's flash.
    bool floating = false;
    std::vector<Segment> segments;
    /// Writable memory that the file says it uses.
    std::vector<AddressRange> ram;
    std::optional<Address> vector_table;
    /// The processor as the toolchain recorded it, in lower case: "cortex-m4", or only "armv7e-m". May be empty.
    std::string cpu;
    bool uses_fpu = false;

    /// In the order of their entries.
    std::vector<Function> functions;
    std::vector<Module> modules;
    std::vector<Symbol> symbols;
    /// Source paths as the build recorded them, with forward slashes.
    std::vector<std::string> files;
    /// In address order, without overlaps.
    std::vector<LineRow> lines;

    [[nodiscard]] std::optional<SourceLine> line_at(Address address) const;
};

} // namespace everycycle::analyzer
