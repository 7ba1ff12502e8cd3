#pragma once

#include "session/recipe.hpp"
#include "target/board.hpp"

#include <functional>

namespace everycycle::analyzer {

/// The one way by which input reaches a board. It notes each, and plays those of an earlier run at their cycles.
class Journal {
public:
    Journal(Board& board, std::vector<JournalEntry> earlier);

    /// Does it now. The rest of an earlier run is given up, as this one has gone another way. Throws InputError.
    void act(JournalEntry entry);
    /// The next cycle at which the machine must rest for `keep_up`.
    [[nodiscard]] Cycles due() const;
    /// Plays or notes what is due. Returns whether there was input. Throws InputError if a replay has gone astray.
    bool keep_up();

    /// Those that have happened.
    [[nodiscard]] std::span<const JournalEntry> entries() const { return std::span{entries_}.first(played_); }

    /// Asked when the firmware would take a byte and none is queued.
    std::function<std::string()> input_source;

private:
    [[nodiscard]] bool is_replaying() const { return played_ < entries_.size(); }
    [[nodiscard]] std::uint32_t digest() const;
    void perform(const JournalEntry& entry);
    void answer();

    Board& board_;
    sim::Machine& machine_;
    std::vector<JournalEntry> entries_;
    std::size_t played_ = 0;
    Cycles next_check_;
    /// A replay answers the first asking of a cycle, so a later one must not get what the first did not.
    Cycles unanswered_at_ = never;
};

} // namespace everycycle::analyzer
