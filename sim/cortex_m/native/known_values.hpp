#pragma once

#include "cortex_m/registers.hpp"

#include <map>
#include <optional>

namespace everycycle::sim::cortex_m::native {

/// What can be told of the registers' values along a path, while it is planned.
class KnownValues {
public:
    struct Value {
        /// Registers of one origin differ by their offsets. The origin `certain` is the number 0.
        std::uint32_t origin = 0;
        std::uint32_t offset = 0;
        /// What it would be if the path ran now. Only good for guessing where it points.
        std::optional<std::uint32_t> sample;

        static constexpr std::uint32_t certain = 0;
        static Value constant(std::uint32_t value) { return {certain, value, value}; }
        [[nodiscard]] bool is_certain() const { return origin == certain; }
        [[nodiscard]] Value plus(std::uint32_t addend) const {
            return {origin, offset + addend, sample ? std::optional{*sample + addend} : std::nullopt};
        }
    };

    explicit KnownValues(const Registers& registers);

    [[nodiscard]] Value of(const Instruction& instruction, Reg reg) const;
    /// The lowest address of a transfer.
    Value address_of(const Instruction& instruction);

    /// Follows an instruction that executes. `loaded` is what a single load brings.
    void execute(const Instruction& instruction, std::optional<Value> loaded);
    /// Follows one that may or may not.
    void forget(RegSet registers);
    Value fresh(std::optional<std::uint32_t> sample = std::nullopt) { return {next_origin_++, 0, sample}; }

private:
    Value result_of(const Instruction& instruction);
    Value sum(const Value& left, const Value& right, unsigned shift);

    std::array<Value, 16> values_;
    std::uint32_t next_origin_ = 1;
    /// The origin of one origin plus another, shifted left.
    std::map<std::array<std::uint32_t, 3>, std::uint32_t> sums_;
};

} // namespace everycycle::sim::cortex_m::native
