#include "machine/trace.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

void Trace::flush() {
    const std::size_t count = size();
    offset_ -= offset_ % batch_stride;
    ++batches_;
    if (sink_ == nullptr || count == 0) {
        return;
    }
    const std::size_t held = sink_->consume({room(), count});
    held_.push_back(offset_);
    held_.erase(held_.begin(), held_.end() - static_cast<std::ptrdiff_t>(held));
    // The first that is free, so that no more pages are touched than the sink's delay needs.
    for (offset_ = 0; std::ranges::count(held_, offset_) != 0;) {
        offset_ += batch_stride;
    }
}

Partition::Partition(std::vector<Address> edges) : edges_(std::move(edges)) { std::ranges::sort(edges_); }

AddressRange Partition::cell_at(Address address) const {
    const auto above = std::ranges::upper_bound(edges_, address);
    return {above == edges_.begin() ? 0 : *std::prev(above),
            above == edges_.end() ? std::numeric_limits<Address>::max() : *above - 1};
}

} // namespace everycycle::sim
