#include "marks/mark_tracker.hpp"

#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>
#include <utility>

namespace everycycle::analyzer {

sim::TraceEvent value_event(Cycles cycle, WatchId probe, double value) {
    const auto bits = std::bit_cast<std::uint64_t>(value);
    return {cycle, static_cast<Address>(bits), static_cast<Address>(bits >> 32), probe, sim::TraceKind::Value};
}

MarkTracker::MarkTracker(const Program& program, const Lookup& lookup) : lookup_(lookup) {
    std::map<std::string_view, std::vector<const RegionMark*>> by_name;
    for (const RegionMark& mark : program.marks) {
        by_name[mark.region].push_back(&mark);
    }
    for (const auto& [name, marks] : by_name) {
        std::set<const Function*> enders;
        for (const RegionMark* mark : marks) {
            if (!mark->begins) {
                enders.insert(lookup.function_at(mark->address));
            }
        }
        const auto id = static_cast<RegionId>(regions_.size());
        Region& region = regions_.emplace_back(Region{std::string{name}});
        for (const RegionMark* mark : marks) {
            const bool hands_over = !enders.contains(lookup.function_at(mark->address));
            region.sites.push_back({{id, mark->address, mark->begins, hands_over}, mark});
        }
    }
    index_sites();
}

std::size_t MarkTracker::first_slot(Address address) const {
    constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
    return (address * golden_ratio >> 32) & slot_mask_;
}

void MarkTracker::index_sites() {
    std::vector<Site*> sites;
    for (Region& region : regions_) {
        for (Site& site : region.sites) {
            sites.push_back(&site);
        }
    }
    std::ranges::stable_sort(sites, {}, &Site::begins);
    slots_.assign(std::bit_ceil(4 * sites.size() + 1), {});
    slot_mask_ = slots_.size() - 1;
    last_slot_ = nullptr;
    for (Site* site : sites) {
        Slot& first = slot_of(site->address);
        first.is_alone = false;
        std::size_t slot = &first - slots_.data();
        while (slots_[slot].site != nullptr) {
            slot = next_slot(slot);
        }
        slots_[slot] = {site, site->address, site->region, site->begins, first.site == nullptr};
    }
}

MarkTracker::Slot& MarkTracker::slot_of(Address address) {
    std::size_t slot = first_slot(address);
    while (slots_[slot].address != address && slots_[slot].site != nullptr) {
        slot = next_slot(slot);
    }
    return slots_[slot];
}

RegionId MarkTracker::add_span(std::string name, std::span<const Address> from, std::span<const Address> to) {
    const auto id = static_cast<RegionId>(regions_.size());
    Region& region = regions_.emplace_back(Region{std::move(name)});
    std::set<const Function*> enders;
    for (const Address address : to) {
        enders.insert(lookup_.function_at(address));
    }
    for (const Address address : from) {
        // From an address to itself is from one time that it is reached to the next, in whichever call that may be.
        const bool hands_over = std::ranges::equal(from, to) || !enders.contains(lookup_.function_at(address));
        region.sites.push_back({{id, address, true, hands_over}});
    }
    for (const Address address : to) {
        region.sites.push_back({{id, address}});
    }
    index_sites();
    return id;
}

void MarkTracker::remove_span(RegionId region, Cycles cycle) {
    for (RegionPasses& context : contexts_) {
        context.forget(region, cycle);
    }
    regions_[region] = {.name = regions_[region].name, .removed = true};
    index_sites();
}

std::optional<RegionId> MarkTracker::find_region(std::string_view name) const {
    const auto found =
        std::ranges::find_if(regions_, [&](const Region& each) { return !each.removed && each.name == name; });
    return found != regions_.end() ? std::optional<RegionId>{found - regions_.begin()} : std::nullopt;
}

std::vector<std::string_view> MarkTracker::region_names() const {
    std::vector<std::string_view> names;
    for (const Region& region : regions_) {
        if (!region.removed) {
            names.emplace_back(region.name);
        }
    }
    return names;
}

void MarkTracker::listen_to_region(RegionId region, PassListener listener) {
    regions_[region].listeners.push_back(std::move(listener));
    choose_listener();
}

void MarkTracker::listen_to_function(FunctionId function, PassListener listener) {
    function_listeners_.emplace(function, std::move(listener));
}

void MarkTracker::log_passes(bool wanted) {
    log_ = wanted ? std::optional{CallLog{}} : std::nullopt;
    choose_listener();
}

void MarkTracker::choose_listener() {
    on_pass_ = nullptr;
    if (!log_ && std::ranges::all_of(regions_, [](const Region& region) { return region.listeners.empty(); })) {
        return;
    }
    on_pass_ = [this](RegionId region, CallBox pass, bool outermost) {
        if (log_ && recording_ && !log_->full_at) {
            log_->add(pass);
            log_->full_at = log_->size() < pass_limit ? std::nullopt : std::optional{pass.cycles.end};
        }
        for (const PassListener& listener : regions_[region].listeners) {
            if (outermost) {
                listener(pass.cycles);
            }
        }
    };
}

std::shared_ptr<const RegionLog> MarkTracker::log() const {
    if (!log_) {
        return nullptr;
    }
    auto copy = std::make_shared<RegionLog>(RegionLog{*log_});
    for (const Region& region : regions_) {
        copy->names.push_back(region.name);
    }
    return copy;
}

std::vector<Address> MarkTracker::addresses() const {
    std::vector<Address> addresses = calls_.entries();
    for (const Slot& slot : slots_) {
        if (slot.site != nullptr) {
            addresses.push_back(slot.address);
        }
    }
    return addresses;
}

RegionPasses& MarkTracker::look_up_passes(OpenPasses& context) {
    RegionPasses*& passes = by_context_[&context];
    passes = passes != nullptr ? passes : &contexts_.emplace_back(context, recording_, on_pass_);
    last_context_ = {&context, passes};
    return *passes;
}

const sim::TraceEvent* MarkTracker::observe(const sim::TraceEvent* event, const sim::TraceEvent* end,
                                            OpenPasses& running) {
    const sim::TraceEvent* const left = sim::is_mark(event->kind) ? take_plain_pass(event, end, running) : event;
    return left != event ? left - 1 : observe_one(event, running);
}

/// The shortest passes, which come most often, make no call. They need no place among the open ones.
const sim::TraceEvent* MarkTracker::take_plain_pass(const sim::TraceEvent* mark, const sim::TraceEvent* end,
                                                    OpenPasses& running) {
    const sim::TraceEvent* const next = mark + sim::places_of(mark->kind);
    read_ahead(mark + 1);
    read_ahead(next + 1);
    if (next == end || !sim::is_mark(next->kind) || last_context_.first != &running || !calls_.empty()) {
        return mark;
    }
    const Slot& slot = slot_of(sim::marked_address(*mark));
    RegionPasses& passes = *last_context_.second;
    if (slot.plain_end != sim::marked_address(*next) || !passes.can_count_at_once(slot.region)) {
        return mark;
    }
    read_sample(mark, passes);
    const Cycles start = samples_.cycle();
    passes.count_at_once(slot.region, start, samples_.read(next));
    return next + sim::places_of(next->kind);
}

/// A sample comes before each change of context, so all since the last one is the running context's.
[[gnu::always_inline]] inline void MarkTracker::read_sample(const sim::TraceEvent* event, RegionPasses& passes) {
    const sim::Growth growth = samples_.read(event);
    if (passes.has_open_pass()) {
        passes.advance(growth);
    }
}

[[gnu::noinline]] const sim::TraceEvent* MarkTracker::observe_one(const sim::TraceEvent* event, OpenPasses& running) {
    if (event->kind == sim::TraceKind::Value) {
        calls_.note_value(event->sp, std::bit_cast<double>(std::uint64_t{event->link} << 32 | event->to), running);
        return event;
    }
    RegionPasses& passes = passes_of(running);
    read_sample(event, passes);
    if (sim::is_mark(event->kind)) {
        pass_mark(sim::marked_address(*event), samples_.cycle(), passes, running);
    }
    return event + sim::places_of(event->kind) - 1;
}

void MarkTracker::pass_mark(Address address, Cycles cycle, RegionPasses& passes, OpenPasses& running) {
    for (std::size_t index = first_slot(address); slots_[index].site != nullptr; index = next_slot(index)) {
        if (Slot& slot = slots_[index]; slot.address == address) {
            slot.begins ? passes.begin(*slot.site, cycle) : end_pass(*slot.site, passes, cycle);
            if (slot.is_alone) {
                note_neighbours(slot);
                break;
            }
        }
    }
    if (!calls_.empty()) {
        calls_.pass_mark(address, running);
    } else if (!passes.holds_top_frame() && !running.top().path->is_watched) {
        running.top().unwatch();
    }
}

void MarkTracker::note_neighbours(Slot& slot) {
    Slot* const earlier = std::exchange(last_slot_, &slot);
    if (earlier != nullptr && earlier->begins && !slot.begins && earlier->region == slot.region) {
        earlier->plain_end = slot.address;
    }
}

/// A pass may end in another context than it began in, as when a task finishes what an interrupt has started.
void MarkTracker::end_pass(MarkSite& site, RegionPasses& running, Cycles cycle) {
    if (running.end(site.region, cycle)) {
        return;
    }
    const auto began = [&](const RegionPasses& context) { return context.handed_over_at(site.region); };
    if (const auto other = std::ranges::max_element(contexts_, {}, began); began(*other)) {
        other->end(site.region, cycle);
    } else if (recording_) {
        ++site.unmatched;
    }
}

void MarkTracker::end_frame(OpenPasses& passes, Cycles cycle, bool unwound) {
    passes_of(passes).end_frame(cycle, unwound);
    if (!calls_.empty()) {
        calls_.end_frame(passes, cycle, recording_);
    }
    if (const Frame& frame = passes.top(); frame.path->is_watched && !frame.tally->has_nested_pass()) {
        for (auto [each, last] = function_listeners_.equal_range(frame.path->function); each != last; ++each) {
            each->second({frame.start.cycle, cycle});
        }
    }
}

void MarkTracker::abandon(OpenPasses& passes, Cycles cycle) {
    if (const auto known = by_context_.find(&passes); known != by_context_.end()) {
        known->second->abandon(cycle);
        calls_.abandon(passes);
    }
}

void MarkTracker::change_clock(Cycles cycle, Hertz before, Hertz after) {
    for (RegionPasses& context : contexts_) {
        context.change_clock(cycle, before, after);
    }
}

void MarkTracker::set_recording(Cycles cycle, bool on) {
    for (RegionPasses& context : contexts_) {
        context.cut_open_passes(cycle);
    }
    recording_ = on;
}

void MarkTracker::reset_figures(Cycles cycle) {
    for (RegionPasses& context : contexts_) {
        context.restart(cycle, false);
        context.clear_figures();
    }
    for (Region& region : regions_) {
        for (Site& site : region.sites) {
            site.unmatched = 0;
        }
    }
    calls_.clear_figures();
    log_passes(log_.has_value());
}

UnmatchedMark MarkTracker::describe(const Site& site, UnmatchedMark::Kind kind, std::uint64_t times) const {
    const Location place = lookup_.locate(site.address);
    const RegionMark* source = site.source;
    return {.kind = kind,
            .region = regions_[site.region].name,
            .address = site.address,
            .function = place.function,
            .file = source != nullptr && !source->file.empty() ? source->file : std::string{base_name(place.file)},
            .line = source != nullptr ? source->line : place.line,
            .times = times};
}

Row MarkTracker::heading(const Region& region) const {
    Row row{.name = region.name};
    bool is_first = true;
    for (const Site& site : region.sites) {
        if (site.begins && std::exchange(is_first, false)) {
            const UnmatchedMark place = describe(site, {}, 0);
            row.module = place.file.empty() ? place.function : fmt::format("{}:{}", place.file, place.line);
            row.addresses = {site.address, site.address};
        } else if (site.begins) {
            row.addresses = {std::min(row.addresses.first, site.address), std::max(row.addresses.last, site.address)};
        }
    }
    return row;
}

std::vector<UnmatchedMark> MarkTracker::unmatched(bool ended) const {
    using Kind = UnmatchedMark::Kind;
    std::map<const MarkSite*, std::uint64_t> left_open;
    for (const RegionPasses& context : contexts_) {
        context.each_open([&](const MarkSite& site, bool outlived) {
            const bool has_missed = ended || (outlived && !site.hands_over && !site.has_ended_later);
            left_open[&site] += has_missed || std::ranges::all_of(regions_[site.region].sites, &Site::begins) ? 1 : 0;
        });
    }
    // The copies that a compiler has made of one mark are one entry.
    std::map<std::tuple<RegionId, std::string, std::uint32_t, Kind>, UnmatchedMark> found;
    const auto add = [&](const Site& site, Kind kind, std::uint64_t times) {
        if (times > 0) {
            const UnmatchedMark mark = describe(site, kind, 0);
            found.try_emplace({site.region, mark.file, mark.line, kind}, mark).first->second.times += times;
        }
    };
    for (const Region& region : regions_) {
        for (const Site& site : region.sites) {
            // A probe's end may well be reached by another way, and its last pass be cut off.
            if (site.source != nullptr || site.begins) {
                add(site, site.begins ? Kind::NotEnded : Kind::NotBegun, site.unmatched);
            }
            add(site, Kind::LeftOpen, site.source != nullptr ? left_open[&site] : 0);
        }
    }
    std::vector<UnmatchedMark> marks(found.size());
    std::ranges::transform(found, marks.begin(), [](const auto& entry) { return entry.second; });
    return marks;
}

void MarkTracker::fill(Profile& profile, Cycles cycle, Hertz rate, bool ended) {
    std::vector<std::size_t> positions;
    for (const Region& region : regions_) {
        positions.push_back(profile.regions.size());
        if (!region.removed) {
            profile.regions.push_back(heading(region));
        }
    }
    for (RegionPasses& context : contexts_) {
        context.add_to([&](RegionId region) -> Row& { return profile.regions[positions[region]]; }, cycle, rate);
    }
    profile.unmatched_marks = unmatched(ended);
    profile.costs_by_value = calls_.tables();
}

} // namespace everycycle::analyzer
