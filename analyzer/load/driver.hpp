#pragma once

#include "load/responder.hpp"

#include <functional>
#include <map>
#include <memory>

namespace everycycle::analyzer {

class Board;
class VirtualRegisters;
struct Program;

/// Plays a workload into a board, and measures the answers. Its requests need no journal: a replay makes them again.
/// Its members need a profiler that has caught up.
class LoadDriver {
public:
    /// Has the listener told of each pass of a function or region, which a probe may make later. Throws InputError.
    using WatchPasses = std::function<void(const std::string& name, std::function<void(CycleSpan)> listener)>;

    /// Throws InputError, with the line of the stimulus.
    LoadDriver(Workload workload, Board& board, const Program& program, const VirtualRegisters& registers,
               const WatchPasses& watch_passes);
    ~LoadDriver();
    LoadDriver(const LoadDriver&) = delete;
    LoadDriver& operator=(const LoadDriver&) = delete;

    [[nodiscard]] const Workload& workload() const { return workload_; }
    /// Gives it the name of each `response` and `drop`, and adds the line of the stimulus to its InputError.
    void check_names(const std::function<void(const std::string&)>& check) const;
    /// After a reset from outside: the times count from now.
    void restart();
    void reset_figures();
    [[nodiscard]] std::vector<StimulusFigures> figures();

    /// So many requests have come that `settle` should free their room. This one may be asked at any time.
    [[nodiscard]] bool is_crowded() const;
    void settle();
    /// What the profiler's thread must do before it takes the trace so far, if anything. This one too needs no rest.
    [[nodiscard]] std::function<void()> collect_mail();

private:
    class Source;
    /// What the machine's thread has yet to tell the responders.
    struct Mail {
        std::vector<std::pair<Responder*, Responder::Request>> requests;
        std::vector<std::pair<Responder*, ClockSetting>> clocks;

        void deliver() const;
    };

    Workload workload_;
    Board& board_;
    std::map<std::string, std::unique_ptr<Responder>> responders_;
    std::vector<std::unique_ptr<Source>> sources_;
    Mail mail_;
    std::size_t unsettled_ = 0;
};

} // namespace everycycle::analyzer
