#pragma once

#include "profile/timeline.hpp"
#include "profile/tracker.hpp"

namespace everycycle::analyzer {

/// The machine's own running totals at a stop.
struct MachineReading {
    Cycles cycle = 0;
    Seconds time{0};
    std::uint64_t instructions = 0;
    ByCause<Cycles> causes;
    /// How many different instructions have run. The time that a reading takes goes by it.
    std::size_t code_size = 0;
    /// One for each watch.
    std::vector<std::optional<double>> values;
};

/// Makes a timeline from the differences between readings, so it costs nothing for each event.
class TimelineRecorder {
public:
    TimelineRecorder(Tracker& tracker, const TimelineOptions& options, MachineReading start);

    /// The cycle at which the present slice should end.
    [[nodiscard]] Cycles due() const { return due_; }
    void end_slice(MachineReading machine);
    /// The values of a watch that stays are kept.
    void set_watches(std::vector<Watch> watches);
    [[nodiscard]] std::span<const Watch> watches() const { return timeline_.watches; }
    /// With the part of a slice up to `machine`.
    [[nodiscard]] Timeline timeline(MachineReading machine) const;

private:
    struct Reading {
        MachineReading machine;
        std::vector<Cycles> path_self;
        /// By the kind of context and its index.
        std::array<std::vector<std::uint64_t>, 2> entries;
    };
    /// Every function of a slice, in order: with only the busiest, joined slices would not be exact.
    using Shares = std::vector<FunctionShare>;

    [[nodiscard]] Reading read(MachineReading machine) const;
    [[nodiscard]] std::pair<TimeSlice, Shares> slice_until(const Reading& end) const;
    [[nodiscard]] bool must_coarsen() const;
    void coarsen();

    Tracker& tracker_;
    Timeline timeline_;
    std::vector<Shares> shares_;
    Reading last_;
    Cycles origin_;
    Cycles due_;
};

} // namespace everycycle::analyzer
