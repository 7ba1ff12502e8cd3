#include "session/journal.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer {
namespace {

/// Checks thin out as a run grows, so that there are never many.
Cycles check_after(Cycles cycle) { return cycle + cycle / 4 + 1000; }

} // namespace

Journal::Journal(Board& board, std::vector<JournalEntry> earlier)
    : board_(board), machine_(board.machine()), entries_(std::move(earlier)), next_check_(check_after(0)) {
    board_.terminals().console.wanted.connect([this] { answer(); });
}

void Journal::act(JournalEntry entry) {
    entry.cycle = machine_.now();
    // It is noted first, since the firmware may ask for input because of it.
    entries_.resize(played_++);
    entries_.push_back(entry);
    try {
        perform(entry);
    } catch (const InputError&) {
        entries_.resize(--played_);
        throw;
    }
}

Cycles Journal::due() const {
    if (!is_replaying()) {
        return next_check_;
    }
    // Resting just before the firmware asks keeps the engine from skipping that pass of its waiting loop.
    const JournalEntry& next = entries_[played_];
    return next.kind != JournalEntry::Kind::Answered ? next.cycle
           : next.cycle > machine_.now() + 1         ? next.cycle - 1
                                                     : machine_.now() + 1;
}

bool Journal::keep_up() {
    unanswered_at_ = never;
    bool had_input = false;
    while (is_replaying() && entries_[played_].cycle <= machine_.now()) {
        const JournalEntry& entry = entries_[played_];
        if (entry.kind == JournalEntry::Kind::Answered && entry.cycle == machine_.now()) {
            break;
        }
        if (entry.cycle != machine_.now() || (entry.kind == JournalEntry::Kind::Check && entry.value != digest())) {
            throw InputError(fmt::format("the replay differs from the run by cycle {}: the run was made with another "
                                         "version of everycycle, or of a file that describes its target",
                                         entry.cycle));
        }
        ++played_;
        perform(entry);
        had_input = had_input || entry.kind != JournalEntry::Kind::Check;
    }
    if (!is_replaying() && machine_.now() >= next_check_) {
        act({.kind = JournalEntry::Kind::Check, .value = digest()});
    }
    return had_input;
}

std::uint32_t Journal::digest() const {
    std::uint32_t digest = 0;
    for (const sim::RegisterValue& each : machine_.core().registers()) {
        digest = (digest ^ each.value) * 0x0100'0193;
    }
    return digest;
}

void Journal::perform(const JournalEntry& entry) {
    const std::string text(entry.bytes.begin(), entry.bytes.end());
    switch (entry.kind) {
    case JournalEntry::Kind::Typed:
    case JournalEntry::Kind::Answered: board_.terminals().console.send(text); break;
    case JournalEntry::Kind::Register:
        if (!machine_.core().set_register(text, entry.value)) {
            throw InputError(fmt::format("this core has no register '{}'", printable(text)));
        }
        break;
    case JournalEntry::Kind::Memory:
        if (!machine_.core().poke(entry.value, entry.bytes)) {
            throw InputError(fmt::format("there is no memory to write at {:#x}", entry.value));
        }
        break;
    case JournalEntry::Kind::Reset: machine_.reset(); break;
    case JournalEntry::Kind::Check: next_check_ = check_after(entry.cycle); break;
    }
}

void Journal::answer() {
    if (is_replaying()) {
        if (entries_[played_].kind == JournalEntry::Kind::Answered && entries_[played_].cycle == machine_.now()) {
            perform(entries_[played_++]);
        }
    } else if (input_source && unanswered_at_ != machine_.now()) {
        if (const std::string text = input_source(); text.empty()) {
            unanswered_at_ = machine_.now();
        } else {
            act({.kind = JournalEntry::Kind::Answered, .bytes = {text.begin(), text.end()}});
        }
    }
}

} // namespace everycycle::analyzer
