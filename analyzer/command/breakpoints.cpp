#include "command/breakpoints.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"
#include "report/units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace everycycle::analyzer::command {

void Breakpoints::set(Breakpoint breakpoint) {
    refresh();
    const auto same = std::ranges::find(list_, breakpoint.address, &Breakpoint::address);
    (same == list_.end() ? list_.emplace_back() : *same) = std::move(breakpoint);
    publish();
}

void Breakpoints::kill(std::span<const std::size_t> indexes) {
    refresh();
    std::set<Address> doomed;
    for (const std::size_t index : indexes) {
        if (index >= list_.size()) {
            throw InputError(fmt::format("there is no breakpoint {}; BL lists them", index));
        }
        doomed.insert(list_[index].address);
    }
    std::erase_if(list_, [&](const Breakpoint& breakpoint) { return doomed.contains(breakpoint.address); });
    publish();
}

void Breakpoints::kill_all() {
    list_.clear();
    publish();
}

std::string Breakpoints::listing() {
    refresh();
    std::string text;
    std::size_t index = 0;
    for (const Breakpoint& breakpoint : list_) {
        text += fmt::format("  {}: (E {}) '{}', CNT={}, enabled\n", index++,
                            format_address(session_.program()->architecture, breakpoint.address),
                            printable(breakpoint.expression), breakpoint.count);
        if (!breakpoint.command.empty()) {
            text += fmt::format("     exec (\"{}\")\n", printable(breakpoint.command));
        }
    }
    return text.empty() ? "No breakpoint is set.\n" : text;
}

std::optional<Breakpoint> Breakpoints::pass(Address address) {
    refresh();
    const auto reached = std::ranges::find(list_, address, &Breakpoint::address);
    if (reached == list_.end()) {
        return std::nullopt;
    }
    if (reached->count > 1) {
        --reached->count;
        return std::nullopt;
    }
    return *reached;
}

void Breakpoints::refresh() {
    const std::span<const Address> addresses = session_.breakpoints();
    if (std::ranges::equal(addresses, known_)) {
        return;
    }
    known_.assign(addresses.begin(), addresses.end());
    std::set<Address> added(addresses.begin(), addresses.end());
    std::erase_if(list_, [&](const Breakpoint& breakpoint) { return added.erase(breakpoint.address) == 0; });
    for (const Address address : added) {
        list_.push_back({address, format_address(session_.program()->architecture, address)});
    }
}

void Breakpoints::publish() {
    known_.resize(list_.size());
    std::ranges::transform(list_, known_.begin(), &Breakpoint::address);
    session_.set_breakpoints(known_);
}

} // namespace everycycle::analyzer::command
