#include "machine/trace.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

void Trace::flush() {
    const std::size_t count = size();
    offset_ -= offset_ % batch_stride;
    ++batches_;
    if (sink_ != nullptr && count > 0 && sink_->consume({room(), count})) {
        offset_ = (offset_ + batch_stride) % ((most_held + 1) * batch_stride);
    }
}

Partition::Partition(std::vector<Address> edges) : edges_(std::move(edges)) { std::ranges::sort(edges_); }

AddressRange Partition::cell_at(Address address) const {
    const auto above = std::ranges::upper_bound(edges_, address);
    return {above == edges_.begin() ? 0 : *std::prev(above),
            above == edges_.end() ? std::numeric_limits<Address>::max() : *above - 1};
}

} // namespace everycycle::sim
