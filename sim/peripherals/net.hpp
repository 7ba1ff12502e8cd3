#pragma once

#include "peripherals/terminals.hpp"

#include <span>
#include <utility>

namespace everycycle::sim {

class Input;

/// A wire inside the chip, which is high while any of its outputs is: an interrupt line, a DMA request, a trigger.
class Net {
public:
    [[nodiscard]] bool level() const { return high_outputs_ != 0; }
    /// While nobody listens, its sources need not schedule their pulses.
    [[nodiscard]] bool is_heard() const { return !inputs_.empty(); }

    /// An input has begun or ceased to listen.
    Signal<> audience_changed;

private:
    friend class Input;
    friend class Output;
    unsigned high_outputs_ = 0;
    std::vector<Input*> inputs_;
};

class Output {
public:
    /// A null net leads nowhere.
    explicit Output(Net* net = nullptr) : net_(net) {}

    void set(bool level) {
        if (level != level_ && net_ != nullptr) {
            change(level);
        }
    }
    /// The level changed while nobody listened, so this is no edge.
    void catch_up(bool level) {
        if (std::exchange(level_, level) != level && net_ != nullptr) {
            net_->high_outputs_ += level ? 1U : -1U;
        }
    }
    void pulse() {
        set(true);
        set(false);
    }
    [[nodiscard]] bool is_heard() const { return net_ != nullptr && net_->is_heard(); }

private:
    void change(bool level);

    Net* net_;
    bool level_ = false;
};

/// Listens to the OR of some nets.
class Input {
public:
    /// `on_change` is told the new level of the net that changed.
    explicit Input(std::function<void(bool)> on_change) : on_change_(std::move(on_change)) {}
    Input(const Input&) = delete;
    Input& operator=(const Input&) = delete;

    /// In place of those before. Null entries are left out.
    void listen(std::span<Net* const> nets);
    void listen(Net* net) { listen(std::span{&net, 1}); }
    [[nodiscard]] bool level() const;

private:
    friend class Output;
    std::function<void(bool)> on_change_;
    std::vector<Net*> nets_;
};

} // namespace everycycle::sim
