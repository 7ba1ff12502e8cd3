#pragma once

#include "machine/units.hpp"

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace everycycle::analyzer {

enum class Architecture : std::uint8_t { Unknown, CortexM, Arm7, Mcs51, Mcs251, C166 };

/// Bytes to place in the target's memory before reset.
struct Segment {
    Address address = 0;
    std::vector<std::uint8_t> bytes;

    [[nodiscard]] std::uint64_t end() const { return address + std::uint64_t{bytes.size()}; }

    bool operator==(const Segment&) const = default;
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

    bool operator==(const Module&) const = default;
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

    bool operator==(const Function&) const = default;
};

struct LineRow {
    AddressRange range;
    SourceLine source;

    bool operator==(const LineRow&) const = default;
};

/// Where the compiler says that a line of optimised code begins. Some of its code may have been moved before that.
struct LineStart {
    Address address = 0;
    SourceLine source;
    /// Tells the statements of one line apart.
    std::uint32_t column = 0;
    /// Each execution of the statement passes just one such place. Only GCC promises that.
    bool is_only_start = false;

    bool operator==(const LineStart&) const = default;
};

/// A named address that is no function: a variable, a label or a linker symbol.
struct Symbol {
    std::string name;
    Address address = 0;
    std::uint32_t size = 0;

    bool operator==(const Symbol&) const = default;
};

/// Code that the compiler copied from another function into the one that holds it.
struct InlinedCode {
    AddressRange range;
    /// Index into `Program::inlined_functions`: the innermost one, where they nest.
    std::uint32_t function = 0;

    bool operator==(const InlinedCode&) const = default;
};

struct InlinedFunction {
    std::string name;
    std::optional<SourceLine> source;

    bool operator==(const InlinedFunction&) const = default;
};

/// The NOP of an `EVERYCYCLE_BEGIN` or `EVERYCYCLE_END`.
struct RegionMark {
    Address address = 0;
    bool begins = false;
    std::string region;
    /// The source file's name without its folders. Empty where the compiler did not give it.
    std::string file;
    std::uint32_t line = 0;

    bool operator==(const RegionMark&) const = default;
};

/// An address as a person wants to read it. The texts are empty where nothing is known.
struct Location {
    Address address = 0;
    std::string function;
    std::string file;
    std::uint32_t line = 0;

    bool operator==(const Location&) const = default;
};

/// All that a firmware file says, whatever its format. Names and paths are valid UTF-8 without control characters.
struct Program {
    std::filesystem::path path;
    Architecture architecture = Architecture::Unknown;
    /// A raw binary whose address is not known: its one segment belongs at the start of the target's flash.
    bool floating = false;
    /// In address order, without overlaps.
    std::vector<Segment> segments;
    /// Writable memory that the file says it uses.
    std::vector<AddressRange> ram;
    std::optional<Address> vector_table;
    /// The processor as the toolchain recorded it, in lower case: "cortex-m4", or only "armv7e-m". May be empty.
    std::string cpu;
    bool uses_fpu = false;
    bool big_endian = false;
    /// The code that is Thumb on an ARM7, or in source mode on a 251. In address order, without overlaps.
    std::vector<AddressRange> second_encoding;

    /// In the order of their entries.
    std::vector<Function> functions;
    std::vector<Module> modules;
    /// In address order.
    std::vector<Symbol> symbols;
    /// SFRs and SFR bits that the file does not tell apart. They serve only to recognise the chip.
    std::vector<Symbol> register_names;
    /// Source paths as the build recorded them, with forward slashes.
    std::vector<std::string> files;
    /// In address order, without overlaps.
    std::vector<LineRow> lines;
    /// In address order.
    std::vector<LineStart> statements;
    /// In address order, without overlaps.
    std::vector<InlinedCode> inlined;
    std::vector<InlinedFunction> inlined_functions;
    /// The files that describe its variables, byte for byte. `Variables` reads them on demand.
    std::vector<std::vector<std::uint8_t>> debug_files;
    std::vector<RegionMark> marks;
    /// What loading assumed or had to leave out, as sentences for the report.
    std::vector<std::string> notes;

    [[nodiscard]] std::optional<SourceLine> line_at(Address address) const;
    /// The image's bytes from `address` to the end of their segment. Empty where the image has none.
    [[nodiscard]] std::span<const std::uint8_t> bytes_at(Address address) const;
    [[nodiscard]] bool in_second_encoding(Address address) const;
    /// The little-endian word that the image holds there.
    [[nodiscard]] std::optional<std::uint32_t> word_at(Address address) const;

    bool operator==(const Program&) const = default;
};

} // namespace everycycle::analyzer
