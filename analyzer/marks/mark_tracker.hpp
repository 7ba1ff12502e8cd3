#pragma once

#include "machine/sample.hpp"
#include "marks/region_log.hpp"
#include "marks/region_passes.hpp"
#include "marks/watched_calls.hpp"
#include "program/lookup.hpp"

#include <deque>

namespace everycycle::analyzer {

/// Hears of each pass that finishes and is not inside another of its kind.
using PassListener = std::function<void(CycleSpan pass)>;

/// The trace's way to carry a number that a probe has read.
sim::TraceEvent value_event(Cycles cycle, WatchId probe, double value);

/// Turns the marks of a trace into the figures of regions and probes. Each member that is given a cycle expects the
/// trace up to there.
class MarkTracker : public PassWatcher {
public:
    /// Both must outlive it. It has the program's regions from the start.
    MarkTracker(const Program& program, const Lookup& lookup);

    /// A region from any of some addresses to any of others. Its name must be new.
    RegionId add_span(std::string name, std::span<const Address> from, std::span<const Address> to);
    void remove_span(RegionId region, Cycles cycle);
    [[nodiscard]] std::optional<RegionId> find_region(std::string_view name) const;
    [[nodiscard]] std::vector<std::string_view> region_names() const;
    void listen_to_region(RegionId region, PassListener listener);
    /// The call tree must watch it.
    void listen_to_function(FunctionId function, PassListener listener);
    [[nodiscard]] WatchedCalls& calls() { return calls_; }
    /// Where the machine must have marks.
    [[nodiscard]] std::vector<Address> addresses() const;

    void set_recording(Cycles cycle, bool on);
    void reset_figures(Cycles cycle);
    /// Starts a new log of single passes, or drops the log.
    void log_passes(bool wanted);
    /// The log ends once it has this many.
    std::uint64_t pass_limit = CallLog::call_limit;
    /// Null if there is none.
    [[nodiscard]] std::shared_ptr<const RegionLog> log() const;
    /// Once the firmware has `ended`, every pass that is open has missed its end.
    void fill(Profile& profile, Cycles cycle, Hertz rate, bool ended);

    const sim::TraceEvent* observe(const sim::TraceEvent* event, const sim::TraceEvent* end,
                                   OpenPasses& running) override;
    const sim::TraceEvent* take_plain_pass(const sim::TraceEvent* mark, const sim::TraceEvent* end,
                                           OpenPasses& running) override;
    void end_frame(OpenPasses& passes, Cycles cycle, bool unwound) override;
    void abandon(OpenPasses& passes, Cycles cycle) override;
    void change_clock(Cycles cycle, Hertz before, Hertz after) override;

private:
    struct Site : MarkSite {
        /// Null for that of a probe.
        const RegionMark* source = nullptr;
    };
    struct Region {
        std::string name;
        bool removed = false;
        /// A deque, as open passes point at them.
        std::deque<Site> sites;
        std::vector<PassListener> listeners;
    };

    /// It repeats what a mark needs of its site, to spare a look there.
    struct Slot {
        Site* site = nullptr;
        Address address = 0;
        RegionId region = 0;
        bool begins = false;
        /// No other site has its address.
        bool is_alone = false;
        /// Of a beginning: an end of its region, both being alone, that has come next.
        std::optional<Address> plain_end;
    };

    void index_sites();
    [[nodiscard]] std::size_t first_slot(Address address) const;
    [[nodiscard]] std::size_t next_slot(std::size_t slot) const { return (slot + 1) & slot_mask_; }
    /// The first with that address, or else an empty one.
    [[nodiscard]] Slot& slot_of(Address address);
    void read_sample(const sim::TraceEvent* event, RegionPasses& passes);
    const sim::TraceEvent* observe_one(const sim::TraceEvent* event, OpenPasses& running);
    void note_neighbours(Slot& slot);
    void pass_mark(Address address, Cycles cycle, RegionPasses& passes, OpenPasses& running);
    void choose_listener();
    RegionPasses& passes_of(OpenPasses& context) {
        return last_context_.first == &context ? *last_context_.second : look_up_passes(context);
    }
    RegionPasses& look_up_passes(OpenPasses& context);
    void end_pass(MarkSite& site, RegionPasses& running, Cycles cycle);
    [[nodiscard]] UnmatchedMark describe(const Site& site, UnmatchedMark::Kind kind, std::uint64_t times) const;
    [[nodiscard]] Row heading(const Region& region) const;
    [[nodiscard]] std::vector<UnmatchedMark> unmatched(bool ended) const;

    const Lookup& lookup_;
    std::deque<Region> regions_;
    /// Open addressing. At one address the ends come first, so that one pass may follow straight on another.
    std::vector<Slot> slots_;
    std::size_t slot_mask_ = 0;
    /// Of the last mark that was alone.
    Slot* last_slot_ = nullptr;
    /// In the order in which the contexts first met a mark.
    std::deque<RegionPasses> contexts_;
    std::unordered_map<const OpenPasses*, RegionPasses*> by_context_;
    std::pair<const OpenPasses*, RegionPasses*> last_context_;
    WatchedCalls calls_;
    std::multimap<FunctionId, PassListener> function_listeners_;
    sim::SampleReader samples_;
    bool recording_ = true;
    RegionPasses::Listener on_pass_;
    std::optional<CallLog> log_;
};

} // namespace everycycle::analyzer
