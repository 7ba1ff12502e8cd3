#include "command/formula.hpp"

#include "command/built_ins.hpp"
#include "command/environment.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer::command {
namespace {

using Getter = std::function<Value()>;

Object pointed_at(const Value& pointer) {
    if (pointer.pointer == nullptr) {
        throw InputError("this is not a pointer or an array of a known type; cast it, or use _RDWORD and the like");
    }
    return {pointer.pointer->target, address_of(pointer)};
}

/// The bits by which a pointer of the type reaches the address.
Value as_pointer_bits(const Type& type, const Value& value, bool is_address) {
    const bool converts = type.kind == Type::Kind::Pointer && (is_address || value.pointer != nullptr);
    return converts ? unsigned_value(type.pointing.bits(address_of(value))) : value;
}

class Compiler {
public:
    Compiler(Environment& environment, Scope& scope)
        : environment_(environment), names_(environment.names), scope_(scope) {}

    Term term(const Expression& expression) {
        return at_place(expression.source, [&] { return term_here(expression); });
    }

private:
    /// For a function that can fail.
    template <typename Work> static auto placed(const Expression& expression, Work work) {
        return [place = expression.source, work = std::move(work)] { return at_place(place, work); };
    }

    Term operand(const Expression& expression, std::size_t index = 0) { return term(expression.operands[index]); }

    Term term_here(const Expression& expression) {
        using enum Expression::Kind;
        const bool is_dotted = expression.kind == Member || expression.kind == Bit;
        if (const Function* function = is_dotted ? names_.function(expression) : nullptr) {
            return address_term(function->entry);
        }
        switch (expression.kind) {
        case Absent:
        case Literal: return constant_term(expression.value);
        case Prefixed:
            return address_term(environment_.view.prefixed(expression.word, address_of(expression.operands[0].value)));
        case Call: return with_place(expression, compile_call(environment_, expression, scope_));
        case Cast: return cast(expression);
        case Bit: return bit(expression);
        case Member: return with_place(expression, member(expression));
        case Element: return with_place(expression, element(expression));
        case Unary: return unary(expression);
        case Postfix: return update(expression, expression.word.substr(1), constant_term(truth(true)));
        case Binary: return binary(expression);
        case Conditional: return conditional(expression);
        case Assignment:
            return update(expression, expression.word.substr(0, expression.word.size() - 1), operand(expression, 1));
        default: break;
        }
        if (expression.kind == Name && names_.is_hidden_by_register(expression.word, scope_)) {
            environment_.warn(*scope_.source, expression.source,
                              fmt::format("'{0}' means the register; the program's variable is `{0}", expression.word));
        }
        Term named = names_.bind(expression, scope_);
        return named.object ? with_place(expression, std::move(named)) : named;
    }

    static Term with_place(const Expression& expression, Term made) {
        made.get = placed(expression, std::move(made.get));
        return made;
    }

    Term cast(const Expression& expression) {
        const Type& type = names_.type(expression.word);
        Term from = operand(expression);
        return {.get = placed(expression,
                              [&type, get = std::move(from.get), is_address = from.is_address] {
                                  return converted(as_pointer_bits(type, get(), is_address).number, type);
                              }),
                .is_address = from.is_address};
    }

    Term bit(const Expression& expression) {
        // Shared, or a chain of bits would double at each link.
        const auto whole = std::make_shared<Term>(operand(expression));
        const Value mask = apply(Operator::ShiftLeft, {std::int64_t{1}, Rank::Wide}, expression.operands[1].value);
        Term made{placed(expression, [=] { return truth(is_true(apply(Operator::And, whole->get(), mask))); })};
        if (whole->set) {
            made.set = [=](const Value& value) {
                const Value with = apply(Operator::Or, whole->get(), mask);
                whole->set(is_true(value) ? with : apply(Operator::Xor, with, mask));
            };
        }
        return made;
    }

    Term member(const Expression& expression) {
        return names_.object_term([whole = std::make_shared<Term>(operand(expression)), name = expression.word,
                                   &names = names_] {
            const Object holder = whole->object ? whole->object() : pointed_at(whole->get());
            const bool leads_on = holder.type->kind == Type::Kind::Pointer || holder.type->kind == Type::Kind::Array;
            return (leads_on ? pointed_at(names.value_of(holder)) : holder).member(name);
        });
    }

    Term element(const Expression& expression) {
        const auto whole = std::make_shared<Term>(operand(expression));
        return names_.object_term(
            [whole, index = std::make_shared<Getter>(operand(expression, 1).get), &view = environment_.view] {
                const Value number = (*index)();
                return whole->object ? whole->object().element(integer_of(number.number), view)
                                     : pointed_at(apply(Operator::Add, whole->get(), number));
            });
    }

    Term unary(const Expression& expression) {
        const std::string& operation = expression.word;
        if (operation.size() == 2) {
            return update(expression, operation.substr(1), constant_term(truth(true)));
        }
        Term of = operand(expression);
        switch (operation.front()) {
        case '&': return address(expression, std::move(of));
        case '*':
            return with_place(expression, names_.object_term([get = std::make_shared<Getter>(std::move(of.get))] {
                return pointed_at((*get)());
            }));
        case '!': return {[get = std::move(of.get)] { return truth(!is_true(get())); }};
        case '-': return arithmetic(expression, Operator::Subtract, constant_term({}), std::move(of));
        case '~': return arithmetic(expression, Operator::Xor, constant_term(whole_value(-1)), std::move(of));
        default: return {std::move(of.get)};
        }
    }

    /// A plain address, so that `&table + 4` is four bytes on, as scripts expect.
    static Term address(const Expression& expression, Term of) {
        if (of.object) {
            return {.get = placed(expression,
                                  [object = std::move(of.object)] { return unsigned_value(object().address()); }),
                    .is_address = true};
        }
        if (of.set || !of.is_address) {
            throw InputError("'&' takes a variable or a function of the program");
        }
        return of;
    }

    static Term arithmetic(const Expression& expression, Operator operation, Term left, Term right) {
        const bool moves = operation == Operator::Add || operation == Operator::Subtract;
        return {.get = placed(expression,
                              [operation, first = std::move(left.get), second = std::move(right.get)] {
                                  const Value value = first();
                                  return apply(operation, value, second());
                              }),
                .is_address = moves && left.is_address != right.is_address};
    }

    Term binary(const Expression& expression) {
        Term left = operand(expression);
        Term right = operand(expression, 1);
        if (const std::optional<Operator> operation = operator_named(expression.word)) {
            return arithmetic(expression, *operation, std::move(left), std::move(right));
        }
        return {[operation = expression.word.front(), first = std::move(left.get), second = std::move(right.get)] {
            const bool holds = is_true(first());
            return operation == ',' ? second() : truth(holds == (operation == '|') ? holds : is_true(second()));
        }};
    }

    Term conditional(const Expression& expression) {
        std::array getters{operand(expression).get, operand(expression, 1).get, operand(expression, 2).get};
        return {[parts = std::move(getters)] { return parts[is_true(parts[0]()) ? 1 : 2](); }};
    }

    /// An assignment, with the operator before its `=` if it has one, or an increment.
    Term update(const Expression& expression, std::string_view spelling, Term right) {
        Term left = operand(expression);
        if (!left.set) {
            throw InputError(left.is_address || expression.operands[0].kind != Expression::Kind::Name
                                 ? "only a register or a variable can be set"
                                 : fmt::format("'{}' can only be read", expression.operands[0].word));
        }
        const auto work = [&environment = environment_, operation = operator_named(spelling), left = std::move(left),
                           right = std::move(right), gives_old = expression.kind == Expression::Kind::Postfix] {
            const Value given = right.get();
            if (!left.object) {
                const Value old = operation ? left.get() : Value{};
                const Value value = operation ? apply(*operation, old, given) : given;
                left.set(value);
                // A pin or a line need not read back what it was given.
                return gives_old ? old : left.virtual_register.empty() ? left.get() : value;
            }
            // Found once, since `buffer[next++] += 1` counts once.
            const Object object = left.object();
            const Value old = operation ? environment.names.value_of(object) : Value{};
            const Value value =
                operation ? apply(*operation, old, given) : as_pointer_bits(*object.type, given, right.is_address);
            object.write(environment.view, value.number);
            return gives_old ? old : converted(value.number, *object.type);
        };
        return {.get = placed(expression, work), .is_action = true};
    }

    Environment& environment_;
    Names& names_;
    Scope& scope_;
};

} // namespace

Term compile(Environment& environment, const Expression& expression, Scope& scope) {
    return Compiler(environment, scope).term(expression);
}

} // namespace everycycle::analyzer::command
