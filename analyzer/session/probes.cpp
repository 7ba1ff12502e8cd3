#include "session/probes.hpp"

#include "machine/error.hpp"
#include "marks/stack_loads.hpp"
#include "program/text.hpp"
#include "session/simulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace everycycle::analyzer {
namespace {

bool switches_recording(const Probe& probe) {
    return probe.kind == Probe::Kind::RecordOn || probe.kind == Probe::Kind::RecordOff;
}

bool reads_value(const Probe& probe) { return probe.kind == Probe::Kind::Entry || probe.kind == Probe::Kind::Return; }

} // namespace

Probes::Probes(Simulation& simulation, std::vector<ProbeChange> earlier)
    : simulation_(simulation), changes_(std::move(earlier)),
      rest_(
          simulation.machine().scheduler(),
          [this](Cycles) { simulation_.machine().stop({.reason = StopReason::Limit}); },
          sim::Event::Effect::InterruptOnly) {
    simulation.machine().on_mark = [this](Address address) { pass_mark(address); };
}

std::vector<Probe> Probes::list() const {
    std::vector<Probe> probes(entries_.size());
    std::ranges::transform(entries_, probes.begin(), &Entry::probe);
    return probes;
}

void Probes::add(Probe probe, Reader reader) {
    act({.kind = ProbeChange::Kind::Add, .probe = std::move(probe)}, std::move(reader));
}

void Probes::kill(std::span<const std::size_t> indexes) {
    const std::set<std::size_t, std::greater<>> doomed{indexes.begin(), indexes.end()};
    // The highest goes first, so one that does not exist is refused before any has gone.
    for (const std::size_t index : doomed) {
        act({.kind = ProbeChange::Kind::Kill, .index = static_cast<std::uint32_t>(std::min<std::size_t>(index, ~0U))});
    }
}

bool Probes::recording() const { return simulation_.recording(); }

void Probes::record(bool on) {
    if (on != recording()) {
        act({.kind = on ? ProbeChange::Kind::RecordOn : ProbeChange::Kind::RecordOff});
    }
}

void Probes::set_reader_source(std::function<Reader(const Probe&)> source) {
    reader_source_ = std::move(source);
    for (Entry& entry : entries_) {
        entry.reader = replayed_reader(entry.probe);
    }
}

Probes::Reader Probes::replayed_reader(const Probe& probe) const {
    try {
        return reader_source_ && reads_value(probe) && !probe.addresses.empty() ? reader_source_(probe) : Reader{};
    } catch (const InputError&) {
        // It named something that a script had defined.
        return {};
    }
}

void Probes::take_over(const Probes& old, bool keeps_addresses) {
    reader_source_ = old.reader_source_;
    if (keeps_addresses) {
        for (const Entry& entry : old.entries_) {
            add(entry.probe, entry.reader);
        }
        record(old.recording());
    }
}

void Probes::act(ProbeChange change, Reader reader) {
    change.cycle = simulation_.machine().now();
    perform(change, std::move(reader));
    changes_.resize(played_++);
    changes_.push_back(std::move(change));
}

Cycles Probes::due() const { return played_ < changes_.size() ? changes_[played_].cycle : never; }

void Probes::keep_up() {
    while (due() <= simulation_.machine().now()) {
        const ProbeChange& change = changes_[played_++];
        perform(change, replayed_reader(change.probe));
    }
}

void Probes::perform(const ProbeChange& change, Reader reader) {
    switch (change.kind) {
    case ProbeChange::Kind::Add: insert(change.probe, std::move(reader)); break;
    case ProbeChange::Kind::Kill: erase(change.index); break;
    case ProbeChange::Kind::RecordOn: simulation_.set_recording(true); break;
    case ProbeChange::Kind::RecordOff: simulation_.set_recording(false); break;
    }
}

void Probes::check(const Probe& probe) const {
    if (probe.addresses.empty() || (probe.kind == Probe::Kind::Span && probe.ends.empty())) {
        throw InputError("the probe is damaged");
    }
    if (entries_.size() == limit) {
        throw InputError(fmt::format("there can be no more than {} probes", limit));
    }
    if (probe.kind == Probe::Kind::Span && simulation_.marks().find_region(probe.name)) {
        throw InputError(fmt::format("there is a region named '{}' already", probe.name));
    }
    std::size_t index = 0;
    for (const Entry& entry : entries_) {
        if (switches_recording(probe) && switches_recording(entry.probe) &&
            std::ranges::find_first_of(probe.addresses, entry.probe.addresses) != probe.addresses.end()) {
            throw InputError(fmt::format("probe {} switches recording at that address already", index));
        }
        ++index;
    }
}

void Probes::insert(const Probe& probe, Reader reader) {
    check(probe);
    const auto switches_on = [](const Entry& entry) { return entry.probe.kind == Probe::Kind::RecordOn; };
    const bool waits = probe.kind == Probe::Kind::RecordOn && std::ranges::none_of(entries_, switches_on);
    Entry& entry = entries_.emplace_back(Entry{probe, std::move(reader), ++last_watch_});
    if (probe.kind == Probe::Kind::Span) {
        entry.id = simulation_.marks().add_span(probe.name, probe.addresses, probe.ends);
        for (auto [each, last] = awaited_.equal_range(probe.name); each != last; ++each) {
            simulation_.marks().listen_to_region(entry.id, each->second);
        }
    } else if (reads_value(probe)) {
        simulation_.marks().calls().tabulate(entry.id, probe.addresses.front(),
                                             {probe.name, probe.expression, probe.kind == Probe::Kind::Return});
    } else if (waits) {
        simulation_.set_recording(false);
    }
    marks_changed_ = true;
}

void Probes::erase(std::size_t index) {
    if (index >= entries_.size()) {
        throw InputError(entries_.empty()
                             ? fmt::format("there is no probe {}: none is defined", index)
                             : fmt::format("there is no probe {}: the last is {}", index, entries_.size() - 1));
    }
    const auto entry = std::next(entries_.begin(), static_cast<std::ptrdiff_t>(index));
    if (entry->probe.kind == Probe::Kind::Span) {
        simulation_.marks().remove_span(entry->id, simulation_.machine().now());
    } else {
        simulation_.marks().calls().remove(entry->id);
    }
    entries_.erase(entry);
    index_callbacks();
    marks_changed_ = true;
}

void Probes::watch_function(Address entry, Listener listener) {
    CallTree& tree = simulation_.profiler().tracker().tree();
    const FunctionId function = tree.map().function_at(entry);
    tree.watch_function(function);
    simulation_.marks().listen_to_function(function, std::move(listener));
}

void Probes::watch_region(std::string_view name, Listener listener) {
    MarkTracker& marks = simulation_.marks();
    const std::optional<RegionId> region = marks.find_region(name);
    if (!region) {
        throw InputError(
            fmt::format("no region is named '{}'{}", printable(name), did_you_mean(name, marks.region_names())));
    }
    marks.listen_to_region(*region, std::move(listener));
}

bool Probes::lacks_span(const std::string& name) const {
    const auto is_that = [&](const Probe& probe) { return probe.kind == Probe::Kind::Span && probe.name == name; };
    return awaited_.contains(name) && std::ranges::none_of(entries_, is_that, &Entry::probe) &&
           std::ranges::none_of(std::span{changes_}.subspan(played_), is_that, &ProbeChange::probe);
}

void Probes::index_callbacks() {
    callbacks_.clear();
    std::vector<const Entry*> handlers;
    for (Entry& entry : entries_) {
        if (reads_value(entry.probe)) {
            callbacks_.emplace(entry.probe.addresses.front(), &entry);
        }
        for (const Address site : entry.return_sites) {
            callbacks_.emplace(site, &entry);
        }
        if (entry.is_handler) {
            handlers.push_back(&entry);
        }
    }
    for (Entry& entry : entries_) {
        if (switches_recording(entry.probe)) {
            for (const Address address : entry.probe.addresses) {
                callbacks_.emplace(address, &entry);
            }
        }
    }
    simulation_.machine().on_counted = nullptr;
    if (!handlers.empty()) {
        simulation_.machine().on_counted = [this, handlers] {
            std::ranges::for_each(handlers, [&](const Entry* entry) { read(*entry); });
        };
    }
}

void Probes::apply() {
    rest_.cancel();
    if (!std::exchange(marks_changed_, false)) {
        return;
    }
    index_callbacks();
    std::vector<Address> addresses = simulation_.marks().addresses();
    if (!simulation_.marks().region_names().empty()) {
        if (!stack_loads_) {
            stack_loads_ = possible_stack_loads(*simulation_.program());
        }
        addresses.insert(addresses.end(), stack_loads_->begin(), stack_loads_->end());
    }
    std::vector<sim::Mark> marks;
    marks.reserve(addresses.size() + callbacks_.size());
    for (const Address address : addresses) {
        marks.push_back({address});
    }
    for (const auto& [address, entry] : callbacks_) {
        marks.push_back({address, true});
    }
    simulation_.machine().set_marks(std::move(marks));
}

void Probes::pass_mark(Address address) {
    const auto [first, last] = callbacks_.equal_range(address);
    for (auto callback = first; callback != last; ++callback) {
        Entry& entry = *callback->second;
        if (switches_recording(entry.probe)) {
            if (const bool on = entry.probe.kind == Probe::Kind::RecordOn; on != recording()) {
                simulation_.set_recording(on);
                // The timeline may have started afresh, with an earlier end to its slice.
                rest_.schedule_at(simulation_.machine().now() + 1);
            }
        } else if (entry.probe.kind == Probe::Kind::Return && address == entry.probe.addresses.front()) {
            learn_return_site(entry);
        } else {
            read(entry);
        }
    }
}

void Probes::read(const Entry& entry) {
    double value = NAN;
    try {
        value = entry.reader ? entry.reader() : value;
    } catch (const InputError&) {
        // Such as through a null pointer. The pass counts as unread, and the run goes on.
    }
    sim::Machine& machine = simulation_.machine();
    machine.trace().record(value_event(machine.now(), entry.id, value));
}

/// The profiler knows where a function will return to on any architecture, and through tail calls too.
void Probes::learn_return_site(Entry& entry) {
    const std::optional<Address> site = return_site(simulation_.profiler().tracker().nest().back()->stack.passes());
    if (site ? entry.return_sites.insert(*site).second : !std::exchange(entry.is_handler, true)) {
        marks_changed_ = true;
        rest_.schedule_at(simulation_.machine().now() + 1);
    }
}

} // namespace everycycle::analyzer
