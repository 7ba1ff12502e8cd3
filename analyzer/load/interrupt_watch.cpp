#include "load/interrupt_watch.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace everycycle::analyzer {

InterruptWatch::InterruptWatch(sim::Machine& machine) : machine_(machine) {
    std::ranges::copy_if(std::views::iota(0U, sim::Machine::exception_numbers), std::back_inserter(numbers_),
                         [&](unsigned number) { return machine.core().is_pending(number).has_value(); });
}

Raising InterruptWatch::observe(const std::function<void()>& edge) {
    const auto is_pending = [this](unsigned number) { return machine_.core().is_pending(number) == true; };
    quiet_.clear();
    std::ranges::remove_copy_if(numbers_, std::back_inserter(quiet_), is_pending);
    edge();
    const auto raised = std::ranges::find_if(quiet_, is_pending);
    if (raised == quiet_.end()) {
        if (!entries_) {
            return Raising::None;
        }
        const std::uint64_t entries = machine_.entries(numbers_.front());
        // Firmware that never takes the interrupt may poll the pin or its flag, and so see any edge. Or the last
        // edge has been served, and another pin has made the interrupt pending since.
        const bool is_shared = quiet_.empty() && std::exchange(*entries_, entries) != entries;
        return entries == 0 || is_shared ? Raising::Raised : Raising::None;
    }
    numbers_ = {*raised};
    const std::uint64_t entries = machine_.entries(*raised);
    return std::exchange(entries_, entries) == entries ? Raising::RaisedAgain : Raising::Raised;
}

} // namespace everycycle::analyzer
