#include "program/elf/dwarf.hpp"

#include "machine/error.hpp"
#include "program/demangle.hpp"
#include "program/elf/die.hpp"
#include "program/elf/line_program.hpp"
#include "program/overlaps.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <map>
#include <unordered_set>

namespace everycycle::analyzer::elf {
namespace {

std::string_view function_name(Dwarf_Die& die) {
    for (const unsigned attribute : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name}) {
        if (const std::string_view name = text_attribute(die, attribute); !name.empty()) {
            return name;
        }
    }
    return text_attribute(die, DW_AT_name);
}

class DwarfReader {
public:
    DwarfReader(const ElfFile& file, std::span<const ElfSymbol> symbols, ProgramBuilder& builder)
        : builder_{builder}, line_section_{file.section_bytes(".debug_line")} {
        for (const auto& section : file.sections()) {
            if (section) {
                sections_.push_back(*section);
            }
        }
        sections_ = without_overlaps(std::move(sections_));
        for (const ElfSymbol& symbol : symbols) {
            if (symbol.address == 0 && symbol.section != nullptr && symbol.kind == ElfSymbol::Kind::Function) {
                names_at_zero_.insert(LinkerName{symbol.name}.stem);
            }
        }
    }

    void read_unit(Dwarf_Die& unit) {
        const std::string_view producer = text_attribute(unit, DW_AT_producer);
        if (info_.producer.empty() && producer.find("-mcpu=") != std::string_view::npos) {
            info_.producer = producer;
        }
        unit_ = unit;
        unit_file_.reset();
        code_at_zero_.reset();
        read_children(unit, 0);
        read_lines();
    }

    DebugInfo finish() && { return std::move(info_); }

private:
    /// The linker moves what it discards to address 0 or 1, or to the top of the address space.
    [[nodiscard]] bool is_live(Address start) const { return start != 0 && item_at(sections_, start) != nullptr; }

    void read_children(Dwarf_Die& parent, unsigned depth) {
        if (depth > deepest_entry) {
            throw InputError{"its entries nest too deeply"};
        }
        for_each_child(parent, [&](Dwarf_Die& die) {
            if (read_entry(die)) {
                read_children(die, depth + 1);
            }
        });
    }

    /// True if its children may describe code.
    bool read_entry(Dwarf_Die& die) {
        switch (dwarf_tag(&die)) {
        case DW_TAG_subprogram: return read_function(die);
        case DW_TAG_inlined_subroutine: read_inlined(die); return true;
        case DW_TAG_structure_type:
        case DW_TAG_class_type:
        case DW_TAG_union_type:
        case DW_TAG_namespace:
        case DW_TAG_lexical_block: return true;
        default: return false;
        }
    }

    bool read_function(Dwarf_Die& die) {
        std::vector<AddressRange> extents = code_ranges(die);
        if (extents.empty()) {
            // An inline function's abstract entry can hold the code of its lambdas and local classes.
            return dwarf_hasattr(&die, DW_AT_inline) != 0;
        }
        const std::string_view name = function_name(die);
        if (extents.front().first == 0 && names_at_zero_.contains(name)) {
            code_at_zero_ = extents.front();
        } else if (!std::ranges::all_of(extents, [&](AddressRange range) { return is_live(range.first); })) {
            return false;
        }
        if (!unit_file_) {
            unit_file_ = file_in(unit_, text_attribute(unit_, DW_AT_name));
        }
        info_.functions.push_back({std::string{name}, std::move(extents), declaration(die), *unit_file_});
        return true;
    }

    void read_inlined(Dwarf_Die& die) {
        Program& program = builder_.program();
        const std::string_view name = function_name(die);
        const std::optional<SourceLine> source = declaration(die);
        const auto [known, added] = inlined_indexes_.try_emplace(
            {name, source ? source->file : 0, source ? source->line : 0}, program.inlined_functions.size());
        if (added) {
            program.inlined_functions.push_back({printable(LinkerName{name}.demangled()), source});
        }
        for (const AddressRange range : code_ranges(die)) {
            if (is_live(range.first)) {
                program.inlined.push_back({range, known->second});
            }
        }
    }

    void read_lines() {
        const auto offset = number_attribute(unit_, DW_AT_stmt_list);
        if (!offset || *offset >= line_section_.size() || !line_programs_.insert(*offset).second) {
            return;
        }
        const bool is_by_gcc = text_attribute(unit_, DW_AT_producer).starts_with("GNU ");
        run_line_program(line_section_.substr(*offset), [&](const LineSequence& sequence) {
            const std::vector<LineRow>& rows = sequence.rows;
            const AddressRange whole{rows.front().range.first, rows.back().range.last};
            if (!is_live(whole.first) && whole != code_at_zero_) {
                return;
            }
            // Line 0 is code that the compiler cannot trace to any line.
            const auto file_of = [&](SourceLine source) {
                return source.line != 0 ? numbered_file(unit_.cu, source.file) : std::nullopt;
            };
            for (const auto& [range, source] : rows) {
                if (const auto file = file_of(source)) {
                    builder_.add_line({range, {*file, source.line}});
                }
            }
            for (const LineStart& start : sequence.statements) {
                if (const auto file = file_of(start.source); file && whole.contains(start.address)) {
                    builder_.program().statements.push_back(
                        {start.address, {*file, start.source.line}, start.column, is_by_gcc});
                }
            }
        });
    }

    std::optional<SourceLine> declaration(Dwarf_Die& die) {
        // After link-time optimisation the attribute belongs to another unit, and counts in that one's files.
        Dwarf_Attribute attribute;
        const auto number = number_in(dwarf_attr_integrate(&die, DW_AT_decl_file, &attribute));
        const auto file = number ? numbered_file(attribute.cu, *number) : std::nullopt;
        const auto line = number_attribute(die, DW_AT_decl_line);
        return file && line ? std::optional{SourceLine{*file, *line}} : std::nullopt;
    }

    std::optional<std::uint32_t> numbered_file(Dwarf_CU* unit, std::uint32_t number) {
        const auto [known, added] = files_.try_emplace({unit, number});
        Dwarf_Die die;
        Dwarf_Half version = 0;
        Dwarf_Files* files = nullptr;
        if (added && dwarf_cu_die(unit, &die, &version, nullptr, nullptr, nullptr, nullptr, nullptr) != nullptr &&
            dwarf_getsrcfiles(&die, &files, nullptr) == 0) {
            const std::string_view path = bounded_name(dwarf_filesrc(files, number, nullptr, nullptr));
            if (!path.empty() && path != "???") {
                known->second = file_in(die, path);
            }
        }
        return known->second;
    }

    std::uint32_t file_in(Dwarf_Die& unit, std::string_view path) {
        const std::string_view folder = text_attribute(unit, DW_AT_comp_dir);
        const bool complete = path.starts_with('/') || path.starts_with('\\') || path.starts_with(folder);
        return builder_.file(complete ? std::string{path} : fmt::format("{}/{}", folder, path));
    }

    ProgramBuilder& builder_;
    std::string_view line_section_;
    std::vector<Section> sections_;
    /// Real functions at address 0, as in the tightly coupled memory of a Cortex-M7.
    std::unordered_set<std::string_view> names_at_zero_;
    DebugInfo info_;

    std::map<std::pair<Dwarf_CU*, std::uint32_t>, std::optional<std::uint32_t>> files_;
    std::map<std::tuple<std::string_view, std::uint32_t, std::uint32_t>, std::uint32_t> inlined_indexes_;
    std::unordered_set<std::uint32_t> line_programs_;

    Dwarf_Die unit_{};
    std::optional<std::uint32_t> unit_file_;
    std::optional<AddressRange> code_at_zero_;
};

} // namespace

DebugInfo read_dwarf(const ElfFile& file, std::span<const ElfSymbol> symbols, ProgramBuilder& builder) {
    if (file.section_bytes(".debug_info").empty()) {
        return {};
    }
    std::string damage;
    const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf{dwarf_begin_elf(file.handle(), DWARF_C_READ, nullptr),
                                                        dwarf_end};
    DwarfReader reader{file, symbols, builder};
    Dwarf_CU* unit = nullptr;
    Dwarf_Die die;
    int status = -1;
    while (dwarf && (status = dwarf_get_units(dwarf.get(), unit, &unit, nullptr, nullptr, &die, nullptr)) == 0) {
        try {
            reader.read_unit(die);
        } catch (const InputError& error) {
            damage = error.what();
        }
    }
    if (status < 0 || !damage.empty()) {
        builder.program().notes.push_back(fmt::format("source lines are missing: debug information cannot be read ({})",
                                                      damage.empty() ? dwarf_errmsg(-1) : damage));
    }
    return std::move(reader).finish();
}

} // namespace everycycle::analyzer::elf
