#include "command/built_ins.hpp"
#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer::command {
namespace {

void list_ranges_of_code(Environment& environment, const Arguments& arguments) {
    const Program& program = *environment.session.program();
    std::string text;
    std::optional<std::uint32_t> module;
    for (const Function* function : chosen_functions(program, arguments)) {
        text += std::exchange(module, function->module) != function->module ? program.modules[*module].name + "\n" : "";
        for (const AddressRange extent : function->extents) {
            text += fmt::format("  {} RANGE: 0x{:08X}-0x{:08X}\n", function->name, extent.first, extent.last);
        }
    }
    environment.print(text);
}

std::string lines_of(const Environment& environment, const Function& function) {
    const Program& program = *environment.session.program();
    std::string text;
    for (const AddressRange extent : function.extents) {
        for (auto row = std::ranges::lower_bound(program.lines, extent.first, {},
                                                 [](const LineRow& each) { return each.range.first; });
             row != program.lines.end() && extent.contains(row->range.first); ++row) {
            text += fmt::format("    {}  {}:{}\n", environment.view.text(row->range.first),
                                base_name(program.files[row->source.file]), row->source.line);
        }
    }
    return text;
}

void list_scope(Environment& environment, const Arguments& arguments) {
    const Program& program = *environment.session.program();
    const Function* present = environment.names.lookup().function_at(environment.session.pc());
    std::string text;
    for (const Function* function : chosen_functions(program, arguments)) {
        if (arguments.has("scope") || present == nullptr || function->module == present->module) {
            const std::vector<std::string> locals = environment.names.locals_of(*function);
            text += fmt::format("  {}  {}{}{}\n", environment.view.text(function->entry), function->name,
                                locals.empty() ? "" : ": ", fmt::join(locals, ", "));
            text += arguments.has("LINE") ? lines_of(environment, *function) : "";
        }
    }
    environment.print(text);
}

void list_program_names(Environment& environment, const Arguments& arguments) {
    const Program& program = *environment.session.program();
    std::string text;
    if (arguments.has("MODULE")) {
        std::ranges::for_each(program.modules, [&](const Module& module) { text += "  " + module.name + "\n"; });
        return environment.print(text);
    }
    for (const Function& function : program.functions) {
        text += fmt::format("  {}  {}\n", environment.view.text(function.entry), function.name);
    }
    for (const Symbol& symbol : program.symbols) {
        text += fmt::format("  {}  {}{}\n", environment.view.text(symbol.address), symbol.name,
                            symbol.size == 0 ? "" : fmt::format(", {} bytes", symbol.size));
    }
    environment.print(text);
}

void list_own_variables(Environment& environment, const Arguments& arguments) {
    const auto show = [&](std::string_view name, const Number& number) {
        environment.print(fmt::format("  {} = {}\n", name, number_text(number, environment.names.radix)));
    };
    if (arguments.has("DEFSYM")) {
        for (const auto& [key, defined] : environment.names.defined()) {
            show(defined.cell.type->spelling() + " " + defined.name, defined.cell.value.number);
        }
        return;
    }
    for (const VirtualRegister& each : environment.session.virtual_registers()) {
        const double value = environment.session.read_virtual(each.name);
        show(each.name, each.is_real() ? Number{value} : Number{integer_of(value)});
    }
}

void list_debug_functions(Environment& environment, const Arguments& arguments) {
    for (const BuiltIn& each : arguments.has("FUNC") || arguments.has("BFUNC") ? built_ins() : std::span<BuiltIn>{}) {
        environment.print(fmt::format("  {}({})\n", each.name, each.parameters));
    }
    for (const auto& [key, routine] : environment.routines) {
        if (routine && (arguments.has("FUNC") || arguments.has(routine->is_signal() ? "SIGNAL" : "UFUNC"))) {
            environment.print(fmt::format("  {} {}\n", routine->is_signal() ? "SIGNAL" : "FUNC", routine->heading()));
        }
    }
}

} // namespace

std::vector<const Function*> chosen_functions(const Program& program, const Arguments& arguments) {
    const Expression* scope = arguments.find("scope");
    std::string_view rest = scope != nullptr ? std::string_view(scope->word).substr(1) : "";
    if (rest.starts_with('\\')) {
        // The application's name: there is only one.
        rest.remove_prefix(1);
        take_until(rest, "\\");
    }
    const std::string_view module = take_until(rest, "\\");
    std::vector<const Function*> chosen;
    for (const Function& function : program.functions) {
        const std::string_view name = std::string_view(function.name).substr(0, function.name.find('('));
        if ((rest.empty() || equal_ignoring_case(name, rest)) &&
            (module.empty() || names_module(program.modules[function.module].name, module))) {
            chosen.push_back(&function);
        }
    }
    if (chosen.empty() && scope != nullptr) {
        throw CommandError(scope->source, "the program has no such module or function; DIR MODULE lists the modules");
    }
    std::ranges::stable_sort(chosen, {}, &Function::module);
    return chosen;
}

std::vector<Form> symbol_forms() {
    return {{"DIR MODULE|PUBLIC", "List the program's modules, or all its names", list_program_names},
            {"DIR VTREG|DEFSYM", "List the virtual registers, or DEFINE's variables", list_own_variables},
            {"DIR FUNC|UFUNC|BFUNC|SIGNAL", "List all, FUNC's, built-in or SIGNAL's functions", list_debug_functions},
            {"DIR [\\scope] [LINE]", "List the functions of \\module or \\module\\function", list_scope},
            {"SCOPE [\\scope]", "List the addresses that functions cover", list_ranges_of_code}};
}

} // namespace everycycle::analyzer::command
