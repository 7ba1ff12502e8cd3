#include "program/variables/object.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

namespace everycycle::analyzer {
namespace {

using ByteHomes = std::vector<ByteHome>;

Object part_of(const Object& whole, const Type* type, std::uint32_t offset) {
    if (const auto* address = std::get_if<Address>(&whole.place)) {
        return {type, *address + offset};
    }
    const auto& homes = std::get<ByteHomes>(whole.place);
    return {type, ByteHomes(homes.begin() + std::min<std::ptrdiff_t>(offset, std::ssize(homes)), homes.end())};
}

const ByteHome& home_of(const Object& object, std::size_t index) {
    const auto& homes = std::get<ByteHomes>(object.place);
    if (index >= homes.size() || homes[index].kind == ByteHome::Kind::OptimisedOut) {
        throw InputError{"optimised out at this address"};
    }
    return homes[index];
}

/// The bytes that hold a scalar, the least significant first.
class ScalarBytes {
public:
    explicit ScalarBytes(const Object& object) : object_{object} {
        const Type& type = *object.type;
        if (!type.is_scalar() || type.size - 1 >= sizeof(std::uint64_t) || width() > 64 ||
            (type.kind == Type::Kind::Float && type.size != sizeof(float) && type.size != sizeof(double))) {
            throw InputError{fmt::format("a value of type '{}' is not a number", type.spelling())};
        }
        count_ = std::min<std::size_t>(type.big_endian ? type.size : (object.first_bit + width() + 7) / 8, all_.size());
    }

    [[nodiscard]] unsigned width() const { return object_.bit_count != 0 ? object_.bit_count : 8 * object_.type->size; }

    void load(const RestingTarget& frame) {
        if (const auto* address = std::get_if<Address>(&object_.place)) {
            frame.read_memory(*address, bytes());
        } else {
            for (std::size_t index = 0; index < count_; ++index) {
                all_[index] = load_byte(home_of(object_, index), frame);
            }
        }
        swap_order();
    }

    void store(RestingTarget& frame) {
        swap_order();
        if (const auto* address = std::get_if<Address>(&object_.place)) {
            frame.write_memory(*address, bytes());
            return;
        }
        for (std::size_t index = 0; index < count_; ++index) {
            if (home_of(object_, index).kind == ByteHome::Kind::Constant) {
                throw InputError{"it cannot be set here, since the compiler keeps it in no register or memory"};
            }
        }
        for (std::size_t index = 0; index < count_; ++index) {
            store_byte(home_of(object_, index), all_[index], frame);
        }
    }

    [[nodiscard]] std::uint64_t bits() const {
        return static_cast<std::uint64_t>((window() & mask()) >> object_.first_bit % 8);
    }

    void set_bits(std::uint64_t value) {
        const Wide changed = (window() & ~mask()) | (Wide{value} << object_.first_bit % 8 & mask());
        std::memcpy(&all_[object_.first_bit / 8], &changed, sizeof changed);
    }

private:
    __extension__ using Wide = unsigned __int128;

    /// From the byte that holds the first bit.
    [[nodiscard]] Wide window() const {
        Wide held = 0;
        std::memcpy(&held, &all_[object_.first_bit / 8], sizeof held);
        return held;
    }
    [[nodiscard]] Wide mask() const { return ((Wide{1} << width()) - 1) << object_.first_bit % 8; }

    static std::uint8_t load_byte(const ByteHome& home, const RestingTarget& frame) {
        auto byte = static_cast<std::uint8_t>(home.value);
        if (home.kind == ByteHome::Kind::Memory) {
            frame.read_memory(home.value, {&byte, 1});
        } else if (home.kind == ByteHome::Kind::Register) {
            byte = static_cast<std::uint8_t>(frame.read_register(home.register_name) >> 8 * home.value);
        }
        return byte;
    }

    static void store_byte(const ByteHome& home, std::uint8_t byte, RestingTarget& frame) {
        if (home.kind == ByteHome::Kind::Memory) {
            frame.write_memory(home.value, {&byte, 1});
            return;
        }
        const std::uint32_t others = frame.read_register(home.register_name) & ~(0xFFU << 8 * home.value);
        frame.write_register(home.register_name, others | std::uint32_t{byte} << 8 * home.value);
    }

    std::span<std::uint8_t> bytes() { return std::span{all_}.first(count_); }
    void swap_order() {
        if (object_.type->big_endian) {
            std::ranges::reverse(bytes());
        }
    }

    const Object& object_;
    /// Room for the window of any `first_bit`.
    std::array<std::uint8_t, 48> all_{};
    std::size_t count_ = 0;
};

std::uint64_t converted(Scalar value, const Type& type) {
    const double real = std::visit([](auto number) { return static_cast<double>(number); }, value);
    if (type.kind == Type::Kind::Float) {
        return type.size == sizeof(float) ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                                          : std::bit_cast<std::uint64_t>(real);
    }
    if (type.kind == Type::Kind::Bool) {
        return real != 0 ? 1 : 0;
    }
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return static_cast<std::uint64_t>(*integer);
    }
    if (std::isnan(real) || std::abs(real) >= 0x1p63) {
        throw InputError{fmt::format("{} does not fit in an integer", real)};
    }
    return static_cast<std::uint64_t>(static_cast<std::int64_t>(real));
}

} // namespace

Address Object::address() const {
    if (bit_count != 0) {
        throw InputError{"a bit-field has no address"};
    }
    if (const auto* address = std::get_if<Address>(&place)) {
        return *address;
    }
    const ByteHome& first = home_of(*this, 0);
    throw InputError{first.kind == ByteHome::Kind::Register
                         ? fmt::format("it has no address here, since it is in {}", first.register_name)
                         : "it has no address here"};
}

Object Object::member(std::string_view name) const {
    if (const auto found = type->member(name)) {
        return member(*found);
    }
    std::vector<std::string_view> names;
    names.reserve(type->members.size());
    for (const Type::Member& each : type->members) {
        names.emplace_back(each.name);
    }
    throw InputError{
        fmt::format("'{}' has no member '{}'{}", type->spelling(), printable(name),
                    type->kind == Type::Kind::Pointer ? "; it is a pointer, so use '->'" : did_you_mean(name, names))};
}

Object Object::member(const Type::Member& member) const {
    Object part = part_of(*this, member.type, member.offset);
    part.first_bit = member.first_bit;
    part.bit_count = member.bit_count;
    return part;
}

Object Object::element(std::int64_t index) const {
    if (type->kind != Type::Kind::Array) {
        throw InputError{fmt::format("'{}' is not an array", type->spelling())};
    }
    // Before C99, an array of one element at the end of a struct stood for one of any length.
    if (index < 0 || (type->count > 1 && index >= type->count)) {
        throw InputError{fmt::format("index {} is outside '{}'", index, type->spelling())};
    }
    return part_of(*this, type->target, static_cast<std::uint32_t>(index) * type->target->size);
}

Object Object::element(std::int64_t index, const RestingTarget& frame) const {
    if (type->kind != Type::Kind::Pointer) {
        return element(index);
    }
    const Address first = type->pointing.address(static_cast<std::uint32_t>(std::get<std::int64_t>(read(frame))));
    return {type->target, first + static_cast<std::uint32_t>(index) * std::max(type->target->size, 1U)};
}

Scalar Object::read(const RestingTarget& frame) const {
    ScalarBytes bytes{*this};
    bytes.load(frame);
    const std::uint64_t bits = bytes.bits();
    if (type->kind == Type::Kind::Float) {
        return type->size == sizeof(float) ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                                           : std::bit_cast<double>(bits);
    }
    const unsigned unused = type->is_signed ? 64 - bytes.width() : 0;
    return static_cast<std::int64_t>(bits << unused) >> unused;
}

void Object::write(RestingTarget& frame, Scalar value) const {
    ScalarBytes bytes{*this};
    if (bit_count != 0) {
        bytes.load(frame);
    }
    bytes.set_bits(converted(value, *type));
    bytes.store(frame);
}

} // namespace everycycle::analyzer
