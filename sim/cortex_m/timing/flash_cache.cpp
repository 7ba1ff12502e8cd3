#include "cortex_m/timing/flash_cache.hpp"

#include <algorithm>
#include <bit>

namespace everycycle::sim::cortex_m {

namespace {

constexpr std::size_t shortest_line_bytes = 4;

/// A stamp of 0 would say that the line is not cached.
Cycles stamp_for(Cycles now) { return std::max<Cycles>(now, 1); }

} // namespace

FlashCache::FlashCache(Arena& arena, std::span<const Memory> memories) {
    for (const Memory& memory : memories) {
        banks_.resize(std::max<std::size_t>(banks_.size(), memory.bank + 1U));
        Bank& bank = banks_[memory.bank];
        if (memory.kind == MemoryKind::Flash && bank.data_stamps.empty()) {
            // One more, for the prefetcher to look past the last line.
            const std::size_t lines = (memory.range.size() + shortest_line_bytes - 1) / shortest_line_bytes + 1;
            bank = {arena.make_zeroed<Cycles>(lines), arena.make_zeroed<Cycles>(lines)};
        }
    }
}

void FlashCache::configure(const FlashSpec& flash) {
    flash_ = flash;
    instructions_.reset(flash.instruction_cache_lines);
    data_.reset(flash.data_cache_lines);
    array_ = {};
}

Cycles FlashCache::fetch(const Memory& memory, Address address, Cycles now) {
    const std::span<Cycles> stamps = instruction_stamps(memory).subspan(line_of(memory, address));
    if (stamps[0] != 0) {
        stamps[0] = stamp_for(now);
        return 0;
    }
    begin_miss(now);
    const Cycles wait = array_.fetch(flash_, prefetched_ == stamps.data());
    instructions_.admit(stamps[0], now);
    if (stamps[1] == 0) {
        array_.prefetch(flash_);
        prefetched_ = &stamps[1];
    }
    return wait;
}

Cycles FlashCache::read(const Memory& memory, Address address, Cycles now) {
    Cycles& stamp = data_stamps(memory)[line_of(memory, address)];
    if (stamp != 0) {
        stamp = stamp_for(now);
        return 0;
    }
    begin_miss(now);
    const Cycles wait = array_.read(flash_);
    data_.admit(stamp, now);
    return wait;
}

std::size_t FlashCache::line_of(const Memory& memory, Address address) const {
    return (address - memory.range.first) >> std::countr_zero(flash_.line_bytes);
}

void FlashCache::begin_miss(Cycles now) {
    ++misses_;
    array_.elapse(now - std::min(now, array_time_));
    array_time_ = now;
}

void FlashCache::Residents::reset(std::size_t capacity) {
    while (count() > 0) {
        *take_oldest().stamp = 0;
    }
    capacity_ = capacity;
}

void FlashCache::Residents::admit(Cycles& stamp, Cycles now) {
    if (capacity_ == 0) {
        return;
    }
    while (count() == capacity_) {
        const Line line = take_oldest();
        if (*line.stamp == line.recorded) {
            *line.stamp = 0;
        } else {
            reused_.push({line.stamp, *line.stamp});
        }
    }
    stamp = stamp_for(now);
    admitted_.push({&stamp, stamp});
}

FlashCache::Residents::Line FlashCache::Residents::take_oldest() {
    if (reused_.empty() || (!admitted_.empty() && reused_.top() > admitted_.front())) {
        const Line line = admitted_.front();
        admitted_.pop();
        return line;
    }
    const Line line = reused_.top();
    reused_.pop();
    return line;
}

} // namespace everycycle::sim::cortex_m
