#include "unmodelled/poll_watch.hpp"

#include <utility>

namespace everycycle::sim {

namespace {
constexpr std::size_t most_poll_sites = 4096;
constexpr std::size_t most_remedies = 4;
constexpr std::size_t most_waking_remedies = 64;
constexpr Cycles quick_succession = 1000;
constexpr std::uint64_t reads_of_a_wait = 3;

std::optional<std::uint32_t> known_value(std::span<const Remedy> remedies, const Wait& wait, const Rehearse& rehearse) {
    const auto known =
        std::ranges::find_if(remedies, [&](const Remedy& remedy) { return remedy.fits(wait, rehearse); });
    return known != remedies.end() ? std::optional{known->applied_to(wait)} : std::nullopt;
}

std::uint32_t remember(std::vector<Remedy>& remedies, std::size_t most, Remedy remedy, const Wait& wait) {
    if (remedies.size() == most) {
        remedies.pop_back();
    }
    return remedies.insert(remedies.begin(), std::move(remedy))->applied_to(wait);
}
} // namespace

std::optional<std::uint32_t> PollWatch::before_read(const Wait& wait, std::uint64_t writes, const Rehearse& rehearse) {
    if (sites_.size() > most_poll_sites) {
        sites_.clear();
    }
    Site& site = sites_[std::uint64_t{wait.instruction} << 32U | wait.address];
    const bool same = std::exchange(site.value, wait.value) == wait.value;
    const bool quick = machine_.now() - std::exchange(site.read_at, machine_.now()) <= quick_succession;
    const bool quiet = std::exchange(site.writes, writes) == writes;
    ++site.reads;
    site.streak = same && quick && quiet ? site.streak + 1 : 1;
    // Only an instruction's first read is taken for a check, so that a sweep over many addresses stays quick.
    if (site.reads == 1 && checked_.insert(wait.instruction).second) {
        Wait check = wait;
        check.once = true;
        return supply(check, find_passing_value(check, rehearse));
    }
    auto value = known_value(site.remedies, wait, rehearse);
    if (!value) {
        value = search(site, wait, rehearse);
    }
    if (value || !same) {
        site.unchanged_reads = 0;
    } else {
        list_if_in_vain(site, wait, rehearse);
    }
    return supply(wait, value);
}

std::optional<std::uint32_t> PollWatch::in_endless_sleep(const Wait& wait, const Rehearse& rehearse) {
    if (const auto value = known_value(waking_remedies_, wait, rehearse)) {
        return supply(wait, value);
    }
    auto remedy = find_remedy(wait, false, rehearse);
    return remedy ? supply(wait, remember(waking_remedies_, most_waking_remedies, std::move(*remedy), wait))
                  : std::nullopt;
}

/// A loop that was given nothing may be a main loop, or a wait that looks like one. The user can tell which.
void PollWatch::list_if_in_vain(Site& site, const Wait& wait, const Rehearse& rehearse) {
    if (site.unchanged_reads++ == 0) {
        site.unchanged_since = machine_.now();
    }
    const Cycles quarter_second = machine_.clock().rate().value / 4;
    if (site.unchanged_reads >= reads_of_a_wait && machine_.now() - site.unchanged_since >= quarter_second &&
        doubted_.insert(wait.instruction).second && steers_a_loop(wait, rehearse)) {
        machine_.assume({.text = doubt_about(wait), .instruction = wait.instruction, .address = wait.address});
    }
}

std::optional<std::uint32_t> PollWatch::supply(const Wait& wait, std::optional<std::uint32_t> value) {
    if (!value || !grant(machine_, wait, *value)) {
        return std::nullopt;
    }
    ++supplied_;
    return value;
}

std::optional<std::uint32_t> PollWatch::search(Site& site, const Wait& wait, const Rehearse& rehearse) {
    const bool spinning = site.streak >= reads_of_a_wait;
    Patience& patience = spinning ? site.tight : site.loose;
    if (site.reads < reads_of_a_wait || (std::exchange(site.look, look_) == look_ && machine_.now() < patience.next)) {
        return std::nullopt;
    }
    auto remedy = find_remedy(wait, spinning, rehearse);
    // Before a way into an endless loop is taken, the other reads of the loop get their turn.
    if (!remedy || (remedy->dead_end && !std::exchange(site.saw_dead_end, true))) {
        ++patience.failures;
        patience.next = machine_.now() + 64 * patience.failures * patience.failures * patience.failures;
        return std::nullopt;
    }
    // Where no remedy ever fits twice, the waits get longer rather than the searches more frequent.
    ++site.searches_won;
    patience = {.next = site.searches_won > 8 * most_remedies ? machine_.now() + 16 * site.searches_won : 0};
    return remember(site.remedies, most_remedies, std::move(*remedy), wait);
}

} // namespace everycycle::sim
