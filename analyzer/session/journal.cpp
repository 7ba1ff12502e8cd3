#include "session/journal.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"
#include "session/mapped_memory.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

namespace everycycle::analyzer {
namespace {

using EntryKind = JournalEntry::Kind;

constexpr Cycles far_future = Cycles{1} << 62;

/// Checks thin out as a run grows, so that there are never many.
Cycles check_after(Cycles cycle) { return cycle + cycle / 4 + 1000; }

std::vector<std::uint8_t> bytes_of_words(std::span<const std::uint32_t> words) {
    const auto* first = reinterpret_cast<const std::uint8_t*>(words.data());
    return {first, first + words.size_bytes()};
}

std::uint32_t word_of(const JournalEntry& entry, std::size_t index) {
    std::uint32_t word = 0;
    if ((index + 1) * sizeof word <= entry.bytes.size()) {
        std::memcpy(&word, &entry.bytes[index * sizeof word], sizeof word);
    }
    return word;
}

bool is_mid_instruction(const JournalEntry& entry) {
    return entry.kind == EntryKind::Answered || entry.kind == EntryKind::BeginRead;
}

} // namespace

Journal::Journal(Board& board, VirtualRegisters& registers, std::vector<JournalPage> earlier, Cycles end)
    : board_(board), machine_(board.machine()), registers_(registers), earlier_(std::move(earlier)), replay_end_(end),
      next_check_(check_after(0)), expected_input_(machine_.scheduler(), [](Cycles) {}) {
    board_.terminals().console.wanted.connect([this] { answer(); });
}

void Journal::act(JournalEntry entry) {
    if (const std::optional<Address> address = std::exchange(unnoted_read_, std::nullopt)) {
        within_read_ = true;
        note({.kind = EntryKind::BeginRead, .value = *address});
    }
    std::optional<JournalEntry> next = std::exchange(next_, std::nullopt);
    const Cycles replay_end = std::exchange(replay_end_, 0);
    try {
        note(std::move(entry));
    } catch (const InputError&) {
        next_ = std::move(next);
        replay_end_ = replay_end;
        throw;
    }
}

void Journal::note(JournalEntry entry) {
    entry.cycle = machine_.now();
    // Its place is kept first, since the firmware may ask for input because of it.
    const std::size_t place = under_way_.size();
    under_way_.emplace_back();
    try {
        perform(entry);
    } catch (const InputError&) {
        under_way_.resize(place);
        throw;
    }
    under_way_[place] = std::move(entry);
    if (place == 0) {
        for (const JournalEntry& each : under_way_) {
            past_.append(each);
        }
        under_way_.clear();
    }
}

void Journal::play_next() { note(*std::exchange(next_, reader_.next())); }

bool Journal::is_next(JournalEntry::Kind kind) const {
    return next_ && next_->kind == kind && next_->cycle == machine_.now();
}

void Journal::map(AddressRange range) {
    if (std::ranges::count(mapped_, range) == 0) {
        act({.kind = EntryKind::Map, .value = range.first, .bytes = bytes_of_words({&range.last, 1})});
    }
}

void Journal::set_outlook(bool expects_input, const std::vector<sim::Watchpoint>& watchpoints) {
    if (!is_replaying() && (expects_input != outlook_.expects_input || watchpoints != outlook_.watchpoints)) {
        std::vector<std::uint32_t> words;
        for (const sim::Watchpoint& each : watchpoints) {
            words.insert(words.end(), {each.range.first, each.range.last, static_cast<std::uint32_t>(each.direction)});
        }
        note({.kind = EntryKind::Outlook, .value = expects_input ? 1U : 0U, .bytes = bytes_of_words(words)});
    }
    if (const Cycles due = expects_input || outlook_.expects_input ? far_future : never; due != expected_input_.due()) {
        expected_input_.schedule_at(due);
    }
    if (outlook_.watchpoints.empty() && watchpoints.empty() && machine_.watchpoints().empty()) {
        return;
    }
    std::vector<sim::Watchpoint> all = outlook_.watchpoints;
    if (is_replaying()) {
        all.insert(all.end(), watchpoints.begin(), watchpoints.end());
    }
    machine_.set_watchpoints(std::move(all));
}

void Journal::take_outlook(const JournalEntry& entry) {
    outlook_ = {entry.value != 0};
    for (std::size_t word = 0; (word + 3) * sizeof(std::uint32_t) <= entry.bytes.size(); word += 3) {
        outlook_.watchpoints.push_back({{word_of(entry, word), word_of(entry, word + 1)},
                                        word_of(entry, word + 2) == 0 ? sim::Direction::Read : sim::Direction::Write});
    }
}

void Journal::begin_read(Address address) {
    if (is_next(EntryKind::BeginRead) && next_->value == address) {
        for (bool ended = false; next_ && !ended;) {
            ended = next_->kind == EntryKind::EndRead;
            play_next();
        }
    }
    unnoted_read_ = address;
}

void Journal::end_read() {
    unnoted_read_.reset();
    if (std::exchange(within_read_, false)) {
        note({.kind = EntryKind::EndRead});
    }
}

Cycles Journal::due() const {
    if (!next_) {
        return is_replaying() ? replay_end_ : next_check_;
    }
    // Resting just before the firmware asks keeps the engine from skipping that pass of its waiting loop.
    return !is_mid_instruction(*next_)         ? next_->cycle
           : next_->cycle > machine_.now() + 1 ? next_->cycle - 1
                                               : machine_.now() + 1;
}

bool Journal::keep_up() {
    unanswered_at_ = never;
    bool had_input = false;
    while (next_ && next_->cycle <= machine_.now()) {
        if (is_mid_instruction(*next_) && next_->cycle == machine_.now()) {
            break;
        }
        if (next_->cycle != machine_.now() || (next_->kind == EntryKind::Check && next_->value != digest())) {
            throw InputError(fmt::format("the replay differs from the run by cycle {}: the run was made with another "
                                         "version of everycycle, or of a file that describes its target",
                                         next_->cycle));
        }
        had_input = had_input || next_->kind != EntryKind::Check;
        play_next();
    }
    if (!is_replaying() && machine_.now() >= next_check_) {
        note({.kind = EntryKind::Check, .value = digest()});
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
    const std::string_view text{reinterpret_cast<const char*>(entry.bytes.data()), entry.bytes.size()};
    switch (entry.kind) {
    case EntryKind::Typed:
    case EntryKind::Answered: board_.terminals().console.send(text); break;
    case EntryKind::Register:
        if (!machine_.core().set_register(text, entry.value)) {
            throw InputError(fmt::format("this core has no register '{}'", printable(text)));
        }
        break;
    case EntryKind::Memory:
        if (!machine_.core().poke(entry.value, entry.bytes)) {
            throw InputError(fmt::format("there is no memory to write at {:#x}", entry.value));
        }
        break;
    case EntryKind::Reset:
        machine_.reset();
        reset_at_ = entry.cycle;
        on_reset();
        break;
    case EntryKind::Virtual: registers_.write(registers_.at(text), entry.value); break;
    case EntryKind::Interrupt:
        if (!machine_.core().is_pending(entry.value)) {
            throw InputError(fmt::format("this core has no exception {}", entry.value));
        }
        machine_.core().set_pending(entry.value);
        break;
    case EntryKind::Map: perform_map(entry); break;
    case EntryKind::Check: next_check_ = check_after(entry.cycle); break;
    case EntryKind::Outlook: take_outlook(entry); break;
    case EntryKind::BeginRead:
    case EntryKind::EndRead: break;
    }
}

void Journal::perform_map(const JournalEntry& entry) {
    constexpr std::size_t most_maps = 256;
    if (mapped_.size() == most_maps) {
        throw InputError(fmt::format("no more than {} ranges can be mapped", most_maps));
    }
    const AddressRange range{entry.value, word_of(entry, 0)};
    map_memory(machine_, range);
    mapped_.push_back(range);
}

void Journal::answer() {
    if (is_next(EntryKind::Answered)) {
        play_next();
    } else if (!is_replaying() && input_source && unanswered_at_ != machine_.now()) {
        if (const std::string text = input_source(); text.empty()) {
            unanswered_at_ = machine_.now();
        } else {
            act({.kind = EntryKind::Answered, .bytes = {text.begin(), text.end()}});
        }
    }
}

} // namespace everycycle::analyzer
