#include "program/lookup.hpp"

#include "machine/error.hpp"
#include "program/overlaps.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace everycycle::analyzer {
namespace {

constexpr std::size_t no_position = std::string_view::npos;

/// "ns::f(int) const" becomes "ns::f".
std::string_view without_parameters(std::string_view name) {
    const std::size_t close = name.rfind(')');
    if (close == no_position || name.find("::", close) != no_position) {
        return name;
    }
    int depth = 0;
    for (std::size_t at = close + 1; at-- > 0;) {
        depth += name[at] == ')' ? 1 : name[at] == '(' ? -1 : 0;
        if (depth == 0) {
            return name.substr(0, at);
        }
    }
    return name;
}

/// How a name answers to what the user typed; the lower, the better.
enum class NameMatch : std::uint8_t { Exact, WithoutParameters, WithoutScopes, OtherCase, None };

NameMatch match_name(std::string_view name, std::string_view wanted) {
    if (name.size() < wanted.size() || name == wanted) {
        return name == wanted ? NameMatch::Exact : NameMatch::None;
    }
    NameMatch best = NameMatch::None;
    const std::string_view bare = without_parameters(name);
    for (const std::string_view form :
         {name, bare, bare.substr(0, bare.ends_with('>') ? bare.rfind('<') : no_position)}) {
        const std::size_t start = form.size() - std::min(form.size(), wanted.size());
        if ((start == 0 || form.substr(0, start).ends_with("::")) && equal_ignoring_case(form.substr(start), wanted)) {
            best = std::min(best, form.substr(start) != wanted ? NameMatch::OtherCase
                                  : start == 0                 ? NameMatch::WithoutParameters
                                                               : NameMatch::WithoutScopes);
        }
    }
    return best;
}

struct QualifiedName {
    std::string_view module;
    std::string_view name;
};

QualifiedName split_module(std::string_view text) {
    if (text.starts_with('\\')) {
        const std::size_t last = text.rfind('\\');
        const std::string_view scopes = text.substr(0, last);
        return {scopes.substr(scopes.rfind('\\') + 1), text.substr(last + 1)};
    }
    const std::size_t colon = text.find(':');
    if (colon == no_position || text.substr(colon).starts_with("::") || text.find('[') < colon) {
        return {{}, text};
    }
    return {text.substr(0, colon), text.substr(colon + 1)};
}

std::string describe_named(const Program& program, const Lookup::Named& named) {
    if (named.function == nullptr) {
        return fmt::format("{} at {:#x}", named.symbol->name, named.address);
    }
    return fmt::format("{}:{} at {:#x}", program.modules[named.function->module].name, named.function->name,
                       named.address);
}

std::string suggest_name(const Program& program, std::string_view name, bool with_symbols) {
    if (program.functions.empty() && program.symbols.empty()) {
        return "; the firmware file holds no names";
    }
    if (std::ranges::any_of(program.inlined_functions, [&](const InlinedFunction& each) {
            return match_name(each.name, name) != NameMatch::None;
        })) {
        return "; the compiler has inlined it into its callers";
    }
    std::vector<std::string_view> names;
    for (const Function& function : program.functions) {
        const std::string_view bare = without_parameters(function.name);
        names.push_back(bare.substr(name.find("::") == no_position ? bare.rfind(':') + 1 : 0));
    }
    if (with_symbols) {
        std::ranges::transform(program.symbols, std::back_inserter(names),
                               [](const Symbol& each) -> std::string_view { return each.name; });
    }
    return did_you_mean(name, names);
}

} // namespace

Lookup::Lookup(const Program& program) : program_{&program} {
    for (std::uint32_t index = 0; index < program.functions.size(); ++index) {
        for (const AddressRange range : program.functions[index].extents) {
            spans_.push_back({range, index});
        }
    }
    std::ranges::sort(spans_, {}, &Span::range);
}

const Function* Lookup::function_at(Address address) const {
    const Span* span = item_at(spans_, address);
    return span != nullptr ? &program_->functions[span->function] : nullptr;
}

const Symbol* Lookup::symbol_at(Address address) const {
    const std::vector<Symbol>& symbols = program_->symbols;
    const Symbol* label = nullptr;
    for (auto each = std::ranges::upper_bound(symbols, address, {}, &Symbol::address); each != symbols.begin();) {
        if ((--each)->size != 0) {
            return address - each->address < each->size ? &*each : label;
        }
        label = each->address == address ? &*each : label;
    }
    return label;
}

Location Lookup::locate(Address address) const {
    Location location{.address = address};
    if (const Function* owner = function_at(address)) {
        location.function = owner->name;
    }
    if (const auto source = program_->line_at(address)) {
        location.file = program_->files[source->file];
        location.line = source->line;
    }
    return location;
}

std::span<const Lookup::Spelling> Lookup::spellings() const {
    std::vector<Spelling>& all = index_->spellings;
    std::call_once(index_->made, [&] {
        for (const Function& each : program_->functions) {
            all.push_back({each.name, {each.entry, &each, nullptr}});
            for (const std::string& alias : each.aliases) {
                all.push_back({alias, {each.entry, &each, nullptr}});
            }
        }
        for (const Symbol& each : program_->symbols) {
            all.push_back({each.name, {each.address, nullptr, &each}});
        }
        std::ranges::stable_sort(all, {}, &Spelling::text);
    });
    return all;
}

std::optional<Lookup::Named> Lookup::find(std::string_view name) const {
    const QualifiedName wanted = split_module(name);
    std::vector<Named> found;
    NameMatch best = NameMatch::OtherCase;
    const auto consider = [&](std::span<const Spelling> candidates, bool functions) {
        for (const auto& [text, named] : candidates) {
            const bool is_in_scope = (named.function != nullptr) == functions &&
                                     (!functions || wanted.module.empty() ||
                                      names_module(program_->modules[named.function->module].name, wanted.module));
            const NameMatch match =
                is_in_scope && !wanted.name.empty() ? match_name(text, wanted.name) : NameMatch::None;
            if (match < best) {
                found.clear();
                best = match;
            }
            if (match == best && std::ranges::find(found, named.address, &Named::address) == found.end()) {
                found.push_back(named);
            }
        }
    };
    // Nothing beats the very spelling. Symbols do not know their module.
    const std::span<const Spelling> exact = std::ranges::equal_range(spellings(), wanted.name, {}, &Spelling::text);
    consider(exact, true);
    if (wanted.module.empty()) {
        consider(exact, false);
    }
    if (found.empty()) {
        consider(spellings(), true);
        if (wanted.module.empty() || found.empty()) {
            consider(spellings(), false);
        }
    }
    if (found.size() > 1) {
        constexpr std::size_t most_shown = 6;
        std::vector<std::string> choices;
        for (const Named& named : std::span{found}.first(std::min(found.size(), most_shown))) {
            choices.push_back(describe_named(*program_, named));
        }
        throw InputError{fmt::format("'{}' is ambiguous: {}{}", printable(name), fmt::join(choices, ", "),
                                     found.size() > most_shown ? ", ..." : "")};
    }
    return found.empty() ? std::nullopt : std::optional{found.front()};
}

Lookup::Named Lookup::resolve(std::string_view name) const {
    if (const auto named = find(name)) {
        return *named;
    }
    throw InputError{
        fmt::format("unknown symbol '{}'{}", printable(name), suggest_name(*program_, split_module(name).name, true))};
}

const Function& Lookup::function(std::string_view name) const {
    const auto named = find(name);
    if (!named) {
        throw InputError{fmt::format("unknown function '{}'{}", printable(name),
                                     suggest_name(*program_, split_module(name).name, false))};
    }
    if (named->function == nullptr) {
        throw InputError{fmt::format("'{}' is a variable or a label, not a function", printable(name))};
    }
    return *named->function;
}

Lookup::LineCopies Lookup::copies_of_line(std::string_view file, std::uint32_t line) const {
    const std::string wanted = normal_path(file);
    std::vector<std::uint8_t> matches(program_->files.size());
    std::ranges::transform(program_->files, matches.begin(),
                           [&](const std::string& path) { return path_ends_with(path, wanted); });

    std::set<std::string_view> files_with_code;
    std::optional<LineStart> best;
    const auto consider = [&](const LineStart& start) {
        if (matches[start.source.file] != 0) {
            files_with_code.insert(program_->files[start.source.file]);
            best = start.source.line >= line && (!best || start.source.line < best->source.line) ? start : best;
        }
    };
    std::ranges::for_each(program_->statements, consider);
    for (const LineRow& row : program_->lines) {
        consider({row.range.first, row.source});
    }
    if (files_with_code.empty()) {
        std::vector<std::string_view> names(program_->files.size());
        std::ranges::transform(program_->files, names.begin(), base_name);
        throw InputError{fmt::format("the firmware has no code from a file '{}'{}", printable(file),
                                     did_you_mean(base_name(wanted), names))};
    }
    if (files_with_code.size() > 1) {
        throw InputError{fmt::format("'{}' is ambiguous: {}", printable(file), fmt::join(files_with_code, ", "))};
    }
    if (!best) {
        throw InputError{fmt::format("{} has no code at or after line {}", printable(file), line)};
    }
    LineCopies copies = copies_of(best->source);
    const auto note_if_between = [&](const auto& function) {
        if (const auto& source = function.source;
            source && matches[source->file] != 0 && source->line > line && source->line <= best->source.line) {
            copies.moved_into = function.name;
        }
    };
    std::ranges::for_each(program_->functions, note_if_between);
    std::ranges::for_each(program_->inlined_functions, note_if_between);
    return copies;
}

Lookup::LineCopies Lookup::copies_of(SourceLine line) const {
    const auto is_that_line = [&](SourceLine other) {
        return other.line == line.line && program_->files[other.file] == program_->files[line.file];
    };
    // What follows straight on a statement of the same line is no copy, but more of a macro, or a loop's next test.
    std::vector<LineStart> starts;
    const LineStart* before = nullptr;
    for (const LineStart& start : program_->statements) {
        if (is_that_line(start.source) && (before == nullptr || before->source != start.source ||
                                           function_at(before->address) != function_at(start.address))) {
            starts.push_back(start);
        }
        before = &start;
    }
    const bool has_statements = !starts.empty();
    for (const LineRow& row : has_statements ? std::span<const LineRow>{} : program_->lines) {
        if (is_that_line(row.source)) {
            starts.push_back({row.range.first, line});
        }
    }
    const std::uint32_t first_column = std::ranges::min(starts, {}, &LineStart::column).column;
    LineCopies copies;
    std::map<const Function*, const LineStart*> firsts;
    for (const LineStart& start : starts) {
        const LineStart* first = firsts.try_emplace(function_at(start.address), &start).first->second;
        if (start.is_only_start ? start.column == first_column : first == &start) {
            copies.addresses.push_back(start.address);
        } else if (has_statements && !start.is_only_start && start.column == first->column) {
            copies.may_lack_some = true;
        }
    }
    copies.addresses.erase(std::ranges::unique(copies.addresses).begin(), copies.addresses.end());
    return copies;
}

std::optional<Lookup::LineCopies> Lookup::find_line(std::string_view text) const {
    const std::size_t separator = text.find_last_of(":\\");
    const auto line = parse_digits(text.substr(separator + 1), 10);
    if (!line) {
        return std::nullopt;
    }
    return copies_of_line(text.starts_with('\\') ? split_module(text).module : text.substr(0, separator), *line);
}

Address Lookup::address_of(std::string_view text) const {
    if (const auto address = parse_address(text)) {
        return *address;
    }
    const std::optional<LineCopies> line = find_line(text);
    return line ? line->addresses.front() : resolve(text).address;
}

} // namespace everycycle::analyzer
