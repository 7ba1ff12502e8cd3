#include "command/names.hpp"

#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

namespace everycycle::analyzer::command {
namespace {

constexpr std::array<std::string_view, 6> system_variables{"states",  "seconds", "radix",
                                                           "_break_", "itrace",  "_traps_"};

/// The target, as if it stood elsewhere.
class ViewFrom : public TargetView {
public:
    ViewFrom(Session& session, Address address) : TargetView(session), pc_(address) {}
    [[nodiscard]] Address pc() const override { return pc_; }

private:
    Address pc_;
};

Term cell_term(Cell& cell) {
    return {.get = [&cell] { return cell.value; }, .set = [&cell](const Value& value) { cell.set(value); }};
}

} // namespace

Names::Names(Session& session, TargetView& view)
    : session_(session), view_(view), itrace_(scalar(Type::Kind::Integer, 4)), traps_(itrace_) {}

Names::Symbols& Names::symbols() {
    if (symbols_.empty() || symbols_.back().program != session_.program()) {
        symbols_.emplace_back(session_.program());
    }
    return symbols_.back();
}

std::optional<Lookup::Named> Names::find_symbol(const std::string& name) {
    auto& found = symbols().found;
    const auto known = found.find(name);
    return known != found.end() ? known->second : found.emplace(name, lookup().find(name)).first->second;
}

Term Names::bind(const Expression& name, Scope& scope) {
    const std::string& word = name.word;
    const bool is_plain = name.kind == Expression::Kind::Name;
    if (Cell* cell = is_plain ? scope.local(word) : nullptr) {
        return cell_term(*cell);
    }
    std::optional<Term> term = is_plain                                    ? register_term(word)
                               : name.kind == Expression::Kind::TargetName ? virtual_term(word)
                                                                           : line_term(word);
    // The program's names come before the scripts', but not those that differ in case: `clock()` leaves CLOCK alone.
    const std::optional<Term> own = !term && is_plain ? own_term(word) : std::nullopt;
    if (!term && scope.pc && (!own || std::ranges::count(symbols().variables.local_names(*scope.pc), word) != 0)) {
        term = local_term(word, *scope.pc);
        scope.uses_locals = scope.uses_locals || term;
    }
    if (!term) {
        term = own && !is_program_symbol(word) ? own : program_term(word, scope.pc);
    }
    if (!term && !scope.pc) {
        term = local_term(word, view_.pc());
    }
    if (const std::string near = term ? "" : did_you_mean(word, own_names()); !near.empty()) {
        throw InputError(fmt::format("unknown symbol '{}'{}", printable(word), near));
    }
    // For a name that it lacks, the look-up suggests those of the program.
    return term ? *std::move(term) : address_term(lookup().resolve(word).address);
}

std::optional<Term> Names::register_term(std::string_view name) {
    const std::optional<std::string> held = view_.find_register(name);
    if (!held) {
        return std::nullopt;
    }
    if (held->starts_with('S') && parse_digits(std::string_view{*held}.substr(1), 10)) {
        return Term{.get = [this, held] { return Value{double{std::bit_cast<float>(view_.read_register(*held))}}; },
                    .set =
                        [this, held](const Value& value) {
                            view_.write_register(
                                *held, std::bit_cast<std::uint32_t>(static_cast<float>(real_of(value.number))));
                        }};
    }
    const bool is_pc = *held == view_.find_register("$");
    return Term{.get = [this, held, is_pc] { return unsigned_value(is_pc ? view_.pc() : view_.read_register(*held)); },
                .set = [this, held](const Value& value) { view_.write_register(*held, integer_of(value.number)); },
                .is_address = is_pc};
}

std::optional<Term> Names::own_term(const std::string& name) {
    const std::string key = lower_case(name);
    if (const auto found = defined_.find(key); found != defined_.end()) {
        return cell_term(found->second.cell);
    }
    std::optional<Term> term = system_term(key);
    return term ? term : virtual_term(name);
}

std::optional<Term> Names::system_term(std::string_view name) {
    if (name == "states") {
        return Term{[this] { return Value{static_cast<std::int64_t>(session_.cycles()), Rank::Wide}; }};
    }
    if (name == "seconds") {
        return Term{[this] { return Value{session_.seconds().count()}; }};
    }
    if (name == "_break_") {
        return Term{[this] { return truth(break_requested); },
                    [this](const Value& value) { break_requested = is_true(value); }};
    }
    if (name == "radix") {
        return Term{[this] { return whole_value(radix); },
                    [this](const Value& value) {
                        if (integer_of(value.number) != 10 && integer_of(value.number) != 16) {
                            throw InputError("the radix is 10 or 16");
                        }
                        radix = integer_of(value.number);
                    }};
    }
    return name == "itrace"    ? std::optional(cell_term(itrace_))
           : name == "_traps_" ? std::optional(cell_term(traps_))
                               : std::nullopt;
}

std::optional<Term> Names::virtual_term(std::string_view name) {
    const VirtualRegister* found = session_.find_virtual(name);
    if (found == nullptr) {
        return std::nullopt;
    }
    const auto get = [this, which = *found] {
        const double value = session_.read_virtual(which.name);
        const auto integer = static_cast<std::int64_t>(which.is_real() ? 0 : value);
        // A frequency is multiplied, and must not wrap; pins are masked and inverted.
        return which.is_real()                             ? Value{value}
               : which.kind == VirtualRegister::Kind::Port ? unsigned_value(integer)
                                                           : whole_value(integer);
    };
    const auto set = [this, which = found->name](const Value& value) {
        session_.write_virtual(which, real_of(value.number));
    };
    return Term{.get = get, .set = set, .virtual_register = found->name};
}

std::optional<Term> Names::local_term(const std::string& name, Address pc) {
    Variables& variables = symbols().variables;
    const auto is_named = [&](const std::string& local) { return equal_ignoring_case(local, name); };
    if (std::ranges::none_of(variables.local_names(pc), is_named)) {
        return std::nullopt;
    }
    // Where a local is kept changes as its function runs.
    return object_term([this, &variables, name] {
        std::optional<Object> object = variables.find(name, view_);
        if (!object) {
            throw InputError(fmt::format("'{}' is not in scope where the target stands", name));
        }
        return *std::move(object);
    });
}

std::optional<Term> Names::program_term(const std::string& name, std::optional<Address> pc) {
    Variables& variables = symbols().variables;
    if (std::optional<Object> object = pc ? variables.find(name, ViewFrom(session_, *pc)) : variables.find(name)) {
        return object_term([fixed = *std::move(object)] { return fixed; });
    }
    const std::optional<Lookup::Named> named = find_symbol(name);
    if (!named) {
        const std::optional<std::int64_t> constant = variables.constant(name);
        return constant ? std::optional(constant_term(whole_value(*constant))) : std::nullopt;
    }
    const std::uint32_t size = named->symbol == nullptr                                          ? 0
                               : named->symbol->size == 0 && view_.is_data_space(named->address) ? 1
                                                                                                 : named->symbol->size;
    if (size == 0) {
        return address_term(named->address);
    }
    // Without a type, what has the size of an integer is taken for one.
    const Type& untyped = scalar(size <= 8 && std::has_single_bit(size) ? Type::Kind::Integer : Type::Kind::Void, size);
    return object_term([&untyped, address = named->address] { return Object{&untyped, address}; });
}

std::optional<Lookup::LineCopies> Names::line(std::string_view name) {
    const std::size_t last = name.find_last_of("\\:");
    const auto number = last == std::string_view::npos ? std::nullopt : parse_digits(name.substr(last + 1), 10);
    if (!number) {
        return std::nullopt;
    }
    // Without a module, a line is one of the file in which the target stands.
    return last == 0 ? lookup().copies_of_line(lookup().locate(view_.pc()).file, *number) : lookup().find_line(name);
}

std::optional<Term> Names::line_term(std::string_view name) {
    const std::optional<Lookup::LineCopies> copies = line(name);
    return copies ? std::optional{address_term(copies->addresses.front())} : std::nullopt;
}

Term Names::object_term(std::function<Object()> object) {
    Term term{.get = [this, object] { return value_of(object()); },
              .set = [this, object](const Value& value) { object().write(view_, value.number); }};
    term.object = std::move(object);
    return term;
}

Value Names::value_of(const Object& object) {
    if (object.type->is_scalar()) {
        return converted(object.read(view_), *object.type);
    }
    Value address = unsigned_value(object.address());
    if (object.type->kind == Type::Kind::Array) {
        address.pointer = symbols().variables.pointer_to(object.type->target);
    }
    return address;
}

const Function* Names::function(const Expression& name) {
    using enum Expression::Kind;
    // GCC names the parts of a function like members: `filter.part.0`.
    const bool is_dotted = name.kind == Member || name.kind == Bit;
    if (!is_dotted && name.kind != Name && name.kind != TargetName && name.kind != Qualified && name.kind != String) {
        return nullptr;
    }
    const std::optional<Lookup::Named> named = find_symbol(is_dotted ? std::string(name.source) : name.word);
    return named ? named->function : nullptr;
}

std::vector<std::string> Names::locals_of(const Function& function) {
    return symbols().variables.local_names(function.entry);
}

Cell& Names::define(const std::string& name, const Type& held) {
    return defined_.insert_or_assign(lower_case(name), Defined{name, Cell(held)}).first->second.cell;
}

bool Names::is_program_symbol(std::string_view name) const {
    return std::ranges::count(session_.program()->symbols, name, &Symbol::name) != 0;
}

bool Names::is_hidden_by_register(const std::string& name, const Scope& scope) {
    return scope.local(name) == nullptr && view_.find_register(name).value_or(name) != name &&
           (is_program_symbol(name) ||
            (scope.pc && std::ranges::count(symbols().variables.local_names(*scope.pc), name) != 0));
}

std::vector<std::string_view> Names::own_names() const {
    std::vector<std::string_view> names(system_variables.begin(), system_variables.end());
    for (const auto& each : defined_) {
        names.emplace_back(each.second.name);
    }
    for (const VirtualRegister& each : session_.virtual_registers()) {
        names.emplace_back(each.name);
    }
    return names;
}

} // namespace everycycle::analyzer::command
