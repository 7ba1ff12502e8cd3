#include "program/variables/dwarf_location.hpp"

#include "program/variables/dwarf_types.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace everycycle::analyzer::variables {
namespace {

/// No variable that a compiler takes apart is as large.
constexpr std::size_t most_homes = 1024;

/// From "DWARF for the Arm Architecture". D0 is S0 and S1.
std::string arm_register_name(unsigned number) {
    constexpr unsigned first_single = 64;
    if (number >= first_single && number < first_single + 32) {
        return "S" + std::to_string(number - first_single);
    }
    return number == 13 ? "SP" : number == 14 ? "LR" : number == 15 ? "PC" : "R" + std::to_string(number);
}

void add_constant_homes(std::vector<ByteHome>& homes, std::span<const unsigned char> bytes) {
    for (const unsigned char byte : bytes.first(std::min(bytes.size(), most_homes))) {
        homes.push_back({ByteHome::Kind::Constant, byte});
    }
}

std::optional<std::uint32_t> binary_operation(std::uint8_t atom, std::uint32_t a, std::uint32_t b) {
    const std::int64_t left = static_cast<std::int32_t>(a);
    const std::int64_t right = static_cast<std::int32_t>(b);
    switch (atom) {
    case DW_OP_plus: return a + b;
    case DW_OP_minus: return a - b;
    case DW_OP_mul: return a * b;
    case DW_OP_div: return b != 0 ? std::optional{static_cast<std::uint32_t>(left / right)} : std::nullopt;
    case DW_OP_mod: return b != 0 ? std::optional{a % b} : std::nullopt;
    case DW_OP_and: return a & b;
    case DW_OP_or: return a | b;
    case DW_OP_xor: return a ^ b;
    case DW_OP_shl: return b < 32 ? a << b : 0;
    case DW_OP_shr: return b < 32 ? a >> b : 0;
    case DW_OP_shra: return left >> std::min(b, 32U);
    case DW_OP_eq: return left == right;
    case DW_OP_ne: return left != right;
    case DW_OP_lt: return left < right;
    case DW_OP_le: return left <= right;
    case DW_OP_gt: return left > right;
    case DW_OP_ge: return left >= right;
    default: return std::nullopt;
    }
}

/// The operand of an operation that pushes a constant.
std::optional<std::uint32_t> pushed_constant(const DwarfExpression& expression, const Dwarf_Op& operation) {
    const std::uint8_t atom = operation.atom;
    if (atom == DW_OP_addr || (atom >= DW_OP_const1u && atom <= DW_OP_consts)) {
        return static_cast<std::uint32_t>(operation.number);
    }
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        return atom - DW_OP_lit0;
    }
    Dwarf_Attribute own = expression.attribute;
    Dwarf_Attribute indexed;
    Dwarf_Addr address = 0;
    if (atom == DW_OP_addrx && own.cu != nullptr && dwarf_getlocation_attr(&own, &operation, &indexed) == 0 &&
        dwarf_formaddr(&indexed, &address) == 0) {
        return static_cast<std::uint32_t>(address);
    }
    return std::nullopt;
}

/// DWARF's stack machine, for one piece of a variable. What needs the caller's registers counts as optimised out.
class LocationMachine {
public:
    LocationMachine(const DwarfExpression& expression, const FrameRules& rules, const RestingTarget& frame)
        : expression_{expression}, rules_{rules}, frame_{frame} {}

    Place place(std::span<const Dwarf_Op> piece, std::uint32_t size) {
        std::vector<ByteHome> homes;
        Dwarf_Attribute attribute = expression_.attribute;
        Dwarf_Block block;
        if (piece.empty()) {
            return homes;
        }
        if (const auto number = register_in(piece)) {
            add_register_homes(homes, *number, size);
        } else if (piece.back().atom == DW_OP_implicit_value) {
            if (dwarf_getlocation_implicit_value(&attribute, &piece.back(), &block) == 0) {
                add_constant_homes(homes, {block.data, block.length});
            }
        } else if (const auto top = value(piece); top && piece.back().atom != DW_OP_stack_value) {
            return *top;
        } else if (top) {
            add_constant_homes(homes, std::bit_cast<std::array<unsigned char, 4>>(*top));
        }
        return homes;
    }

private:
    static std::optional<unsigned> register_in(std::span<const Dwarf_Op> piece) {
        const std::uint8_t atom = piece.empty() ? std::uint8_t{DW_OP_nop} : piece.front().atom;
        return atom >= DW_OP_reg0 && atom <= DW_OP_reg31 ? std::optional<unsigned>{atom - DW_OP_reg0}
               : atom == DW_OP_regx                      ? std::optional<unsigned>{piece.front().number}
                                                         : std::nullopt;
    }

    std::optional<std::uint32_t> value(std::span<const Dwarf_Op> operations) {
        for (auto at = operations.begin(); at != operations.end() && !failed_;) {
            const Dwarf_Op& operation = *at++;
            if (operation.atom == DW_OP_skip || operation.atom == DW_OP_bra) {
                // Only forwards, so that it ends.
                const auto distance = static_cast<std::int16_t>(operation.number);
                const Dwarf_Word target = operation.offset + 3 + distance;
                failed_ |= distance < 0;
                if (operation.atom == DW_OP_skip || pop() != 0) {
                    at = std::ranges::lower_bound(at, operations.end(), target, {}, &Dwarf_Op::offset);
                }
            } else if (!rearrange(operation)) {
                push(result_of(operation));
            }
        }
        const std::uint32_t top = pop();
        return failed_ ? std::nullopt : std::optional{top};
    }

    bool rearrange(const Dwarf_Op& operation) {
        const std::ptrdiff_t rotated = operation.atom == DW_OP_swap ? 2 : operation.atom == DW_OP_rot ? 3 : 0;
        if (rotated != 0 && std::ssize(stack_) >= rotated) {
            std::rotate(stack_.end() - rotated, stack_.end() - 1, stack_.end());
            return true;
        }
        if (operation.atom == DW_OP_drop) {
            pop();
        }
        return operation.atom == DW_OP_drop || operation.atom == DW_OP_nop || operation.atom == DW_OP_stack_value;
    }

    std::optional<std::uint32_t> result_of(const Dwarf_Op& operation) {
        const auto operand = static_cast<std::uint32_t>(operation.number);
        if (const auto constant = pushed_constant(expression_, operation)) {
            return constant;
        }
        if (operation.atom >= DW_OP_breg0 && operation.atom <= DW_OP_breg31) {
            return read_register(operation.atom - DW_OP_breg0) + operand;
        }
        switch (operation.atom) {
        case DW_OP_bregx: return read_register(operand) + static_cast<std::uint32_t>(operation.number2);
        case DW_OP_fbreg: push(frame_base()); return pop() + operand;
        case DW_OP_call_frame_cfa: return LocationMachine{{}, {}, frame_}.value(rules_.call_frame);
        case DW_OP_plus_uconst: return pop() + operand;
        case DW_OP_neg: return -pop();
        case DW_OP_not: return ~pop();
        case DW_OP_abs: return std::abs(std::int64_t{static_cast<std::int32_t>(pop())});
        case DW_OP_dup: return below_top(0);
        case DW_OP_over: return below_top(1);
        case DW_OP_pick: return below_top(operand);
        case DW_OP_deref: return load(pop(), 4);
        case DW_OP_deref_size: return load(pop(), operand);
        default: const std::uint32_t right = pop(); return binary_operation(operation.atom, pop(), right);
        }
    }

    [[nodiscard]] std::optional<std::uint32_t> frame_base() const {
        const DwarfExpression& base = rules_.frame_base;
        const auto number = register_in(base.operations);
        return number ? read_register(*number)
                      : LocationMachine{base, {.call_frame = rules_.call_frame}, frame_}.value(base.operations);
    }

    [[nodiscard]] std::uint32_t read_register(unsigned number) const {
        return frame_.read_register(arm_register_name(number));
    }

    [[nodiscard]] std::uint32_t load(Address address, std::uint32_t size) const {
        std::array<std::uint8_t, 4> bytes{};
        frame_.read_memory(address, std::span{bytes}.first(std::min<std::size_t>(size, bytes.size())));
        return std::bit_cast<std::uint32_t>(bytes);
    }

    [[nodiscard]] std::optional<std::uint32_t> below_top(std::size_t depth) const {
        return depth < stack_.size() ? std::optional{stack_[stack_.size() - 1 - depth]} : std::nullopt;
    }

    void push(std::optional<std::uint32_t> value) {
        failed_ |= !value;
        stack_.push_back(value.value_or(0));
    }

    std::uint32_t pop() {
        const std::optional<std::uint32_t> top = below_top(0);
        failed_ |= !top;
        stack_.resize(stack_.size() - (top ? 1 : 0));
        return top.value_or(0);
    }

    const DwarfExpression& expression_;
    const FrameRules& rules_;
    const RestingTarget& frame_;
    std::vector<std::uint32_t> stack_;
    bool failed_ = false;
};

} // namespace

DwarfExpression::DwarfExpression(Dwarf_Die& die, unsigned name, Address pc, bool at_entry) {
    Dwarf_Op* first = nullptr;
    std::size_t count = 0;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Attribute* const list = dwarf_attr(&die, name, &attribute);
    for (std::ptrdiff_t next = 0; (next = dwarf_getlocations(list, next, &base, &start, &end, &first, &count)) > 0;) {
        if (start <= pc && (pc < end || (at_entry && start == pc))) {
            operations = {first, count};
            return;
        }
    }
}

std::optional<Address> fixed_address(const DwarfExpression& expression) {
    const std::span<const Dwarf_Op> all = expression.operations;
    // Clang merges small variables, and adds each one's offset.
    const bool has_offset = all.size() == 2 && all[1].atom == DW_OP_plus_uconst;
    const auto base = all.size() == 1 || has_offset ? pushed_constant(expression, all[0]) : std::nullopt;
    return base && *base != 0 ? std::optional<Address>{*base + (has_offset ? all[1].number : 0)} : std::nullopt;
}

Place evaluate_location(const DwarfExpression& expression, std::uint32_t size, const FrameRules& rules,
                        const RestingTarget& frame) {
    const auto ends_piece = [](const Dwarf_Op& each) {
        return each.atom == DW_OP_piece || each.atom == DW_OP_bit_piece;
    };
    std::span<const Dwarf_Op> rest = expression.operations;
    if (std::ranges::none_of(rest, ends_piece)) {
        return LocationMachine{expression, rules, frame}.place(rest, size);
    }
    std::vector<ByteHome> homes;
    for (auto end = std::ranges::find_if(rest, ends_piece); end != rest.end();
         rest = {end + 1, rest.end()}, end = std::ranges::find_if(rest, ends_piece)) {
        const bool in_bits = end->atom == DW_OP_bit_piece;
        const Dwarf_Word length = in_bits ? end->number / 8 : end->number;
        if ((in_bits && (end->number % 8 != 0 || end->number2 != 0)) || length > most_homes - homes.size()) {
            break;
        }
        const Place piece = LocationMachine{expression, rules, frame}.place({rest.begin(), end}, length);
        const auto* address = std::get_if<Address>(&piece);
        for (std::uint32_t index = 0; index < length; ++index) {
            homes.push_back(address != nullptr                  ? ByteHome{ByteHome::Kind::Memory, *address + index}
                            : index < std::get<1>(piece).size() ? std::get<1>(piece)[index]
                                                                : ByteHome{});
        }
    }
    return homes;
}

Place constant_place(Dwarf_Die& variable) {
    std::vector<ByteHome> homes;
    Dwarf_Attribute attribute;
    Dwarf_Block block;
    if (dwarf_formblock(dwarf_attr_integrate(&variable, DW_AT_const_value, &attribute), &block) == 0) {
        add_constant_homes(homes, {block.data, block.length});
    } else if (const auto value = constant_attribute(variable, DW_AT_const_value)) {
        add_constant_homes(homes, std::bit_cast<std::array<unsigned char, 8>>(*value));
    }
    return homes;
}

void add_register_homes(std::vector<ByteHome>& homes, unsigned number, std::uint32_t size) {
    constexpr unsigned first_double = 256;
    const unsigned first = number >= first_double ? 64 + 2 * (number - first_double) : number;
    for (std::uint32_t index = 0; index < std::min(size, 16U); ++index) {
        homes.push_back({ByteHome::Kind::Register, index % 4, arm_register_name(first + index / 4)});
    }
}

} // namespace everycycle::analyzer::variables
