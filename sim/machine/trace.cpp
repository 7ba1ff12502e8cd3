#include "machine/trace.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace everycycle::sim {

namespace {

#ifdef __x86_64__
/// Past the caches: the other core reads memory faster than it takes lines from this one. One ordinary store among
/// these would fetch its line.
void stream_events(std::span<const TraceEvent> events, TraceEvent* to) {
    using Word = long long;
    const auto* from = reinterpret_cast<const std::uint8_t*>(events.data());
    auto* place = reinterpret_cast<std::uint8_t*>(to);
    const std::uint8_t* const end = place + events.size_bytes();
    const auto stream_word = [&] {
        Word word = 0;
        std::memcpy(&word, std::exchange(from, from + sizeof word), sizeof word);
        _mm_stream_si64(reinterpret_cast<Word*>(std::exchange(place, place + sizeof word)), word);
    };
    if (place != end && reinterpret_cast<std::uintptr_t>(place) % sizeof(__m128i) != 0) {
        stream_word();
    }
    for (; place + sizeof(__m128i) <= end; place += sizeof(__m128i), from += sizeof(__m128i)) {
        _mm_stream_si128(reinterpret_cast<__m128i*>(place), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from)));
    }
    if (place != end) {
        stream_word();
    }
}
void end_streaming() { _mm_sfence(); }
#else
void stream_events(std::span<const TraceEvent> events, TraceEvent* to) { std::ranges::copy(events, to); }
void end_streaming() {}
#endif

} // namespace

void Trace::clear_stage() {
    stream_events(std::span{stage_}.first(staged_), &batch_[batched_]);
    batched_ += std::exchange(staged_, 0);
    if (batched_ + stage_size > batch_size) {
        flush();
    }
}

void Trace::flush() {
    const std::size_t count = size();
    std::copy_n(stage_.begin(), std::exchange(staged_, 0), &batch_[std::exchange(batched_, 0)]);
    end_streaming();
    ++batches_;
    if (sink_ != nullptr && count > 0) {
        sink_->consume(batch_, count);
    }
}

Partition::Partition(std::vector<Address> edges) : edges_(std::move(edges)) { std::ranges::sort(edges_); }

AddressRange Partition::cell_at(Address address) const {
    const auto above = std::ranges::upper_bound(edges_, address);
    return {above == edges_.begin() ? 0 : *std::prev(above),
            above == edges_.end() ? std::numeric_limits<Address>::max() : *above - 1};
}

} // namespace everycycle::sim
