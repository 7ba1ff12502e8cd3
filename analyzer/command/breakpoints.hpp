#pragma once

#include "command/script.hpp"
#include "session/triggers.hpp"

namespace everycycle::analyzer::command {

struct Breakpoint {
    enum class Kind : std::uint8_t { Execution, Read, Write, ReadWrite, Condition };

    Kind kind = Kind::Execution;
    /// The instruction, or the bytes that are watched.
    AddressRange range;
    /// Where other copies of its line begin.
    std::vector<Address> copies;
    /// As it was typed.
    std::string expression;
    /// It takes effect on this pass, and on each one after.
    std::uint64_t count = 1;
    ScriptPtr commands;
    /// A pass counts only if this holds.
    std::optional<Formula> condition;
    bool enabled = true;
    std::vector<Triggers::Id> triggers;
};

/// All breakpoints in the order in which they were set, with those that were set through the session.
/// A member that is given an index without a breakpoint throws InputError, and changes nothing.
class Breakpoints {
public:
    explicit Breakpoints(Environment& environment);
    ~Breakpoints();
    Breakpoints(const Breakpoints&) = delete;
    Breakpoints& operator=(const Breakpoints&) = delete;

    /// Replaces one on the same instruction.
    void set(Breakpoint breakpoint);
    void kill(std::span<const std::size_t> indexes);
    void enable(std::span<const std::size_t> indexes, bool enabled);
    [[nodiscard]] std::size_t count();
    /// In µVision's layout.
    [[nodiscard]] std::string listing();

private:
    /// Shared, since a breakpoint's commands may kill it.
    using Entry = std::shared_ptr<Breakpoint>;

    std::vector<Entry> chosen(std::span<const std::size_t> indexes);
    std::vector<Entry>::iterator on_instruction(Address address);
    /// True if the target is to stop.
    bool pass(const Entry& breakpoint);
    void arm(const Entry& breakpoint);
    void disarm(Breakpoint& breakpoint);
    /// Follows changes that were made through the session.
    void refresh();
    void publish();

    Environment& environment_;
    std::vector<Entry> list_;
    /// The session's, when `list_` last agreed with them.
    std::vector<Address> known_;
};

} // namespace everycycle::analyzer::command
