#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <algorithm>

namespace everycycle::sim::nordic {
namespace {

/// What TIMER and RTC share: a counter that wraps, and an event as it reaches each of some values.
class CompareCounter : public TaskBlock {
protected:
    enum : Address { Start = 0x000, Stop = 0x004, Compared = 0x140, Compare = 0x540 };
    using Count = Counter::Count;

    CompareCounter(Site site, RegisterList registers, unsigned compares, std::vector<Shortcut> shortcuts)
        : TaskBlock(std::move(site),
                    std::move(registers)
                        .array(compares, {Compared, "EVENTS_COMPARE[{}]"})
                        .array(compares, {Compare, "CC[{}]"}),
                    std::move(shortcuts)),
          compares_(compares), counter_(clock(), [this](Count count) { reach(count); }) {}

    [[nodiscard]] virtual std::uint32_t mask() const = 0;
    [[nodiscard]] virtual Ticks prescaler() const = 0;
    [[nodiscard]] virtual bool is_enabled(Address /*event*/) const { return true; }
    [[nodiscard]] virtual bool is_routed(Address /*event*/) const { return true; }

    [[nodiscard]] std::uint32_t count() const { return static_cast<std::uint32_t>(now() - zero_) & mask(); }
    [[nodiscard]] const Counter& counter() const { return counter_; }
    void watch() { counter_.watch(); }

    void run(bool running) {
        if (running != counter_.running()) {
            const Count count = now();
            counter_.run(running);
            counter_.restart(count, prescaler());
        }
    }

    void set_count(std::uint32_t count) {
        zero_ = now() - count;
        plan();
    }

    void count_one() { counter_.restart(counter_.count() + 1, prescaler()); }

    void on_interest() final { plan(); }
    void on_reset() override {
        counter_.reset();
        zero_ = 0;
        plan_after(0);
    }

    /// The events besides those of the compare registers.
    struct Milestone {
        Address event;
        /// Empty: every count.
        std::optional<std::uint32_t> value;
    };
    std::vector<Milestone> milestones;

    void plan() {
        // One that is due but has not been served yet must not be planned away.
        if (reaching_ || planned_ <= counter_.count()) {
            return;
        }
        plan_after(counter_.count());
    }

private:
    /// While an event is served, the count that caused it, so that a shortcut to CLEAR does not drift.
    [[nodiscard]] Count now() const { return reaching_.value_or(counter_.count()); }

    template <typename Visitor> void for_each_milestone(Visitor visit) const {
        std::ranges::for_each(milestones, visit);
        for (unsigned index = 0; index < compares_; ++index) {
            visit(Milestone{Compared + 4 * index, reg(Compare + 4 * index) & mask()});
        }
    }

    void plan_after(Count count) {
        planned_ = never;
        for_each_milestone([&](const Milestone& each) {
            if (is_enabled(each.event) && matters(each.event)) {
                planned_ =
                    std::min(planned_, count + 1 + (each.value ? (*each.value - (count + 1 - zero_)) & mask() : 0));
            }
        });
        counter_.set_alarm(planned_);
    }

    void reach(Count count) {
        reaching_ = count;
        const std::uint32_t reached = this->count();
        for_each_milestone([&](const Milestone& each) {
            if (each.value.value_or(reached) == reached && is_enabled(each.event)) {
                signal(each.event, is_routed(each.event));
            }
        });
        reaching_.reset();
        plan_after(count);
    }

    unsigned compares_;
    Counter counter_;
    /// The endless count at which the register last read 0.
    Count zero_ = 0;
    Count planned_ = never;
    std::optional<Count> reaching_;
};

class Timer final : public CompareCounter {
public:
    explicit Timer(Site site)
        : CompareCounter(std::move(site),
                         RegisterList{{Start, "TASKS_START"},
                                      {Stop, "TASKS_STOP"},
                                      {CountOne, "TASKS_COUNT"},
                                      {Clear, "TASKS_CLEAR"},
                                      {ShutDown, "TASKS_SHUTDOWN"},
                                      {Mode, "MODE"},
                                      {BitMode, "BITMODE"},
                                      {Prescaler, "PRESCALER", 4}}
                             .array(compares, {Capture, "TASKS_CAPTURE[{}]"}),
                         compares, list_shortcuts()) {}

private:
    enum : Address {
        CountOne = 0x008,
        Clear = 0x00C,
        ShutDown = 0x010,
        Capture = 0x040,
        Mode = 0x504,
        BitMode = 0x508,
        Prescaler = 0x510
    };
    static constexpr unsigned compares = 6;

    static std::vector<Shortcut> list_shortcuts() {
        std::vector<Shortcut> shortcuts;
        for (unsigned index = 0; index < compares; ++index) {
            shortcuts.insert(shortcuts.end(),
                             {{index, Compared + 4 * index, Clear}, {8 + index, Compared + 4 * index, Stop}});
        }
        return shortcuts;
    }

    [[nodiscard]] std::uint32_t mask() const override {
        return low_bits(std::array{16U, 8U, 24U, 32U}[reg(BitMode) & 3]);
    }
    [[nodiscard]] Ticks prescaler() const override { return bit(std::min(reg(Prescaler) & 0xF, 9U)); }
    [[nodiscard]] bool counts_tasks() const { return has(Mode, 3); }

    void on_reset() override {
        started_ = false;
        CompareCounter::on_reset();
    }

    void on_task(Address task) override {
        if (task == Start || task == Stop || task == ShutDown) {
            started_ = task == Start;
            run(started_ && !counts_tasks());
        }
        if (task == Clear || task == ShutDown) {
            set_count(0);
        } else if (task == CountOne && started_ && counts_tasks()) {
            count_one();
        } else if (task >= Capture && task < Capture + 4 * compares) {
            reg(Compare + task - Capture) = count();
            plan();
        }
    }

    void on_setting(const Write& /*write*/) override { plan(); }

    bool started_ = false;
};

class RealTimeCounter final : public CompareCounter {
public:
    explicit RealTimeCounter(Site site)
        : CompareCounter(std::move(site),
                         {{Start, "TASKS_START"},
                          {Stop, "TASKS_STOP"},
                          {Clear, "TASKS_CLEAR"},
                          {NearOverflow, "TASKS_TRIGOVRFLW"},
                          {Tick, "EVENTS_TICK"},
                          {Overflow, "EVENTS_OVRFLW"},
                          {Routed, "EVTEN"},
                          {Routed + 4, "EVTENSET"},
                          {Routed + 8, "EVTENCLR"},
                          {Value, "COUNTER", 0, 0},
                          {Prescaler, "PRESCALER", 0, 0xFFF}},
                         4, {}) {
        milestones = {{Tick, std::nullopt}, {Overflow, 0}};
    }

private:
    enum : Address {
        Clear = 0x008,
        NearOverflow = 0x00C,
        Tick = 0x100,
        Overflow = 0x104,
        Routed = 0x340,
        Value = 0x504,
        Prescaler = 0x508
    };

    [[nodiscard]] std::uint32_t mask() const override { return low_bits(24); }
    [[nodiscard]] Ticks prescaler() const override { return reg(Prescaler) + 1; }
    [[nodiscard]] bool is_routed(Address event) const override { return has(Routed, event_bit(event)); }
    [[nodiscard]] bool is_enabled(Address event) const override { return is_routed(event) || interrupts_on(event); }

    [[nodiscard]] std::uint32_t value(Address offset) const override { return offset == Value ? count() : reg(offset); }
    [[nodiscard]] bool steady(Address offset) const override { return offset != Value || counter().is_steady(); }
    void on_read(Address offset, Width /*width*/) override {
        if (offset == Value) {
            watch();
        }
    }

    void on_task(Address task) override {
        if (task == Start || task == Stop) {
            run(task == Start);
        } else if (task == Clear || task == NearOverflow) {
            set_count(task == Clear ? 0 : 0xFF'FFF0);
        }
    }

    void on_setting(const Write& write) override {
        if (write.offset == Prescaler && counter().running()) {
            reg(Prescaler) = write.before;
        }
        set_or_clear(write, Routed);
        plan();
    }
};

} // namespace

std::unique_ptr<Block> make_timer(Site site) { return std::make_unique<Timer>(std::move(site)); }
std::unique_ptr<Block> make_rtc(Site site) { return std::make_unique<RealTimeCounter>(std::move(site)); }

} // namespace everycycle::sim::nordic
