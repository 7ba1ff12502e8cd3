#pragma once

#include "target/board.hpp"

namespace everycycle::sim::c166 {

/// From address 0. A "|" separates statements, as a new line does. The usual names of some SFRs are defined.
analyzer::Program assemble(std::string source);

/// A program on a target, with its trace and its console.
class Rig : TraceSink {
public:
    Rig(analyzer::Program image, const analyzer::BoardOptions& options);
    explicit Rig(std::string source, const std::string& target = "c167");

    /// To a cycle.
    Stop run(Cycles limit = 100'000) { return machine.run(limit); }

    [[nodiscard]] unsigned word(Address address) const;
    [[nodiscard]] unsigned reg(std::string_view name) const;
    /// Gives the same list with the values that hold: "R1=1234 F700=0055 flags=-Z--N", all in hexadecimal.
    [[nodiscard]] std::string state(const std::string& wanted) const;
    [[nodiscard]] std::vector<TraceEvent> events_of(TraceKind kind) const;
    /// The cycles at which the requests with that trap number were raised, of those that were entered.
    [[nodiscard]] std::vector<Cycles> requests_of(unsigned number) const;
    void drive(const std::string& port, unsigned pin, bool high);

    analyzer::Program program;
    analyzer::Board board;
    Machine& machine = board.machine();
    std::vector<TraceEvent> events;
    std::string console;

private:
    std::size_t consume(std::span<const TraceEvent> batch) override;
};

/// A jump to itself, which ends a test's program.
inline const std::string stay = "|stay: JMPR cc_UC,stay|";
/// Puts a handler behind a vector, and goes on with start-up code at 0x200 that has stopped the watchdog.
std::string with_handler(unsigned number, const std::string& handler);

} // namespace everycycle::sim::c166
