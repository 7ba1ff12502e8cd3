#pragma once

#include "cortex_m/state.hpp"
#include "cortex_m/system/word_device.hpp"
#include "machine/scheduler.hpp"

#include <string>

namespace everycycle::sim::cortex_m {

/// The manual's exception numbers. 0 stands for none.
namespace exception {
inline constexpr unsigned nmi = 2, hard_fault = 3, mem_manage = 4, bus_fault = 5, usage_fault = 6, sv_call = 11,
                          debug_monitor = 12, pend_sv = 14, sys_tick = 15, first_irq = 16;
std::string name(unsigned number);
} // namespace exception

/// Keeps the state of every exception and decides which is next. A lower priority value is more urgent.
/// It asks the scheduler for attention whenever an exception could be taken.
class Nvic final : public WordDevice {
public:
    static constexpr AddressRange range{0xE000'E000, 0xE000'ECFF};

    struct Source {
        std::int16_t priority = 0;
        bool enabled = false;
        bool pending = false;
        bool active = false;
        /// The level of its input line.
        bool asserted = false;
        Cycles requested_at = 0;
    };

    /// What has been seen to make an interrupt pending. A device also counts once it has set its line low.
    enum class Driver : std::uint8_t { Unknown, Software, Device };

    Nvic(Scheduler& scheduler, State& state, unsigned interrupts);
    void reset() override;

    [[nodiscard]] const Source& operator[](unsigned number) const { return sources_[number]; }
    [[nodiscard]] unsigned size() const { return sources_.size(); }

    /// Numbers that the chip lacks are ignored.
    void set_line(unsigned number, bool asserted);
    void set_pending(unsigned number, bool pending);
    void set_enabled(unsigned number, bool enabled);
    /// Four priorities in a word, the first being that of `number`.
    [[nodiscard]] std::uint32_t priorities(unsigned number) const;
    void set_priorities(unsigned number, WordWrite write);
    [[nodiscard]] unsigned prigroup() const { return prigroup_; }
    void set_prigroup(unsigned prigroup);

    void activate(unsigned number);
    void deactivate(unsigned number);
    [[nodiscard]] std::size_t active_count() const { return active_.size(); }

    /// The most urgent exception that is pending and enabled, whatever the execution priority.
    [[nodiscard]] unsigned most_urgent() const { return most_urgent_; }
    /// `most_urgent`, if it can be taken now.
    [[nodiscard]] unsigned preempting() const { return most_urgent_ != 0 && preempts(most_urgent_) ? most_urgent_ : 0; }
    [[nodiscard]] bool preempts(unsigned number) const { return group_priority(number) < execution_priority(); }
    /// WFI also ends for an exception that only PRIMASK holds back.
    [[nodiscard]] bool preempts_but_for_primask(unsigned number) const {
        return group_priority(number) < priority_without_primask();
    }
    [[nodiscard]] int group_priority(unsigned number) const { return grouped(sources_[number].priority); }
    [[nodiscard]] int execution_priority() const {
        return std::min(priority_without_primask(), state_.primask ? 0 : thread_priority);
    }
    [[nodiscard]] bool any_irq_pending() const;
    [[nodiscard]] Driver driver_of(unsigned number) const { return drivers_[number]; }

    /// After a change to PRIMASK, FAULTMASK or BASEPRI.
    void masks_changed() {
        if (preempting() != 0) {
            scheduler_.request_attention();
        }
    }

private:
    static constexpr int thread_priority = 256;

    [[nodiscard]] std::uint32_t word(Address offset) const override;
    void write_word(Address offset, WordWrite write) override;

    [[nodiscard]] int grouped(int priority) const { return priority < 0 ? priority : priority & -(2 << prigroup_); }
    [[nodiscard]] int priority_without_primask() const {
        const int base = state_.basepri == 0 ? thread_priority : grouped(state_.basepri);
        return std::min(active_priority_, state_.faultmask ? -1 : base);
    }
    [[nodiscard]] std::uint32_t irq_bits(Address offset, bool Source::*flag) const;
    void arbitrate();
    void find_most_urgent();
    void find_active_priority();

    Scheduler& scheduler_;
    State& state_;
    std::vector<Source> sources_;
    /// Kept across resets.
    std::vector<Driver> drivers_;
    /// Few at a time, so that nothing looks through all the sources.
    std::vector<std::uint16_t> pending_;
    std::vector<std::uint16_t> active_;
    unsigned most_urgent_ = 0;
    int active_priority_ = thread_priority;
    unsigned prigroup_ = 0;
    std::uint32_t actlr_ = 0;
};

} // namespace everycycle::sim::cortex_m
