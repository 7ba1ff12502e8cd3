#include "unmodelled/poll_solver.hpp"

#include "unmodelled/loop.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace everycycle::sim {

namespace {

using Kind = Rehearsal::Kind;
using End = Rehearsal::End;

/// How far a rehearsal looks ahead.
constexpr std::size_t horizon = 5000;
/// How soon after a read firmware is taken to act on it: within a pass of its loop, but within these bounds.
constexpr std::size_t least_reaction = 150;
constexpr std::size_t most_reaction = 600;
/// Bounds the search through loops that test one thing after another.
constexpr std::size_t most_starts = 6;

struct Candidate {
    std::uint32_t value = 0;
    /// It comes from moving a counter, and not from changing bits.
    bool counted = false;
};

bool same_path(const Rehearsal& one, const Rehearsal& other) {
    return std::ranges::equal(one.steps, other.steps, {}, &Rehearsal::Step::instruction, &Rehearsal::Step::instruction);
}

/// Changes each bit of `start` in turn, and watches what that does to the path and to the operands of each test.
/// The bits that bring a test nearer to equality are then changed together. A counter that has counted up comes first,
/// then the nearest values.
std::vector<Candidate> candidates_near(std::uint32_t start, Width width, std::size_t reaction,
                                       const Rehearse& rehearse) {
    struct Influence {
        std::uint32_t bits = 0;
        std::uint32_t helpful = 0;
    };
    const auto distance = [](const Rehearsal::Step& step) { return std::popcount(step.left ^ step.right); };
    const Rehearsal base = rehearse({start, reaction});
    std::map<std::size_t, Influence> influences;
    std::vector<Candidate> candidates;
    for (std::uint32_t bit = 1; (bit & mask_of(width)) != 0; bit <<= 1U) {
        const Rehearsal changed = rehearse({start ^ bit, reaction});
        if (!same_path(base, changed)) {
            candidates.push_back({start ^ bit});
        }
        for (std::size_t index = 0; index < std::min(base.steps.size(), changed.steps.size()) &&
                                    base.steps[index].instruction == changed.steps[index].instruction;
             ++index) {
            const Rehearsal::Step& before = base.steps[index];
            const Rehearsal::Step& after = changed.steps[index];
            if (before.left != after.left || before.right != after.right) {
                influences[index].bits |= bit;
                influences[index].helpful |= distance(after) < distance(before) ? bit : 0;
            }
        }
    }
    for (const auto& [index, influence] : influences) {
        candidates.push_back({start ^ influence.helpful});
        if (const Rehearsal::Step& step = base.steps[index];
            step.kind == Kind::Comparison && step.right != 0 && std::popcount(influence.bits) >= 8) {
            const std::uint32_t tick = 1U << std::countr_zero(influence.bits);
            for (const std::uint32_t gap : {step.left - step.right, step.right - step.left}) {
                for (const std::uint32_t ticks : {gap - 1, gap, gap + 1}) {
                    candidates.push_back({(start + ticks * tick) & mask_of(width), true});
                }
            }
        }
    }
    std::ranges::stable_sort(candidates, {}, [start](Candidate one) {
        return std::pair{!one.counted,
                         one.counted ? one.value - start : std::min(one.value - start, start - one.value)};
    });
    return candidates;
}

/// Of several ways out of a loop, all but one are usually for errors. The greater rank is the likelier success.
struct Rank {
    bool goes_on = false;
    /// The loop's own condition, rather than a test for errors that reads the register anew.
    bool decided_by_this_read = false;
    bool uses_hardware_again = false;
    std::size_t instructions_reached = 0;

    auto operator<=>(const Rank&) const = default;
};

Rank rank_of(const Rehearsal& trial, std::size_t first_turn) {
    std::set<Address> reached;
    for (const Rehearsal::Step& step : trial.steps) {
        reached.insert(step.instruction);
    }
    const auto polls =
        std::ranges::count(std::span{trial.steps}.first(first_turn + 1), Kind::Poll, &Rehearsal::Step::kind);
    return {!trial.is_stuck(), polls <= 1, trial.end == End::Back, reached.size()};
}

/// The instructions up to the one after the last turn.
std::vector<Address> way_of(const Rehearsal& trial, std::span<const std::size_t> turns) {
    std::vector<Address> way;
    for (const Rehearsal::Step& step : std::span{trial.steps}.first(turns.empty() ? 0 : turns.back() + 2)) {
        way.push_back(step.instruction);
    }
    return way;
}

Remedy remedy_of(const Wait& wait, Candidate candidate, const Rehearsal& trial, std::vector<Address> way_out) {
    Remedy remedy{.way_out = std::move(way_out), .dead_end = trial.is_stuck()};
    if (candidate.counted) {
        remedy.delta = candidate.value - wait.value;
    } else {
        remedy.mask = candidate.value ^ wait.value;
        remedy.bits = candidate.value & remedy.mask;
    }
    return remedy;
}

} // namespace

bool Remedy::fits(const Wait& wait, const Rehearse& rehearse) const {
    const auto leads_out = [&](std::uint32_t value) {
        return std::ranges::equal(rehearse({value, way_out.size()}).steps, way_out, {}, &Rehearsal::Step::instruction);
    };
    return applied_to(wait) != wait.value && leads_out(applied_to(wait)) && !leads_out(wait.value);
}

std::optional<Remedy> find_remedy(const Wait& wait, bool spinning, const Rehearse& rehearse) {
    const Rehearsal pass = rehearse({wait.value, horizon});
    const Loop loop(pass);
    const bool idle = loop.does_nothing_else() && !spinning;
    if (pass.end != End::Back || (idle && !pass.has({Kind::Sleep}))) {
        return std::nullopt;
    }
    const Rehearsal next_pass = rehearse({wait.value, horizon, true});
    if (!loop.may_be_waiting(next_pass)) {
        return std::nullopt;
    }
    // Main loops sleep and work too, so it takes more to call such a loop a wait.
    const auto ends_wait = [&loop, doubtful = idle || loop.may_be_working(next_pass)](const Rehearsal& trial) {
        return (!doubtful && loop.is_ended_by(trial)) || loop.is_ended_only_by(trial);
    };
    const std::size_t reaction = std::clamp(pass.steps.size() + 1, least_reaction, most_reaction);

    std::optional<Remedy> best;
    Rank best_rank;
    std::vector<std::uint32_t> starts{wait.value};
    // Values that take the same way are as good as the nearest of them. The empty way is the loop's own.
    std::set<std::vector<Address>> ways{std::vector<Address>{}};
    for (std::size_t start = 0; start < std::min(starts.size(), most_starts) && !best_rank.goes_on; ++start) {
        const Rehearsal start_pass = rehearse({starts[start], horizon});
        const Loop start_loop(start_pass);
        for (const Candidate candidate : candidates_near(starts[start], wait.width, reaction, rehearse)) {
            const Rehearsal opening = rehearse({candidate.value, reaction});
            const std::vector<std::size_t> turns = start_loop.turns(opening);
            const auto [way, is_new] = ways.insert(way_of(opening, turns));
            if (!is_new) {
                continue;
            }
            const Rehearsal trial = rehearse({candidate.value, horizon});
            if (!ends_wait(trial)) {
                if (trial.end == End::Back) {
                    starts.push_back(candidate.value);
                }
                continue;
            }
            // A loop that looks at one bit after another is a search: a value for this pass is none for the next.
            const Rank rank = rank_of(trial, turns.front());
            if ((!best || rank > best_rank) && ends_wait(rehearse({candidate.value, horizon, true}))) {
                best = remedy_of(wait, candidate, trial, *way);
                best_rank = rank;
            }
        }
    }
    return best;
}

bool steers_a_loop(const Wait& read, const Rehearse& rehearse) {
    if (rehearse({read.value, horizon}).end != End::Back) {
        return false;
    }
    const Rehearsal opening = rehearse({read.value, least_reaction});
    for (unsigned bit = 0; bit < 8 * static_cast<unsigned>(read.width); ++bit) {
        const Rehearsal trial = rehearse({read.value ^ 1U << bit, least_reaction});
        // A conditional instruction changes what is done, though not the path.
        if (!same_path(opening, trial) ||
            !std::ranges::equal(opening.steps, trial.steps, {}, &Rehearsal::Step::kind, &Rehearsal::Step::kind)) {
            return true;
        }
    }
    return false;
}

std::optional<std::uint32_t> find_passing_value(const Wait& check, const Rehearse& rehearse) {
    const Rehearsal failing = rehearse({check.value, least_reaction});
    if (failing.end != End::Failure) {
        return std::nullopt;
    }
    for (const Candidate candidate : candidates_near(check.value, check.width, least_reaction, rehearse)) {
        const Rehearsal trial = rehearse({candidate.value, horizon});
        // A further check may lead to the same handler; it gets its own turn.
        if (trial.end != End::Failure ? trial.steps.back().instruction != failing.steps.back().instruction
                                      : Loop(failing).is_new(trial, {Kind::DeviceRead, Kind::Poll})) {
            return candidate.value;
        }
    }
    return std::nullopt;
}

} // namespace everycycle::sim
