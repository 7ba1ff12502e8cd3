#pragma once

#include "program/program.hpp"

#include <unordered_map>

namespace everycycle::analyzer {

/// A function as one symbol or debug record describes it. Drafts may overlap and repeat.
struct FunctionDraft {
    /// Of several drafts with one entry, the highest names the function.
    enum class Rank : std::uint8_t { Label, Weak, Strong, Described };

    std::string name;
    std::vector<std::string> aliases;
    Address entry = 0;
    std::vector<AddressRange> extents;
    Rank rank = Rank::Strong;
    /// A source path, or a library's name. Empty where it is not known.
    std::string module;
    std::optional<SourceLine> source;
};

/// Takes what a reader finds, in any order and in any encoding, and makes it keep the promises of a Program.
class ProgramBuilder {
public:
    /// What the program holds already stays.
    explicit ProgramBuilder(Program program = {});

    /// The index of a source path in `Program::files`, however its slashes and dots are written.
    std::uint32_t file(std::string_view path);
    void add_function(FunctionDraft function);
    /// Where rows overlap, the one that starts last, or else was added last, owns the address.
    void add_line(LineRow row);
    void add_symbol(Symbol symbol);

    /// For the fields that need no arranging.
    Program& program() { return program_; }

    [[nodiscard]] Program finish() &&;

private:
    Program program_;
    std::vector<FunctionDraft> drafts_;
    std::unordered_map<std::string, std::uint32_t> file_indexes_;
};

/// Sorts segments and joins those that touch. Throws InputError if two put different bytes at one address.
std::vector<Segment> join_segments(std::vector<Segment> segments);

} // namespace everycycle::analyzer
