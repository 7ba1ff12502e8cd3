#pragma once

#include "run.hpp"

#include <unordered_map>

/// Follows instructions without their data. A value is a hash of how it came about, so two are equal if the same
/// operations made them from the same inputs. That is enough to tell what changes from one pass of a loop to the next.
namespace everycycle::analyzer::dry_run {

using Token = std::uint32_t;

constexpr Token mixed(Token one, Token other) {
    const std::uint64_t product = (std::uint64_t{one} << 32 | other) * 0x9E37'79B9'7F4A'7C15 + 1;
    return static_cast<Token>((product ^ product >> 29) * 0xBF58'476D'1CE4'E5B9 >> 32);
}

/// Registers and memory. What has not been written holds a value of its own, which never changes.
class Cells {
public:
    enum class Space : std::uint8_t { Registers, Memory, ExternalMemory };

    Token& at(Space space, Token place) {
        const auto number = static_cast<Token>(space);
        return cells_.try_emplace(std::uint64_t{number} << 32 | place, mixed(number, place)).first->second;
    }
    bool operator==(const Cells&) const = default;

private:
    std::unordered_map<std::uint64_t, Token> cells_;
};

/// Where an instruction can lead.
struct Move {
    enum class Kind : std::uint8_t { Straight, Jump, Call, Return };

    Kind kind = Kind::Straight;
    Address next = 0;
    Address target = 0;
    /// What decides whether it does as its kind says. Empty if it always does.
    std::optional<Token> condition;
};

/// Empty for an instruction that cannot be followed, or that sleeps.
std::optional<Move> step_thumb(const Program& program, Address address, Cells& cells);
std::optional<Move> step_mcs51(const Program& program, Address address, Cells& cells);

} // namespace everycycle::analyzer::dry_run
