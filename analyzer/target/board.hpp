#pragma once

#include "machine/machine.hpp"
#include "peripherals/terminals.hpp"
#include "run.hpp"
#include "target/board_options.hpp"

#include <memory>

namespace everycycle::analyzer {

/// A program on its target: a machine that is loaded and reset. What is assumed, a default clock for one, is in
/// `machine().assumptions()`.
class Board {
public:
    /// Moves a floating image to the start of the target's flash. Throws InputError.
    Board(Program& program, const BoardOptions& options);
    ~Board();
    Board(const Board&) = delete;
    Board& operator=(const Board&) = delete;

    [[nodiscard]] sim::Machine& machine();
    /// Serial lines, pins and analog inputs.
    [[nodiscard]] sim::Terminals& terminals();

    /// With the clock as it runs now.
    [[nodiscard]] TargetSummary summary() const;
    /// Such as "RCC.CR"; empty if unknown.
    [[nodiscard]] std::string register_name(Address address) const;
    /// The maker's name for a `TraceEvent::number`, such as "TIM2", or else the architecture's.
    [[nodiscard]] std::string exception_name(unsigned number) const;
    /// Where the image's vector for that number leads. Empty if there is none, or only the running firmware can tell.
    [[nodiscard]] std::optional<Address> handler_of(unsigned number) const;
    /// Empty, or a sentence that says what input the firmware has been waiting for. It belongs in the message of a
    /// run that ends as `limit` or `halted`.
    [[nodiscard]] std::string input_hint() const;

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// A line of `everycycle targets`.
struct TargetListing {
    std::string name;
    std::string core;
    std::string timing;
    std::string description;
};
std::vector<TargetListing> list_targets();

} // namespace everycycle::analyzer
