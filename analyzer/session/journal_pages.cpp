#include "session/journal_pages.hpp"

#include "machine/error.hpp"

#include <zlib.h>

#include <algorithm>
#include <new>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr std::size_t journal_page_size = std::size_t{256} << 10;
/// No deflated stream stands for more.
constexpr std::size_t greatest_deflation = 1032;

/// LEB128.
void append_number(std::vector<std::uint8_t>& bytes, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) {
        bytes.push_back(static_cast<std::uint8_t>(number | 0x80));
    }
    bytes.push_back(static_cast<std::uint8_t>(number));
}

JournalPage deflated(const std::vector<std::uint8_t>& bytes) {
    uLongf size = compressBound(bytes.size());
    std::vector<std::uint8_t> packed(size);
    if (compress2(packed.data(), &size, bytes.data(), bytes.size(), Z_BEST_SPEED) != Z_OK) {
        throw std::bad_alloc{};
    }
    return {static_cast<std::uint32_t>(bytes.size()), {packed.data(), packed.data() + size}};
}

void require_intact_journal(bool is_intact) {
    if (!is_intact) {
        throw InputError("the run's journal is damaged");
    }
}

} // namespace

void JournalWriter::append(const JournalEntry& entry) {
    std::vector<std::uint8_t>& bytes = open_page_;
    append_number(bytes, entry.cycle - last_cycle_);
    append_number(bytes, static_cast<std::uint8_t>(entry.kind));
    append_number(bytes, entry.value);
    append_number(bytes, entry.bytes.size());
    bytes.insert(bytes.end(), entry.bytes.begin(), entry.bytes.end());
    last_cycle_ = entry.cycle;
    if (bytes.size() >= journal_page_size) {
        if (deflating_.valid()) {
            deflated_.push_back(deflating_.get());
        }
        deflating_ = std::async(std::launch::async, deflated, std::exchange(bytes, {}));
    }
}

std::vector<JournalPage> JournalWriter::pages() const {
    std::vector<JournalPage> all = deflated_;
    if (deflating_.valid()) {
        all.push_back(deflating_.get());
    }
    if (!open_page_.empty()) {
        all.push_back({.bytes = open_page_});
    }
    return all;
}

std::optional<JournalEntry> JournalReader::next() {
    while (position_ == page_.size()) {
        if (pages_.empty()) {
            return std::nullopt;
        }
        turn_page();
    }
    const std::uint64_t wait = number();
    const std::uint64_t kind = number();
    const std::uint64_t value = number();
    const std::uint64_t size = number();
    require_intact_journal(wait < never - last_cycle_ && kind <= static_cast<unsigned>(JournalEntry::Kind::EndRead) &&
                           value <= 0xFFFF'FFFF && size <= page_.size() - position_);
    const std::span bytes = std::span{page_}.subspan(position_, size);
    position_ += size;
    last_cycle_ += wait;
    return JournalEntry{last_cycle_,
                        static_cast<JournalEntry::Kind>(kind),
                        static_cast<std::uint32_t>(value),
                        {bytes.begin(), bytes.end()}};
}

void JournalReader::turn_page() {
    const JournalPage& page = pages_.front();
    pages_ = pages_.subspan(1);
    position_ = 0;
    if (page.inflated_size == 0) {
        page_ = page.bytes;
        return;
    }
    require_intact_journal(page.inflated_size / greatest_deflation <= page.bytes.size());
    uLongf size = page.inflated_size;
    page_.resize(size);
    require_intact_journal(uncompress(page_.data(), &size, page.bytes.data(), page.bytes.size()) == Z_OK &&
                           size == page_.size());
}

std::uint64_t JournalReader::number() {
    std::uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        require_intact_journal(position_ < page_.size() && shift < 64);
        const std::uint8_t byte = page_[position_++];
        number |= std::uint64_t{byte & 0x7FU} << shift;
        if (byte < 0x80) {
            return number;
        }
    }
}

std::uint64_t digest_of_input(std::span<const JournalPage> journal) {
    using Kind = JournalEntry::Kind;
    std::uint64_t digest = 0;
    const auto add = [&](std::uint64_t value) { digest = (digest ^ (value + 1)) * 0x100'0000'01B3; };
    JournalReader reader{journal};
    while (const std::optional<JournalEntry> entry = reader.next()) {
        if (entry->kind == Kind::Virtual || entry->kind == Kind::Interrupt) {
            add(entry->value);
        }
        if (entry->is_input()) {
            std::ranges::for_each(entry->bytes, add);
        }
    }
    return digest;
}

} // namespace everycycle::analyzer
