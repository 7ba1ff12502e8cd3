#pragma once

#include "session.hpp"

#include <string>
#include <vector>

namespace everycycle::analyzer::command {

struct Breakpoint {
    Address address = 0;
    /// As it was typed.
    std::string expression;
    /// It takes effect on this pass, and on each one after.
    std::uint64_t count = 1;
    std::string command;
};

/// The session's breakpoints in the order in which they were set, with what `BS` says about each.
class Breakpoints {
public:
    explicit Breakpoints(Session& session) : session_(session) {}

    /// Replaces one at the same address.
    void set(Breakpoint breakpoint);
    /// Throws InputError, and removes none, if an index has no breakpoint.
    void kill(std::span<const std::size_t> indexes);
    void kill_all();
    /// In µVision's layout.
    [[nodiscard]] std::string listing();

    /// Counts a pass. Gives the breakpoint if it takes effect.
    std::optional<Breakpoint> pass(Address address);

private:
    /// Follows changes that were made through the session.
    void refresh();
    void publish();

    Session& session_;
    std::vector<Breakpoint> list_;
    /// The session's, when `list_` last agreed with them.
    std::vector<Address> known_;
};

} // namespace everycycle::analyzer::command
