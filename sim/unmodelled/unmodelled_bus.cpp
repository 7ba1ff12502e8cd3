#include "unmodelled/unmodelled_bus.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace everycycle::sim {

namespace {
/// 4 MiB, which holds a frame buffer.
constexpr std::size_t most_unmodelled_words = std::size_t{1} << 20;
} // namespace

UnmodelledBus::UnmodelledBus(Machine& machine) : machine_(machine) {
    for (const AddressRange range : machine.spec().unmodelled.ranges) {
        attach(range);
    }
}

void UnmodelledBus::attach(AddressRange range) {
    machine_.bus().attach(range, windows_.emplace_back(*this, range.first));
}

void UnmodelledBus::reset() {
    const auto& values = machine_.spec().unmodelled.reset_values;
    words_ = {values.begin(), values.end()};
}

bool UnmodelledBus::answers(Address address) const {
    const Device* device = machine_.bus().device_at(address);
    return std::ranges::any_of(windows_, [device](const Window& window) { return &window == device; });
}

std::uint32_t UnmodelledBus::peek(Address address, Width width) const {
    const auto word = words_.find(address & ~3U);
    return word == words_.end() ? 0 : word->second >> address % 4 * 8 & mask_of(width);
}

void UnmodelledBus::write(Address address, Width width, std::uint32_t value) {
    if (words_.size() >= most_unmodelled_words && !words_.contains(address & ~3U)) {
        machine_.stop({.reason = StopReason::Fault,
                       .address = machine_.core().pc(),
                       .message = fmt::format("the firmware wrote to more than the limit of 4 MiB of addresses where "
                                              "the target has no memory, last to {:#010x}",
                                              address)});
        return;
    }
    ++writes_;
    const unsigned shift = address % 4 * 8;
    std::uint32_t& word = words_[address & ~3U];
    word = (word & ~(mask_of(width) << shift)) | (value & mask_of(width)) << shift;
}

} // namespace everycycle::sim
