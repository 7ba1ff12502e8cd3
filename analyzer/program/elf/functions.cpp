#include "program/elf/functions.hpp"

#include "program/demangle.hpp"
#include "program/library.hpp"
#include "program/overlaps.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

namespace everycycle::analyzer::elf {
namespace {

using Kind = ElfSymbol::Kind;
using Binding = ElfSymbol::Binding;
using Rank = FunctionDraft::Rank;

/// Code under one of its names.
struct Routine {
    std::string_view name;
    Address entry = 0;
    /// Empty while the size is not known.
    std::vector<AddressRange> extents;
    Rank rank = Rank::Strong;
    const Section* section = nullptr;
    /// The object file that it came from.
    std::string_view origin;
    const DescribedFunction* description = nullptr;
};

bool is_placed(const ElfSymbol& symbol) {
    return symbol.section != nullptr && symbol.section->range.contains(symbol.address);
}

/// Nordic's libraries keep their delay loop in an array, and their firmware can spend most of its time there.
/// IAR types the targets of branches within a function as functions, with names like ??main_0.
bool is_code(const ElfSymbol& symbol) {
    return (symbol.kind == Kind::Function && (!symbol.name.starts_with("??") || symbol.binding != Binding::Local)) ||
           (symbol.kind == Kind::Object && symbol.name.find("delay_machine_code") != std::string_view::npos);
}

/// Takes the symbols in address order. A global label in code counts, since people forget `.type` in assembly.
std::vector<Routine> routines_of(std::span<const ElfSymbol> symbols, ProgramBuilder& builder) {
    std::vector<Routine> routines;
    bool in_code = false;
    // Each input section starts with a local symbol, so the last of those tells where a global one came from.
    std::string_view origin;
    std::uint64_t sized_end = 0;
    for (const ElfSymbol& symbol : symbols) {
        const bool placed = is_placed(symbol);
        origin = placed && !symbol.origin.empty() ? symbol.origin : origin;
        if (symbol.is_mapping()) {
            in_code = placed && !symbol.name.starts_with("$v") ? !symbol.name.starts_with("$d") : in_code;
            continue;
        }
        const bool starts_function = !routines.empty() && routines.back().entry == symbol.address;
        const bool is_entry_label = symbol.kind == Kind::Label && symbol.binding != Binding::Local && placed &&
                                    symbol.section->executable && in_code && symbol.address >= sized_end &&
                                    symbol.address % 2 == 0 && !starts_function && symbol.name != "__dso_handle";
        if (is_entry_label || (placed && is_code(symbol))) {
            const Rank rank = is_entry_label                    ? Rank::Label
                              : symbol.binding == Binding::Weak ? Rank::Weak
                                                                : Rank::Strong;
            Routine& routine =
                routines.emplace_back(Routine{symbol.name, symbol.address, {}, rank, symbol.section, origin});
            if (symbol.size != 0) {
                const auto end = std::min(std::uint64_t{symbol.address} + symbol.size,
                                          std::uint64_t{symbol.section->range.last} + 1);
                routine.extents = {{symbol.address, static_cast<Address>(end - 1)}};
                sized_end = std::max(sized_end, end);
            }
        } else if (symbol.kind != Kind::Section && !symbol.name.starts_with('.') &&
                   !symbol.name.starts_with("BuildAttributes$$")) {
            builder.add_symbol({LinkerName{symbol.name}.demangled(), symbol.address, symbol.size});
        }
    }
    return routines;
}

/// Joins each described function to its symbol, which spells C++ and Rust names in full, or adds it if it has none.
void attach_descriptions(std::vector<Routine>& routines, std::span<const DescribedFunction> described) {
    std::vector<Routine> unlisted;
    for (const DescribedFunction& function : described) {
        const Address entry = function.extents.front().first;
        const auto names = std::ranges::equal_range(routines, entry, {}, &Routine::entry);
        if (names.empty()) {
            if (!function.name.empty()) {
                unlisted.push_back({function.name, entry, function.extents, Rank::Described, nullptr, {}, &function});
            }
            continue;
        }
        Routine& best = *std::ranges::max_element(names, {}, [&](const Routine& each) {
            return std::pair{LinkerName{each.name}.stem == function.name, each.rank};
        });
        best.description = &function;
        best.extents.insert(best.extents.end(), function.extents.begin(), function.extents.end());
        best.rank = best.rank == Rank::Weak ? Rank::Weak : Rank::Described;
    }
    std::ranges::move(unlisted, std::back_inserter(routines));
    std::ranges::stable_sort(routines, {}, &Routine::entry);
}

/// A function without a size reaches to the next function or object, and stays inside one that surrounds it.
void guess_sizes(std::vector<Routine>& routines, std::span<const ElfSymbol> symbols) {
    std::vector<std::uint64_t> bounds;
    for (const Routine& routine : routines) {
        bounds.push_back(routine.entry);
        for (const AddressRange extent : routine.extents) {
            bounds.insert(bounds.end(), {extent.first, std::uint64_t{extent.last} + 1});
        }
    }
    for (const ElfSymbol& symbol : symbols) {
        if (symbol.kind == Kind::Object && symbol.size != 0) {
            bounds.push_back(symbol.address);
        }
    }
    bounds.push_back(UINT64_MAX);
    std::ranges::sort(bounds);
    for (Routine& routine : routines) {
        if (routine.extents.empty()) {
            const std::uint64_t end = *std::ranges::upper_bound(bounds, routine.entry);
            routine.extents = {
                {routine.entry, static_cast<Address>(std::min<std::uint64_t>(end - 1, routine.section->range.last))}};
        }
    }
}

/// Gives "f.cold" back to the f of the same object file, or else to any f.
void rejoin_cold_parts(std::vector<Routine>& routines) {
    std::unordered_multimap<std::string_view, Routine*> by_name;
    for (Routine& routine : routines) {
        by_name.emplace(routine.name, &routine);
    }
    for (Routine& part : routines) {
        const auto [first, last] = by_name.equal_range(part.name.substr(0, part.name.find(".cold")));
        if (LinkerName{part.name}.is_cold_part() && first != last) {
            Routine& whole = *std::max_element(first, last, [&](const auto& a, const auto& b) {
                                  return (a.second->origin == part.origin) < (b.second->origin == part.origin);
                              })->second;
            std::ranges::move(std::exchange(part.extents, {}), std::back_inserter(whole.extents));
        }
    }
    std::erase_if(routines, [](const Routine& routine) { return routine.extents.empty(); });
}

/// GCC says that a function it knows as a built-in, such as memset, is declared in the header of its prototype.
/// So a declaration in a header counts only if most of the function's own lines are there too.
std::optional<SourceLine> definition_of(const DescribedFunction& function, const Program& program) {
    const AddressRange code = function.extents.front();
    const std::span rows{
        std::ranges::lower_bound(program.lines, code.first, {}, [](const LineRow& row) { return row.range.last; }),
        std::ranges::upper_bound(program.lines, code.last, {}, [](const LineRow& row) { return row.range.first; })};
    std::optional<SourceLine> elsewhere;
    int votes_for_declaration = 0;
    for (const LineRow& row : rows) {
        if (item_at(program.inlined, row.range.first) == nullptr) {
            const bool agrees = function.source && row.source.file == function.source->file;
            votes_for_declaration += agrees ? 1 : -1;
            elsewhere = agrees || elsewhere ? elsewhere : row.source;
        }
    }
    const bool in_unit = function.source && function.source->file == function.unit_file;
    return in_unit || votes_for_declaration >= 0 ? function.source : elsewhere;
}

FunctionDraft draft_of(const Routine& routine, const Program& program) {
    FunctionDraft draft{LinkerName{routine.name}.demangled(),
                        {std::string{routine.name}},
                        routine.entry,
                        routine.extents,
                        routine.rank};
    draft.source = routine.description != nullptr ? definition_of(*routine.description, program) : std::nullopt;
    draft.source = draft.source ? draft.source : program.line_at(routine.entry);
    if (draft.source || routine.description != nullptr) {
        draft.module = program.files[draft.source ? draft.source->file : routine.description->unit_file];
    } else {
        draft.module = module_of_object(routine.origin);
    }
    return draft;
}

} // namespace

void add_functions_and_symbols(std::vector<ElfSymbol> symbols, std::span<const DescribedFunction> described,
                               ProgramBuilder& builder) {
    // At one address, what says where the code is from comes first, then functions, then labels.
    std::ranges::stable_sort(symbols, {}, [](const ElfSymbol& symbol) {
        return std::tuple{symbol.address, !symbol.is_mapping() && symbol.kind != Kind::Section, symbol.kind};
    });
    std::vector<Routine> routines = routines_of(symbols, builder);
    attach_descriptions(routines, described);
    guess_sizes(routines, symbols);
    rejoin_cold_parts(routines);

    Program& program = builder.program();
    program.lines = without_overlaps(std::move(program.lines));
    program.inlined = without_overlaps(std::move(program.inlined));
    std::vector<FunctionDraft> drafts;
    std::map<std::pair<std::string, std::string>, std::vector<Address>> entries_by_name;
    for (const Routine& routine : routines) {
        const FunctionDraft& draft = drafts.emplace_back(draft_of(routine, program));
        entries_by_name[{draft.name, draft.module}].push_back(draft.entry);
    }
    for (std::size_t index = 0; index < drafts.size(); ++index) {
        // A specialised copy keeps its suffix only where the plain name would not tell it from its siblings.
        FunctionDraft& draft = drafts[index];
        if (const auto& entries = entries_by_name[{draft.name, draft.module}]; entries.front() != entries.back()) {
            draft.name += LinkerName{routines[index].name}.suffix;
        }
        builder.add_function(std::move(draft));
    }
}

} // namespace everycycle::analyzer::elf
