#pragma once

#include "unmodelled/poll_solver.hpp"

#include <unordered_map>
#include <unordered_set>

namespace everycycle::sim {

/// Sees firmware's reads of unmodelled registers, and decides when one is worth asking the solver about. It goes by
/// simulated time alone, so its decisions are the same on every host and engine.
class PollWatch {
public:
    explicit PollWatch(Machine& machine) : machine_(machine) {}

    /// Called before each read. `writes` counts the writes to unmodelled hardware so far. Returns the value that the
    /// register is to take first, if any.
    std::optional<std::uint32_t> before_read(const Wait& wait, std::uint64_t writes, const Rehearse& rehearse);

    /// The same for a core that nothing will wake, and whose loop would next read the register.
    std::optional<std::uint32_t> in_endless_sleep(const Wait& wait, const Rehearse& rehearse);

    /// Forgets which checks have been made, since the registers start afresh.
    void reset() {
        sites_.clear();
        checked_.clear();
        doubted_.clear();
    }
    /// Has each register looked into again when it is next read, however often that has been in vain.
    void look_again() { ++look_; }
    /// How many values have been supplied.
    [[nodiscard]] std::uint64_t supplied() const { return supplied_; }

private:
    /// Spaces out searches that find nothing, so that their share of the run's time shrinks.
    struct Patience {
        std::uint64_t failures = 0;
        Cycles next = 0;
    };
    struct Site {
        std::uint32_t value = 0;
        Cycles read_at = 0;
        std::uint64_t writes = 0;
        std::uint64_t reads = 0;
        /// The latest reads that gave `value` in quick succession, with no write between.
        std::uint64_t streak = 0;
        /// The reads that have given `value` since it last changed or was supplied, and when the first was.
        std::uint64_t unchanged_reads = 0;
        Cycles unchanged_since = 0;
        Patience tight;
        Patience loose;
        std::uint64_t look = 0;
        std::uint64_t searches_won = 0;
        bool saw_dead_end = false;
        std::vector<Remedy> remedies;
    };

    std::optional<std::uint32_t> supply(const Wait& wait, std::optional<std::uint32_t> value);
    std::optional<std::uint32_t> search(Site& site, const Wait& wait, const Rehearse& rehearse);
    void list_if_in_vain(Site& site, const Wait& wait, const Rehearse& rehearse);

    Machine& machine_;
    std::unordered_map<std::uint64_t, Site> sites_;
    std::unordered_set<Address> checked_;
    std::unordered_set<Address> doubted_;
    std::vector<Remedy> waking_remedies_;
    std::uint64_t look_ = 0;
    std::uint64_t supplied_ = 0;
};

} // namespace everycycle::sim
