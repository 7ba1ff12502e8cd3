#pragma once

#include "session/journal_pages.hpp"
#include "session/virtual_registers.hpp"

#include <functional>

namespace everycycle::analyzer {

/// The one way by which input reaches a board, but for a workload. It notes each, and plays those of an earlier run at
/// their cycles.
class Journal {
public:
    /// The earlier run lasted until the cycle `end`.
    Journal(Board& board, VirtualRegisters& registers, std::vector<JournalPage> earlier, Cycles end);

    /// Does it now. The rest of an earlier run is given up, as this one has gone another way. Throws InputError.
    void act(JournalEntry entry);
    void map(AddressRange range);
    /// Before the machine runs: whether input may come, and what is watched. A replay adds those of its run.
    void set_outlook(bool expects_input, const std::vector<sim::Watchpoint>& watchpoints);
    /// Around what is done just before an instruction reads a watched address. A replay does it here too.
    void begin_read(Address address);
    void end_read();

    /// The next cycle at which the machine must rest for `keep_up`.
    [[nodiscard]] Cycles due() const;
    /// Plays or notes what is due. Returns whether there was input. Throws InputError if a replay has gone astray.
    bool keep_up();

    /// What has happened.
    [[nodiscard]] std::vector<JournalPage> pages() const { return past_.pages(); }
    /// The ranges that were mapped.
    [[nodiscard]] std::span<const AddressRange> mapped() const { return mapped_; }
    /// When the chip was last reset from outside; `never` if it has not been.
    [[nodiscard]] Cycles reset_at() const { return reset_at_; }

    /// Asked when the firmware would take a byte and none is queued.
    std::function<std::string()> input_source;
    /// Called after a reset from outside.
    std::function<void()> on_reset = [] {};

private:
    struct Outlook {
        bool expects_input = false;
        std::vector<sim::Watchpoint> watchpoints;
    };

    [[nodiscard]] bool is_replaying() const { return next_ || machine_.now() < replay_end_; }
    [[nodiscard]] bool is_next(JournalEntry::Kind kind) const;
    [[nodiscard]] std::uint32_t digest() const;
    void note(JournalEntry entry);
    void play_next();
    void perform(const JournalEntry& entry);
    void perform_map(const JournalEntry& entry);
    void take_outlook(const JournalEntry& entry);
    void answer();

    Board& board_;
    sim::Machine& machine_;
    VirtualRegisters& registers_;

    std::vector<JournalPage> earlier_;
    JournalReader reader_{earlier_};
    std::optional<JournalEntry> next_ = reader_.next();
    Cycles replay_end_;

    JournalWriter past_;
    /// The entry that is being performed, and those that it has led to. They are kept once it has worked.
    std::vector<JournalEntry> under_way_;
    Cycles next_check_;
    /// A replay answers the first asking of a cycle, so a later one must not get what the first did not.
    Cycles unanswered_at_ = never;
    /// The read that is about to happen, until there is input because of it.
    std::optional<Address> unnoted_read_;
    bool within_read_ = false;

    Outlook outlook_;
    /// It never comes, but keeps a core that waits for input from counting as halted.
    sim::Event expected_input_;
    std::vector<AddressRange> mapped_;
    Cycles reset_at_ = never;
};

} // namespace everycycle::analyzer
