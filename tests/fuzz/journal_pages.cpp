// Reads bytes as the last page of a journal, and sees that what they hold comes back when it is written again.
#include "session/journal_pages.hpp"

#include "machine/error.hpp"

#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    using namespace everycycle::analyzer;
    const std::vector<JournalPage> pages{{0, {data, data + size}}};
    std::vector<JournalEntry> entries;
    JournalWriter writer;
    try {
        JournalReader reader{pages};
        while (const std::optional<JournalEntry> entry = reader.next()) {
            writer.append(entries.emplace_back(*entry));
        }
    } catch (const everycycle::InputError&) {
    }
    const std::vector<JournalPage> written = writer.pages();
    JournalReader again{written};
    for (const JournalEntry& entry : entries) {
        if (again.next() != entry) {
            std::abort();
        }
    }
    return 0;
}
