#pragma once

#include "peripherals/clock_domain.hpp"

namespace everycycle::sim {

/// The timing of an ADC: it works through a list of channels, once or over and over.
class Sequencer {
public:
    struct Step {
        unsigned channel = 0;
        Ticks duration = 1;
    };
    /// Told at the end of each conversion, with the step's position in the list.
    using Listener = std::function<void(const Step& step, std::size_t position, bool is_last)>;

    Sequencer(ClockDomain& clock, Listener listener);

    /// Converts `count` steps, from where the last start left off, and no further than the end of the list.
    /// With `continuous` it then goes round for ever.
    void start(std::vector<Step> steps, std::size_t count, bool continuous);
    void stop();
    /// It will stop at the end of the list.
    void finish_round() { continuous_ = false; }
    [[nodiscard]] bool is_running() const { return end_ != never; }

    /// A continuous sequence whose results change nothing can go on unobserved, without events.
    void observe(bool observed);
    /// While it is unobserved, the channel that was converted last.
    [[nodiscard]] std::optional<unsigned> unobserved_channel() const;

private:
    /// The step that is under way now, and when it ends.
    [[nodiscard]] std::pair<std::size_t, Ticks> present_step() const;
    void finish_step(Ticks end);

    ClockDomain& clock_;
    Listener listener_;
    std::vector<Step> steps_;
    std::size_t position_ = 0;
    std::size_t left_ = 0;
    bool continuous_ = false;
    Ticks end_ = never;
    Alarm alarm_;
};

} // namespace everycycle::sim
