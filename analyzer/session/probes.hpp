#pragma once

#include "machine/scheduler.hpp"
#include "marks/probe.hpp"
#include "profile/timeline.hpp"

#include <functional>
#include <list>
#include <map>
#include <optional>
#include <set>
#include <span>

namespace everycycle::analyzer {

class Simulation;

/// The probes of a run, in the order in which they were added, and the machine's marks for them and for the program's
/// regions. Bad input throws InputError and changes nothing.
class Probes {
public:
    static constexpr std::size_t limit = 4096;

    /// Works out an expression on the machine as it stands. It may throw InputError.
    using Reader = std::function<double()>;
    /// Hears of each pass that finishes and is not inside another of its kind, whether or not recording is on. It is
    /// called late, on the profiler's thread.
    using Listener = std::function<void(CycleSpan pass)>;

    /// The changes of an earlier run come again at their cycles, until a new one is made.
    Probes(Simulation& simulation, std::vector<ProbeChange> earlier);

    [[nodiscard]] std::vector<Probe> list() const;
    /// One at an entry or a return takes a reader. The first that switches recording on switches it off until then.
    void add(Probe probe, Reader reader = {});
    /// Their figures go with them.
    void kill(std::span<const std::size_t> indexes);
    [[nodiscard]] bool recording() const;
    void record(bool on);
    /// Makes the readers of the probes that a replay adds, and may throw InputError. It makes those that probes have
    /// now anew. A probe without a reader counts its passes as unread.
    void set_reader_source(std::function<Reader(const Probe&)> source);
    /// For a simulation that replaces another before it has run. The probes come along only if addresses still hold.
    void take_over(const Probes& old, bool keeps_addresses);

    void watch_function(Address entry, Listener listener);
    void watch_region(std::string_view name, Listener listener);
    /// Watches each span that gets this name from now on.
    void await_span(std::string name, Listener listener) { awaited_.emplace(std::move(name), std::move(listener)); }
    /// There is no span of a name that is awaited, and no earlier change is to come that would add one.
    [[nodiscard]] bool lacks_span(const std::string& name) const;

    /// Brings the machine's marks up to date. Any number of changes costs the engine one fresh start.
    void apply();
    /// The next cycle at which the machine must rest for `keep_up`.
    [[nodiscard]] Cycles due() const;
    void keep_up();
    /// Those that have happened.
    [[nodiscard]] std::span<const ProbeChange> changes() const { return std::span{changes_}.first(played_); }

private:
    struct Entry {
        Probe probe;
        Reader reader;
        /// A span's region, or else a watch.
        std::uint32_t id = 0;
        /// Where the function has been seen to return to. A handler has no such place.
        std::set<Address> return_sites;
        bool is_handler = false;
    };

    void check(const Probe& probe) const;
    void act(ProbeChange change, Reader reader = {});
    void perform(const ProbeChange& change, Reader reader);
    void insert(const Probe& probe, Reader reader);
    void erase(std::size_t index);
    [[nodiscard]] Reader replayed_reader(const Probe& probe) const;
    void index_callbacks();
    void pass_mark(Address address);
    void read(const Entry& entry);
    void learn_return_site(Entry& entry);

    Simulation& simulation_;
    std::list<Entry> entries_;
    std::function<Reader(const Probe&)> reader_source_;
    /// By the addresses at which they need the machine's state. Those that read a value come first.
    std::multimap<Address, Entry*> callbacks_;
    std::multimap<std::string, Listener> awaited_;
    std::vector<ProbeChange> changes_;
    std::size_t played_ = 0;
    std::uint32_t last_watch_ = 0;
    bool marks_changed_ = true;
    std::optional<std::vector<Address>> stack_loads_;
    /// Ends the slice after the marked instruction, for what cannot be done in the midst of one.
    sim::Event rest_;
};

} // namespace everycycle::analyzer
