#include "program/text.hpp"
#include "program/variables/arm_arguments.hpp"
#include "program/variables/catalogue.hpp"
#include "program/variables/dwarf_location.hpp"
#include "program/variables/dwarf_types.hpp"

#include <algorithm>
#include <unordered_set>

namespace everycycle::analyzer::variables {
namespace {

using elf::text_attribute;

std::string inner_scope(const std::string& outer, Dwarf_Die& die) {
    const std::string_view name = text_attribute(die, DW_AT_name);
    // Nesting without end must not fill memory.
    constexpr std::size_t longest = 1024;
    return name.empty() ? outer : (outer.empty() || outer.size() > longest ? "" : outer + "::").append(name);
}

/// After link-time optimisation, the unit that holds the name is the one that came from the source.
Dwarf_Die unit_of(Dwarf_Die& die) {
    Dwarf_Attribute name;
    Dwarf_Die unit{};
    dwarf_cu_die(dwarf_attr_integrate(&die, DW_AT_name, &name) != nullptr ? name.cu : die.cu, &unit, nullptr, nullptr,
                 nullptr, nullptr, nullptr, nullptr);
    return unit;
}

std::string module_of(Dwarf_Die& die) {
    Dwarf_Die unit = unit_of(die);
    return normal_path(text_attribute(unit, DW_AT_name));
}

/// One expression for the whole function, which counts from the frame.
/// Its one place for the whole function, if that is in the frame. Null otherwise.
const Dwarf_Op* frame_place(Dwarf_Die& parameter) {
    Dwarf_Attribute attribute;
    Dwarf_Op* first = nullptr;
    std::size_t count = 0;
    const bool is_fixed =
        dwarf_getlocation(dwarf_attr(&parameter, DW_AT_location, &attribute), &first, &count) == 0 && count == 1;
    return is_fixed && (first->atom == DW_OP_fbreg || (first->atom >= DW_OP_breg0 && first->atom <= DW_OP_breg31))
               ? first
               : nullptr;
}

class DwarfCatalogue final : public Catalogue {
public:
    DwarfCatalogue(std::string_view content, const Program& program)
        : file_{std::string{content}}, dwarf_{dwarf_begin_elf(file_.handle(), DWARF_C_READ, nullptr), dwarf_end} {
        for (const Symbol& symbol : program.symbols) {
            undeclared_symbols_.emplace(symbol.name, symbol.address);
        }
        Dwarf_CU* unit = nullptr;
        Dwarf_Die die;
        while (dwarf_ && dwarf_get_units(dwarf_.get(), unit, &unit, nullptr, nullptr, &die, nullptr) == 0) {
            try {
                index(die, {}, 0);
            } catch (const InputError&) {
                continue;
            }
        }
    }

    [[nodiscard]] std::span<const Variable> statics() const override { return statics_; }
    const Type* type(const std::string& name) override { return types_.named(name); }

    std::optional<std::int64_t> constant(std::string_view name) override {
        const auto found = enumerators_.find(name);
        return found != enumerators_.end() ? constant_attribute(found->second, DW_AT_const_value) : std::nullopt;
    }

    std::vector<Variable> locals(Address entry, Address pc) override {
        const auto function = functions_.find(entry);
        if (function == functions_.end()) {
            return {};
        }
        Locals found{pc, pc == entry, std::make_shared<FrameRules>(frame_rules(function->second, pc))};
        if (found.at_entry) {
            add_arguments(function->second, found);
        }
        add_locals(function->second, std::string{text_attribute(function->second, DW_AT_name)}, found, 0);
        return std::move(found.variables);
    }

private:
    struct Scope {
        std::string name;
        bool in_function = false;
    };
    struct Locals {
        Address pc;
        bool at_entry;
        std::shared_ptr<const FrameRules> rules;
        std::vector<Variable> variables;
        std::unordered_set<std::string_view> names;
    };

    void index(Dwarf_Die& parent, const Scope& scope, unsigned depth) {
        if (depth > elf::deepest_entry) {
            return;
        }
        elf::for_each_child(parent, [&](Dwarf_Die& die) {
            switch (dwarf_tag(&die)) {
            case DW_TAG_variable: add_static(die, scope); break;
            case DW_TAG_enumerator: enumerators_.try_emplace(text_attribute(die, DW_AT_name), die); break;
            case DW_TAG_typedef:
            case DW_TAG_base_type: types_.define(die); break;
            case DW_TAG_subprogram:
                for (const AddressRange range : elf::code_ranges(die)) {
                    functions_.try_emplace(range.first, die);
                }
                index(die, {inner_scope(scope.name, die), true}, depth + 1);
                break;
            case DW_TAG_structure_type:
            case DW_TAG_class_type:
            case DW_TAG_union_type:
            case DW_TAG_enumeration_type: types_.define(die); [[fallthrough]];
            case DW_TAG_namespace:
            case DW_TAG_lexical_block: index(die, {inner_scope(scope.name, die), scope.in_function}, depth + 1); break;
            case DW_TAG_member: note_declaration(die, scope); break;
            default: break;
            }
        });
    }

    /// A variable of a class or a namespace is defined outside it, by an entry that refers to this one.
    bool note_declaration(Dwarf_Die& die, const Scope& scope) {
        const bool declares = dwarf_hasattr(&die, DW_AT_declaration) != 0;
        if (declares && !scope.name.empty()) {
            declared_scopes_.emplace(die.addr, scope.name);
        }
        return declares;
    }

    void add_static(Dwarf_Die& die, const Scope& scope) {
        const bool declares = note_declaration(die, scope);
        std::optional<Address> address = fixed_address({die, DW_AT_location, 0});
        // An assembler or a library without debug information may define what a unit declares.
        if (auto symbol = declares ? undeclared_symbols_.extract(text_attribute(die, DW_AT_name)) : SymbolNode{}) {
            address = symbol.mapped();
        }
        const bool is_constant = !scope.in_function && dwarf_hasattr(&die, DW_AT_const_value) != 0;
        // The linker moves what it discards to an end of the address space.
        if (address ? *address == 1 || *address >= UINT32_MAX - 1 : !is_constant) {
            return;
        }
        const auto declaration = referred_entry(die, DW_AT_specification);
        const auto declared = declared_scopes_.find(declaration ? declaration->addr : nullptr);
        using enum Variable::Reach;
        statics_.push_back({printable(text_attribute(die, DW_AT_name)),
                            declared != declared_scopes_.end() ? declared->second : scope.name, module_of(die),
                            declares                                             ? DeclaredOnly
                            : scope.in_function                                  ? Function
                            : dwarf_hasattr_integrate(&die, DW_AT_external) != 0 ? Global
                                                                                 : File,
                            address, [this, die, address](const RestingTarget& /*frame*/) mutable {
                                return Object{types_.of(die), address ? Place{*address} : constant_place(die)};
                            }});
    }

    FrameRules frame_rules(Dwarf_Die& function, Address pc) {
        FrameRules rules{{function, DW_AT_frame_base, pc}, {}};
        Dwarf_Frame* row = nullptr;
        if (dwarf_cfi_addrframe(dwarf_getcfi(dwarf_.get()), pc, &row) == 0) {
            const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner{row, std::free};
            Dwarf_Op* first = nullptr;
            std::size_t count = 0;
            if (dwarf_frame_cfa(row, &first, &count) == 0) {
                rules.call_frame.assign(first, first + count);
            }
        }
        return rules;
    }

    /// At the entry, the frame does not hold the parameters yet.
    void add_arguments(Dwarf_Die& function, Locals& found) {
        std::vector<Dwarf_Die> parameters;
        bool in_fpu = (elf32_getehdr(file_.handle())->e_flags & EF_ARM_ABI_FLOAT_HARD) != 0;
        elf::for_each_child(function, [&](Dwarf_Die& die) {
            in_fpu = in_fpu && dwarf_tag(&die) != DW_TAG_unspecified_parameters;
            if (dwarf_tag(&die) == DW_TAG_formal_parameter) {
                parameters.push_back(die);
            }
        });
        // An optimiser's copy of a function may take its arguments in another way.
        const bool is_standard =
            std::ranges::all_of(parameters, frame_place) || (dwarf_hasattr(&function, DW_AT_abstract_origin) == 0 &&
                                                             dwarf_hasattr(&function, DW_AT_calling_convention) == 0);
        const std::string scope{text_attribute(function, DW_AT_name)};
        Dwarf_Die unit = unit_of(function);
        const int language = dwarf_srclang(&unit);
        const bool is_c =
            language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
        ArmArguments arguments{*types_.of(function), in_fpu, is_c};
        for (Dwarf_Die& die : parameters) {
            const Type* type = types_.of(die);
            const auto argument = arguments.next(*type);
            const Dwarf_Op* const place = frame_place(die);
            if (place != nullptr && is_standard) {
                add_local(die, scope, found,
                          [type, argument](const RestingTarget& frame) { return argument.locate(type, frame); });
            } else if (place != nullptr && place->atom == DW_OP_fbreg && static_cast<Dwarf_Sword>(place->number) < 0) {
                add_local(die, scope, found, [type](const RestingTarget&) {
                    return Object{type, std::vector<ByteHome>{}};
                });
            }
        }
    }

    void add_locals(Dwarf_Die& block, const std::string& scope, Locals& found, unsigned depth) {
        if (depth > elf::deepest_entry) {
            return;
        }
        elf::for_each_child(block, [&](Dwarf_Die& die) {
            const int tag = dwarf_tag(&die);
            // At a function's entry its own parameters are meant, even if inlined code starts there too.
            if ((tag == DW_TAG_lexical_block || (tag == DW_TAG_inlined_subroutine && !found.at_entry)) &&
                std::ranges::any_of(elf::code_ranges(die),
                                    [&](AddressRange each) { return each.contains(found.pc); })) {
                add_locals(die, inner_scope(scope, die), found, depth + 1);
            }
        });
        add_own_variables(block, scope, found);
        // Statics, and what has been optimised out altogether, are only in the abstract entry.
        if (auto origin = referred_entry(block, DW_AT_abstract_origin)) {
            add_own_variables(*origin, scope, found);
        }
    }

    void add_own_variables(Dwarf_Die& block, const std::string& scope, Locals& found) {
        elf::for_each_child(block, [&](Dwarf_Die& die) {
            const int tag = dwarf_tag(&die);
            if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
                dwarf_hasattr(&die, DW_AT_declaration) != 0) {
                return;
            }
            add_local(die, scope, found,
                      [this, die, where = DwarfExpression{die, DW_AT_location, found.pc, found.at_entry},
                       rules = found.rules](const RestingTarget& frame) mutable {
                          const Type* type = types_.of(die);
                          return Object{type, where.operations.empty()
                                                  ? constant_place(die)
                                                  : evaluate_location(where, type->size, *rules, frame)};
                      });
        });
    }

    static void add_local(Dwarf_Die& die, const std::string& scope, Locals& found,
                          std::function<Object(const RestingTarget&)> locate) {
        if (const std::string_view name = text_attribute(die, DW_AT_name);
            !name.empty() && found.names.insert(name).second) {
            found.variables.push_back(
                {printable(name), scope, module_of(die), Variable::Reach::Function, std::nullopt, std::move(locate)});
        }
    }

    using SymbolNode = std::unordered_map<std::string_view, Address>::node_type;

    elf::ElfFile file_;
    std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
    DwarfTypes types_;
    std::vector<Variable> statics_;
    /// By the start of each stretch of their code.
    std::unordered_map<Address, Dwarf_Die> functions_;
    std::unordered_map<std::string_view, Dwarf_Die> enumerators_;
    std::unordered_map<const void*, std::string> declared_scopes_;
    std::unordered_map<std::string_view, Address> undeclared_symbols_;
};

} // namespace

std::unique_ptr<Catalogue> read_dwarf_catalogue(std::string_view content, const Program& program) {
    return std::make_unique<DwarfCatalogue>(content, program);
}

} // namespace everycycle::analyzer::variables
