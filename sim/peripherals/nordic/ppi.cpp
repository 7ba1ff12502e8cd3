#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <deque>

namespace everycycle::sim::nordic {
namespace {

/// Carries events of any block to tasks of any other, without the core.
class Ppi final : public TaskBlock {
public:
    explicit Ppi(Site site)
        : TaskBlock(std::move(site), RegisterList{{Enabled, "CHEN"}, {Enabled + 4, "CHENSET"}, {Enabled + 8, "CHENCLR"}}
                                         .array(groups, {0, "TASKS_CHG[{}].EN"}, 8)
                                         .array(groups, {4, "TASKS_CHG[{}].DIS"}, 8)
                                         .array(channels, {EventAddress, "CH[{}].EEP"}, 8)
                                         .array(channels, {TaskAddress, "CH[{}].TEP"}, 8)
                                         .array(groups, {Group, "CHG[{}]"})
                                         .array(32, {Fork, "FORK[{}].TEP"})) {
        for (unsigned channel = 0; channel < channels; ++channel) {
            inputs_.emplace_back([this, channel](bool level) {
                if (level) {
                    start(reg(TaskAddress + 8 * channel));
                    start(reg(Fork + 4 * channel));
                }
            });
        }
    }

private:
    enum : Address { Enabled = 0x500, EventAddress = 0x510, TaskAddress = 0x514, Group = 0x800, Fork = 0x910 };
    /// The channels above these are wired to the radio.
    static constexpr unsigned channels = 20;
    static constexpr unsigned groups = 6;

    [[nodiscard]] TaskBlock* owner(Address address) const {
        return address != 0 ? dynamic_cast<TaskBlock*>(chip().block_at(address)) : nullptr;
    }

    void start(Address task) {
        if (TaskBlock* block = owner(task)) {
            block->trigger((task & ~3U) - block->site().base);
        }
    }

    void on_reset() override { connect(); }

    void on_task(Address task) override {
        if (task < 8 * groups) {
            set_or_clear({.offset = task % 8 == 0 ? Enabled + 4 : Enabled + 8, .bits = reg(Group + task / 8 * 4)},
                         Enabled);
            connect();
        }
    }

    void on_setting(const Write& write) override {
        set_or_clear(write, Enabled);
        connect();
    }

    void connect() {
        for (unsigned channel = 0; channel < channels; ++channel) {
            const Address event = has(Enabled, bit(channel)) ? reg(EventAddress + 8 * channel) : 0;
            TaskBlock* block = owner(event);
            inputs_[channel].listen(block != nullptr ? block->event_net(event - block->site().base) : nullptr);
        }
    }

    std::deque<Input> inputs_;
};

class EventGenerator final : public TaskBlock {
public:
    explicit EventGenerator(Site site)
        : TaskBlock(std::move(site), RegisterList{}
                                         .array(count, {0, "TASKS_TRIGGER[{}]"})
                                         .array(count, {first_event, "EVENTS_TRIGGERED[{}]"})) {}

private:
    static constexpr unsigned count = 16;

    void on_task(Address task) override {
        if (task < 4 * count) {
            signal(first_event + task);
        }
    }
};

} // namespace

std::unique_ptr<Block> make_ppi(Site site) { return std::make_unique<Ppi>(std::move(site)); }
std::unique_ptr<Block> make_event_generator(Site site) { return std::make_unique<EventGenerator>(std::move(site)); }

} // namespace everycycle::sim::nordic
