#pragma once

#include "mcs51/sfrs.hpp"

namespace everycycle::sim::mcs51 {

/// A timer in one mode. It works its count out when asked, and schedules only an overflow that would set its flag.
class Counter {
public:
    Counter(Sfrs& sfrs, const CounterSpec& spec, unsigned clocks_per_cycle);

private:
    /// A number that is spread over SFRs.
    struct Part {
        Register* sfr;
        std::uint8_t mask;
    };
    using Parts = std::vector<Part>;

    [[nodiscard]] Parts parts_of(std::span<const Bits> bits) const;
    static std::uint32_t value_of(const Parts& parts);
    void connect_registers();
    void hide_reload();

    void reconfigure();
    void adopt_settings();
    void catch_up();
    void count(std::uint64_t steps);
    [[nodiscard]] std::uint32_t steps_to_overflow() const;
    void schedule();

    Sfrs& sfrs_;
    const CounterSpec& spec_;
    unsigned clocks_per_cycle_;
    Parts count_;
    Parts reload_;
    std::uint32_t modulus_ = 1;
    Register* flag_;
    Setting runs_;
    Setting prescaler_;
    Setting down_;
    Setting sets_flag_;
    Setting input_;
    Event overflow_;

    /// What has held since `counted_to_`. While the clock does not drive the count, `step_clocks` is 0.
    struct Pace {
        std::uint64_t step_clocks = 0;
        bool down = false;
        bool sets_flag = false;
    };
    Pace pace_;
    Cycles counted_to_ = 0;
};

} // namespace everycycle::sim::mcs51
