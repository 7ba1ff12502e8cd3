#include "load/variable_inlet.hpp"

#include "machine/error.hpp"
#include "views/watches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

namespace everycycle::analyzer {
namespace {

Watch place_of_variable(std::string_view text, const Program& program) {
    Variables variables{program};
    return watch_of(text, variables, Lookup{program}, Watch::Type::Unsigned);
}

class VariableInlet final : public Inlet {
public:
    VariableInlet(const Stimulus& stimulus, sim::Core& core, const Program& program)
        : stimulus_(stimulus), core_(core), place_(place_of_variable(stimulus.target, program)),
          big_endian_(program.big_endian), width_(place_.bit_count != 0 ? place_.bit_count : 8 * place_.bytes) {
        if (!read()) {
            throw InputError(fmt::format("'{}' does not lie in this target's memory", stimulus.target));
        }
        const bool is_real = place_.type == Watch::Type::Float;
        const double span = std::ldexp(1, is_real ? 127 : std::min(width_, 63));
        for (const double value : stimulus.values) {
            if (const double written = is_real ? value : std::round(value); written >= span || written < -span / 2) {
                throw InputError(fmt::format("{} does not fit into '{}'", value, stimulus.target));
            }
        }
    }

    void put(const Request& request) override {
        write(changed(read().value_or(0), stimulus_.values[request.index % stimulus_.values.size()]));
        on_outcome({request.serial, request.time});
    }

private:
    using Bytes = std::array<std::uint8_t, sizeof(std::uint64_t)>;

    [[nodiscard]] std::uint64_t changed(std::uint64_t bits, double value) const {
        const std::uint64_t base = stimulus_.kind == Stimulus::Kind::Addition ? bits : 0;
        if (place_.type != Watch::Type::Float) {
            const std::uint64_t mask = ~std::uint64_t{0} >> (64 - width_) << place_.first_bit;
            const std::uint64_t sum = (base >> place_.first_bit) + static_cast<std::uint64_t>(std::llround(value));
            return (bits & ~mask) | (sum << place_.first_bit & mask);
        }
        if (place_.bytes == sizeof(double)) {
            return std::bit_cast<std::uint64_t>(std::bit_cast<double>(base) + value);
        }
        return std::bit_cast<std::uint32_t>(std::bit_cast<float>(static_cast<std::uint32_t>(base)) +
                                            static_cast<float>(value));
    }

    /// Between the target's order and the host's, either way.
    [[nodiscard]] Bytes turned(Bytes bytes) const {
        std::ranges::reverse(std::span{bytes}.first(big_endian_ ? place_.bytes : 0));
        return bytes;
    }
    [[nodiscard]] std::optional<std::uint64_t> read() const {
        Bytes bytes{};
        const bool exists = core_.peek(place_.address, std::span{bytes}.first(place_.bytes));
        return exists ? std::optional{std::bit_cast<std::uint64_t>(turned(bytes))} : std::nullopt;
    }
    void write(std::uint64_t bits) {
        const Bytes bytes = turned(std::bit_cast<Bytes>(bits));
        core_.poke(place_.address, std::span{bytes}.first(place_.bytes));
    }

    const Stimulus& stimulus_;
    sim::Core& core_;
    Watch place_;
    bool big_endian_;
    /// In bits.
    int width_;
};

} // namespace

std::unique_ptr<Inlet> make_variable_inlet(const Stimulus& stimulus, sim::Core& core, const Program& program) {
    return std::make_unique<VariableInlet>(stimulus, core, program);
}

} // namespace everycycle::analyzer
