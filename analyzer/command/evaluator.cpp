#include "command/evaluator.hpp"

#include "command/arithmetic.hpp"
#include "mcs51/address.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>
#include <utility>

namespace everycycle::analyzer::command {
namespace {

using ExpressionKind = Expression::Kind;

struct Accessor {
    std::string_view reader;
    std::string_view writer;
    std::uint32_t size;
    bool real;
};

constexpr std::array<Accessor, 5> accessors{{{"_RBYTE", "_WBYTE", 1, false},
                                             {"_RWORD", "_WWORD", 2, false},
                                             {"_RDWORD", "_WDWORD", 4, false},
                                             {"_RFLOAT", "_WFLOAT", 4, true},
                                             {"_RDOUBLE", "_WDOUBLE", 8, true}}};

constexpr std::array<std::string_view, 5> own_variables{"states", "seconds", "CLOCK", "radix", "_break_"};

bool is_name(const Expression& expression) {
    const ExpressionKind kind = expression.kind;
    return kind == ExpressionKind::Name || kind == ExpressionKind::ProgramName || kind == ExpressionKind::Qualified ||
           kind == ExpressionKind::String;
}

Address address_in(const Number& number) {
    const auto* integer = std::get_if<std::int64_t>(&number);
    if (integer == nullptr || *integer < 0 || *integer > std::numeric_limits<Address>::max()) {
        throw InputError("this is not a 32-bit address");
    }
    return static_cast<Address>(*integer);
}

Value address_value(Address address) { return {std::int64_t{address}, true}; }

bool is_condition(std::string_view operation) {
    constexpr std::array<std::string_view, 8> tests{"==", "!=", "<", "<=", ">", ">=", "&&", "||"};
    return std::ranges::count(tests, operation) != 0;
}

std::optional<sim::RegisterValue> find_register(const Session& session, std::string_view name) {
    for (const auto& [alias, listed] : {std::pair{"$", "PC"}, {"R13", "SP"}, {"R14", "LR"}, {"R15", "PC"}}) {
        name = equal_ignoring_case(name, alias) ? listed : name;
    }
    for (const sim::RegisterValue& held : session.registers()) {
        if (equal_ignoring_case(held.name, name)) {
            return held;
        }
    }
    return std::nullopt;
}

} // namespace

std::vector<std::string_view> Evaluator::own_names() {
    std::vector<std::string_view> names(own_variables.begin(), own_variables.end());
    for (const Accessor& accessor : accessors) {
        names.insert(names.end(), {accessor.reader, accessor.writer});
    }
    return names;
}

Value Evaluator::evaluate(const Expression& expression) {
    return at_place(expression.source, [&] { return evaluate_here(expression); });
}

Value Evaluator::evaluate_here(const Expression& expression) {
    const auto operand = [&](std::size_t index) { return evaluate(expression.operands[index]); };
    switch (expression.kind) {
    case ExpressionKind::Absent:
    case ExpressionKind::Literal: return {expression.number};
    case ExpressionKind::Prefixed: return prefixed(expression);
    case ExpressionKind::Call: return call(expression);
    case ExpressionKind::Cast: return {apply_cast(expression.word, operand(0).number, is_8051() ? 16 : 32)};
    case ExpressionKind::Bit:
        return {apply_binary("&", apply_binary(">>", operand(0).number, operand(1).number), std::int64_t{1})};
    case ExpressionKind::Unary:
        return expression.word == "&" ? address_value(resolve(expression.operands[0]).address)
                                      : Value{apply_unary(expression.word, operand(0).number)};
    case ExpressionKind::Binary: return binary(expression);
    case ExpressionKind::Conditional: return operand(is_true(operand(0).number) ? 1 : 2);
    case ExpressionKind::Assignment: return assignment(expression);
    default: return named(expression);
    }
}

Value Evaluator::binary(const Expression& expression) {
    const std::string& operation = expression.word;
    const Value left = evaluate(expression.operands[0]);
    if (operation == "&&" || operation == "||") {
        const bool settled = is_true(left.number) == (operation == "||");
        return {std::int64_t{is_true(settled ? left.number : evaluate(expression.operands[1]).number) ? 1 : 0}};
    }
    const Value right = evaluate(expression.operands[1]);
    return {apply_binary(operation, left.number, right.number),
            (operation == "+" || operation == "-") && left.has_space != right.has_space};
}

Value Evaluator::prefixed(const Expression& expression) {
    if (!is_8051()) {
        throw InputError(fmt::format("'{}:' is for an 8051; this target has one address space", expression.word));
    }
    const auto address = sim::mcs51::prefixed_address(expression.word, address_in(expression.operands[0].number));
    if (!address) {
        throw InputError(fmt::format("'{}:' is none of C:, D:, I:, X:, B: and B0: to B31:", expression.word));
    }
    return address_value(*address);
}

Value Evaluator::call(const Expression& expression) {
    for (const Accessor& accessor : accessors) {
        const bool writes = equal_ignoring_case(expression.word, accessor.writer);
        if (!writes && !equal_ignoring_case(expression.word, accessor.reader)) {
            continue;
        }
        if (expression.operands.size() != (writes ? 2U : 1U)) {
            throw InputError(fmt::format("{} takes an address{}", expression.word, writes ? " and a value" : ""));
        }
        const Memory memory{address_in(evaluate(expression.operands[0]).number), accessor.size, accessor.real};
        if (writes) {
            write(memory, evaluate(expression.operands[1]).number);
        }
        return {read(memory)};
    }
    throw InputError(
        fmt::format("'{}' is not a built-in function{}", expression.word, did_you_mean(expression.word, own_names())));
}

Value Evaluator::named(const Expression& expression) {
    if (const auto own = own_value(expression)) {
        return *own;
    }
    const Lookup::Named named = resolve(expression);
    const auto memory = variable(named);
    return memory ? Value{read(*memory)} : address_value(named.address);
}

Value Evaluator::assignment(const Expression& expression) {
    const Expression& target = expression.operands[0];
    const std::string_view operation = std::string_view(expression.word).substr(0, expression.word.size() - 1);
    const Number right = evaluate(expression.operands[1]).number;
    store(target, operation.empty() ? right : apply_binary(operation, evaluate(target).number, right));
    return evaluate(target);
}

void Evaluator::store(const Expression& target, const Number& number) {
    if (target.kind == ExpressionKind::Bit) {
        const std::int64_t mask = integer_of(apply_binary("<<", std::int64_t{1}, target.operands[1].number));
        const std::int64_t old = integer_of(evaluate(target.operands[0]).number);
        store(target.operands[0], is_true(number) ? old | mask : old & ~mask);
    } else if (!own_value(target)) {
        const auto memory = is_name(target) ? variable(resolve(target)) : std::nullopt;
        if (!memory) {
            throw InputError("only a register or a variable of 1, 2, 4 or 8 bytes can be set");
        }
        if (std::holds_alternative<double>(number)) {
            throw InputError("variables are set as integers; use _WFLOAT(&name, value) or _WDOUBLE");
        }
        write(*memory, number);
    } else if (equal_ignoring_case(target.word, "_break_")) {
        break_requested = is_true(number);
    } else if (equal_ignoring_case(target.word, "radix")) {
        if (integer_of(number) != 10 && integer_of(number) != 16) {
            throw InputError("the radix is 10 or 16");
        }
        radix = static_cast<unsigned>(integer_of(number));
    } else if (const auto held = find_register(session_, target.word)) {
        session_.set_register(held->name, static_cast<std::uint32_t>(integer_of(number)));
    } else {
        throw InputError(fmt::format("'{}' can only be read", target.word));
    }
}

std::optional<Value> Evaluator::own_value(const Expression& name) const {
    if (name.kind != ExpressionKind::Name) {
        return std::nullopt;
    }
    if (const auto held = find_register(session_, name.word)) {
        return held->name == "PC" ? address_value(session_.pc()) : Value{std::int64_t{held->value}};
    }
    const auto* own =
        std::ranges::find_if(own_variables, [&](auto word) { return equal_ignoring_case(word, name.word); });
    // A name of the program's comes first, but not one that differs in case: `clock()` leaves CLOCK alone.
    if (own == own_variables.end() || std::ranges::count(session_.program()->symbols, name.word, &Symbol::name) != 0) {
        return std::nullopt;
    }
    const std::array<Number, own_variables.size()> values{static_cast<std::int64_t>(session_.cycles()),
                                                          session_.seconds().count(),
                                                          static_cast<std::int64_t>(session_.target().clock.value),
                                                          std::int64_t{radix}, std::int64_t{break_requested ? 1 : 0}};
    return Value{values[own - own_variables.begin()]};
}

bool Evaluator::knows(const Expression& name) const { return own_value(name) || lookup_.find(name.word); }

Lookup::Named Evaluator::resolve(const Expression& name) const {
    if (!is_name(name)) {
        throw InputError("'&' takes the name of a variable or a function");
    }
    const std::string_view text = name.word;
    const std::size_t last = text.find_last_of("\\:");
    const auto line = last == std::string_view::npos ? std::nullopt : parse_digits(text.substr(last + 1), 10);
    if (!line) {
        return lookup_.resolve(text);
    }
    // Without a module, a line is one of the file in which the target stands.
    return {last == 0 ? lookup_.address_of_line(lookup_.locate(session_.pc()).file, *line) : lookup_.address_of(text)};
}

std::optional<Evaluator::Memory> Evaluator::variable(const Lookup::Named& named) const {
    if (named.symbol == nullptr) {
        return std::nullopt;
    }
    const bool unsized_data = is_8051() && named.symbol->size == 0 && !sim::mcs51::is_code(named.address);
    const std::uint32_t size = unsized_data ? 1 : named.symbol->size;
    return size <= 8 && std::has_single_bit(size) ? std::optional(Memory{named.address, size}) : std::nullopt;
}

Number Evaluator::read(Memory memory) const {
    std::array<std::uint8_t, 8> storage{};
    const std::span bytes(storage.data(), memory.size);
    session_.read_memory(memory.address, bytes);
    if (!session_.program()->big_endian) {
        std::ranges::reverse(bytes);
    }
    std::uint64_t bits = 0;
    for (const std::uint8_t byte : bytes) {
        bits = bits << 8 | byte;
    }
    if (!memory.real) {
        return static_cast<std::int64_t>(bits);
    }
    return memory.size == 4 ? std::bit_cast<float>(static_cast<std::uint32_t>(bits)) : std::bit_cast<double>(bits);
}

void Evaluator::write(Memory memory, const Number& number) {
    std::uint64_t bits = !memory.real       ? static_cast<std::uint64_t>(integer_of(number))
                         : memory.size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(real_of(number)))
                                            : std::bit_cast<std::uint64_t>(real_of(number));
    std::vector<std::uint8_t> bytes(memory.size);
    for (std::uint8_t& byte : bytes) {
        byte = static_cast<std::uint8_t>(std::exchange(bits, bits >> 8));
    }
    if (session_.program()->big_endian) {
        std::ranges::reverse(bytes);
    }
    session_.write_memory(memory.address, bytes);
}

const Function* Evaluator::named_function(const Expression& expression) const {
    return at_place(expression.source, [&]() -> const Function* {
        if (!is_name(expression) || (own_value(expression) && !lookup_.find(expression.word))) {
            return nullptr;
        }
        return resolve(expression).function;
    });
}

Address Evaluator::last_code_address(const Expression& expression) {
    return at_place(expression.source, [&] {
        if (const Function* function = named_function(expression)) {
            return function->entry;
        }
        if (is_name(expression) && !own_value(expression) && variable(resolve(expression))) {
            throw InputError(fmt::format("'{}' is a variable, not a place in the code", expression.word));
        }
        if (expression.kind == ExpressionKind::Binary && is_condition(expression.word)) {
            throw InputError("this is a condition, not a place in the code");
        }
        const Value value = evaluate(expression);
        const Address address = address_in(value.number);
        if (!is_8051() || sim::mcs51::is_code(address)) {
            return address;
        }
        if (value.has_space || address > std::numeric_limits<std::uint16_t>::max()) {
            throw InputError("this address is not in code space");
        }
        return sim::mcs51::code_address(static_cast<std::uint16_t>(address));
    });
}

Address Evaluator::code_address(const Expression& expression) {
    const Address address = last_code_address(expression) & (is_8051() ? ~0U : ~1U);
    at_place(expression.source, [&] { return read({address, 1}); });
    return address;
}

std::uint64_t Evaluator::count(const Expression& expression, std::uint64_t least) {
    const Number number = evaluate(expression).number;
    const auto* integer = std::get_if<std::int64_t>(&number);
    if (integer == nullptr || *integer < static_cast<std::int64_t>(least)) {
        throw CommandError(expression.source, fmt::format("expected a whole number from {} up", least));
    }
    return static_cast<std::uint64_t>(*integer);
}

} // namespace everycycle::analyzer::command
