#include "peripherals/net.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim {

void Output::change(bool level) {
    level_ = level;
    const bool before = net_->level();
    net_->high_outputs_ += level ? 1U : -1U;
    if (net_->level() == before) {
        return;
    }
    // Backwards, because an input may stop listening when it is told.
    for (std::size_t index = net_->inputs_.size(); index-- > 0;) {
        if (index < net_->inputs_.size()) {
            net_->inputs_[index]->on_change_(level);
        }
    }
}

void Input::listen(std::span<Net* const> nets) {
    if (std::ranges::equal(nets, nets_)) {
        return;
    }
    for (Net* net : std::exchange(nets_, {nets.begin(), nets.end()})) {
        if (net != nullptr) {
            std::erase(net->inputs_, this);
            net->audience_changed();
        }
    }
    for (Net* net : nets) {
        if (net != nullptr) {
            net->inputs_.push_back(this);
            net->audience_changed();
        }
    }
}

bool Input::level() const {
    return std::ranges::any_of(nets_, [](const Net* net) { return net != nullptr && net->level(); });
}

} // namespace everycycle::sim
