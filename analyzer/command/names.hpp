#pragma once

#include "command/target_view.hpp"
#include "command/term.hpp"
#include "program/lookup.hpp"
#include "program/variables/variables.hpp"

#include <deque>
#include <map>

namespace everycycle::analyzer::command {

/// What names mean: registers, the program's variables and types, DEFINE's, system variables and virtual registers.
/// Its members throw InputError.
class Names {
public:
    Names(Session& session, TargetView& view);

    /// For a name of any kind, or a string that stands for one.
    Term bind(const Expression& name, Scope& scope);
    Term object_term(std::function<Object()> object);
    Value value_of(const Object& object);

    /// Empty if the name is not that of a line.
    std::optional<Lookup::LineCopies> line(std::string_view name);
    /// The function that the expression names, if it is just a name.
    const Function* function(const Expression& name);
    std::vector<std::string> locals_of(const Function& function);
    const Lookup& lookup() { return symbols().lookup; }

    /// As a declaration or a cast spells it: "unsigned long", "uchar", "struct node *".
    const Type& type(std::string_view spelling);
    /// Null if no basic type is spelled so.
    const Type* basic_type(std::string_view spelling);
    const Type& scalar(Type::Kind kind, std::uint32_t size, bool is_signed = false);

    /// A name that is defined again keeps its place, with the new type and the value 0.
    Cell& define(const std::string& name, const Type& held);
    /// The program has a symbol of just this spelling, which hides the scripts' names.
    [[nodiscard]] bool is_program_symbol(std::string_view name) const;

    /// The name means a register, though it is not spelled as that is, but just as a variable of the program's.
    bool is_hidden_by_register(const std::string& name, const Scope& scope);

    struct Defined {
        std::string name;
        Cell cell;
    };
    /// By their names in lower case.
    [[nodiscard]] const std::map<std::string, Defined>& defined() const { return defined_; }
    /// The system variables, DEFINE's and the virtual registers.
    [[nodiscard]] std::vector<std::string_view> own_names() const;

    /// `_break_`: set to stop the target.
    bool break_requested = false;
    /// In which an expression on its own is printed.
    unsigned radix = 16;

private:
    struct Symbols {
        explicit Symbols(std::shared_ptr<const Program> loaded)
            : program(std::move(loaded)), lookup(*program), variables(*program) {}

        std::shared_ptr<const Program> program;
        Lookup lookup;
        Variables variables;
        std::map<std::string, std::optional<Lookup::Named>, std::less<>> found;
    };

    Symbols& symbols();
    std::optional<Lookup::Named> find_symbol(const std::string& name);
    std::optional<Term> register_term(std::string_view name);
    std::optional<Term> own_term(const std::string& name);
    std::optional<Term> system_term(std::string_view name);
    std::optional<Term> virtual_term(std::string_view name);
    std::optional<Term> local_term(const std::string& name, Address pc);
    std::optional<Term> program_term(const std::string& name, std::optional<Address> pc);
    std::optional<Term> line_term(std::string_view name);

    Session& session_;
    TargetView& view_;
    /// The last is the present program's. Terms may still point into the others.
    std::deque<Symbols> symbols_;
    std::map<std::tuple<Type::Kind, std::uint32_t, bool, bool>, Type> types_;
    std::map<std::string, Defined> defined_;
    Cell itrace_;
    Cell traps_;
};

} // namespace everycycle::analyzer::command
