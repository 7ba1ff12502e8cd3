#pragma once

#include "program/builder.hpp"

namespace everycycle::analyzer::mcs51 {

/// What a linker tells of an 8051 program. None gives the sizes of all functions, so each reader lists spans of code
/// and the labels in them, and `finish` works out the functions. All addresses are flat.
struct Outline {
    /// An object file or a member of a library.
    struct Unit {
        std::string name;
        /// Its source file, or the library; empty if neither is known.
        std::string path;
        bool in_library = false;
    };
    struct Label {
        /// Each starts a function, but a `Local` one only if code calls it.
        enum class Kind : std::uint8_t { Local, Public, Procedure };

        /// As the source spells it, and as the linker does.
        std::string name;
        std::string linker_name;
        Address address = 0;
        std::size_t unit = 0;
        Kind kind = Kind::Local;
        /// The last byte of its function, where the file gives it.
        std::optional<Address> last;
    };
    /// Code that belongs together. No two overlap.
    struct Block {
        AddressRange range;
        /// For a block in which no label starts a function. Without it, such a block is no function.
        std::string name;
        std::size_t unit = 0;
    };
    struct Line {
        Address address = 0;
        SourceLine source;
    };

    explicit Outline(Program program);

    /// Throws InputError if the lines and functions do not fit the program's bytes.
    void require_same_build();
    [[nodiscard]] Program finish() &&;

    /// Takes the bytes, the files and the variables.
    ProgramBuilder builder;
    /// The first stands for code that is in none.
    std::vector<Unit> units{1};
    std::vector<Label> labels;
    std::vector<Block> blocks;
    std::vector<Line> lines;
    /// The labels leave out some functions, so what code calls between them becomes a function too.
    bool has_unnamed_functions = false;
};

} // namespace everycycle::analyzer::mcs51
