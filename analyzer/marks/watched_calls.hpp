#pragma once

#include "marks/value_table.hpp"
#include "profile/open_passes.hpp"

#include <unordered_map>

namespace everycycle::analyzer {

using WatchId = std::uint32_t;

/// Where the top frame will return to. A handler, or the first function of a task, has no such place.
std::optional<Address> return_site(const OpenPasses& passes);

/// Follows the passes of a few functions, from a mark on the entry to the end of the frame.
class WatchedCalls {
public:
    /// Sorts the function's passes by the `Value` events that carry `id`. `heading` has no rows.
    void tabulate(WatchId id, Address entry, CostByValue heading);
    void remove(WatchId id);
    [[nodiscard]] std::vector<Address> entries() const;

    [[nodiscard]] bool empty() const { return watches_.empty(); }
    void pass_mark(Address address, OpenPasses& running);
    void note_value(WatchId id, double value, const OpenPasses& running);
    void end_frame(const OpenPasses& passes, Cycles cycle, bool counts);
    void abandon(const OpenPasses& passes);

    void clear_figures();
    [[nodiscard]] std::vector<CostByValue> tables() const;

private:
    struct Watch {
        Address entry = 0;
        CostByValue heading;
        ValueTable table;
    };
    struct OpenCall {
        WatchId watch = 0;
        std::size_t frame = 0;
        std::optional<double> value;
    };
    /// It waits for the value that is read where it has returned to.
    struct ReturnedCall {
        WatchId watch = 0;
        Address site = 0;
        Cycles inclusive = 0;
    };
    /// Of one context.
    struct Calls {
        std::vector<OpenCall> open;
        std::vector<ReturnedCall> returned;
    };

    void finish(const OpenCall& call, Calls& calls, const OpenPasses& passes, Cycles cycle, bool counts);

    /// In the order in which they were added.
    std::map<WatchId, Watch> watches_;
    std::unordered_multimap<Address, WatchId> by_entry_;
    std::unordered_map<const OpenPasses*, Calls> calls_;
};

} // namespace everycycle::analyzer
