#include "command/breakpoints.hpp"

#include "command/environment.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace everycycle::analyzer::command {
namespace {

using BreakKind = Breakpoint::Kind;

bool holds(const Formula& condition) {
    try {
        return real_of(condition()) != 0;
    } catch (const InputError&) {
        // What is said of a local is false wherever that has no value.
        if (!condition.uses_locals()) {
            throw;
        }
        return false;
    }
}

std::string kind_and_place(const Breakpoint& breakpoint, const TargetView& view) {
    const std::string address = view.text(breakpoint.range.first);
    switch (breakpoint.kind) {
    case BreakKind::Execution: return "E " + address;
    case BreakKind::Condition: return "C";
    default: break;
    }
    const char* access = breakpoint.kind == BreakKind::Read ? "RD" : breakpoint.kind == BreakKind::Write ? "WR" : "RW";
    return fmt::format("A {} {} len={}", access, address, breakpoint.range.size());
}

} // namespace

Breakpoints::Breakpoints(Environment& environment) : environment_(environment) {
    environment.session.on_breakpoint([this](Address address) {
        refresh();
        const auto reached = on_instruction(address);
        return reached != list_.end() && pass(Entry(*reached));
    });
}

Breakpoints::~Breakpoints() {
    std::ranges::for_each(list_, [&](const Entry& each) { disarm(*each); });
    environment_.session.on_breakpoint([](Address) { return true; });
}

void Breakpoints::set(Breakpoint breakpoint) {
    refresh();
    auto same = breakpoint.kind == BreakKind::Execution ? on_instruction(breakpoint.range.first) : list_.end();
    // One on a line keeps its other copies.
    if (same != list_.end() && breakpoint.copies.empty() && !(*same)->copies.empty()) {
        Breakpoint& line = **std::exchange(same, list_.end());
        if (std::erase(line.copies, breakpoint.range.first) == 0) {
            line.range = {line.copies.back(), line.copies.back()};
            line.copies.pop_back();
        }
    }
    arm((same == list_.end() ? list_.emplace_back() : *same) = std::make_shared<Breakpoint>(std::move(breakpoint)));
    publish();
}

void Breakpoints::kill(std::span<const std::size_t> indexes) {
    for (const Entry& doomed : chosen(indexes)) {
        disarm(*doomed);
        std::erase(list_, doomed);
    }
    publish();
}

void Breakpoints::enable(std::span<const std::size_t> indexes, bool enabled) {
    for (const Entry& breakpoint : chosen(indexes)) {
        disarm(*breakpoint);
        breakpoint->enabled = enabled;
        if (enabled) {
            arm(breakpoint);
        }
    }
    publish();
}

std::size_t Breakpoints::count() {
    refresh();
    return list_.size();
}

std::string Breakpoints::listing() {
    refresh();
    std::string text;
    std::size_t index = 0;
    for (const Entry& each : list_) {
        text += fmt::format("  {}: ({}) '{}', CNT={}, {}\n", index++, kind_and_place(*each, environment_.view),
                            printable(each->expression), each->count, each->enabled ? "enabled" : "disabled");
        if (each->commands) {
            text += fmt::format("     exec ({})\n", printable(each->commands->source->quotation));
        }
    }
    return text.empty() ? "No breakpoint is set.\n" : text;
}

std::vector<Breakpoints::Entry> Breakpoints::chosen(std::span<const std::size_t> indexes) {
    refresh();
    std::vector<Entry> entries;
    for (const std::size_t index : indexes) {
        if (index >= list_.size()) {
            throw InputError(fmt::format("there is no breakpoint {}; BL lists them", index));
        }
        entries.push_back(list_[index]);
    }
    return entries;
}

std::vector<Breakpoints::Entry>::iterator Breakpoints::on_instruction(Address address) {
    return std::ranges::find_if(list_, [&](const Entry& each) {
        return each->kind == BreakKind::Execution &&
               (each->range.first == address || std::ranges::count(each->copies, address) != 0);
    });
}

bool Breakpoints::pass(const Entry& breakpoint) {
    return environment_.react([&] {
        if (breakpoint->condition && !holds(*breakpoint->condition)) {
            return;
        }
        if (breakpoint->count > 1) {
            --breakpoint->count;
        } else if (breakpoint->commands) {
            environment_.run(*breakpoint->commands);
        } else {
            environment_.names.break_requested = true;
        }
    });
}

void Breakpoints::arm(const Entry& breakpoint) {
    const auto add = [&](Triggers::Cause cause) {
        breakpoint->triggers.push_back(environment_.session.triggers().add(
            std::move(cause), [this, breakpoint](const Triggers::Occasion&) { return pass(breakpoint); }));
    };
    const BreakKind kind = breakpoint->kind;
    if (kind == BreakKind::Condition) {
        add(Triggers::EachInstruction{});
    }
    if (kind == BreakKind::Read || kind == BreakKind::ReadWrite) {
        add(Triggers::AfterAccess{{breakpoint->range, sim::Direction::Read}});
    }
    if (kind == BreakKind::Write || kind == BreakKind::ReadWrite) {
        add(Triggers::AfterAccess{{breakpoint->range, sim::Direction::Write}});
    }
}

void Breakpoints::disarm(Breakpoint& breakpoint) {
    for (const Triggers::Id trigger : std::exchange(breakpoint.triggers, {})) {
        environment_.session.triggers().cancel(trigger);
    }
}

void Breakpoints::refresh() {
    const std::span<const Address> addresses = environment_.session.breakpoints();
    if (std::ranges::equal(addresses, known_)) {
        return;
    }
    known_.assign(addresses.begin(), addresses.end());
    std::set<Address> added(addresses.begin(), addresses.end());
    std::erase_if(list_, [&](const Entry& each) {
        if (each->kind != BreakKind::Execution) {
            return false;
        }
        const bool is_set = added.erase(each->range.first) != 0;
        if (is_set) {
            std::erase_if(each->copies, [&](Address copy) { return added.erase(copy) == 0; });
        }
        return std::exchange(each->enabled, is_set) && !is_set;
    });
    for (const Address address : added) {
        list_.push_back(std::make_shared<Breakpoint>(
            Breakpoint{.range = {address, address}, .expression = environment_.view.text(address)}));
    }
}

void Breakpoints::publish() {
    std::vector<Address> addresses;
    for (const Entry& each : list_) {
        if (each->kind == BreakKind::Execution && each->enabled) {
            addresses.push_back(each->range.first);
            addresses.insert(addresses.end(), each->copies.begin(), each->copies.end());
        }
    }
    environment_.session.set_breakpoints(addresses);
    known_ = std::move(addresses);
}

} // namespace everycycle::analyzer::command
