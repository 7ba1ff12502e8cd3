#pragma once

#include "profile/open_passes.hpp"

#include <cstdlib>

namespace everycycle::analyzer {

/// All that call tracking needs to know of an architecture.
struct StackLayout {
    bool grows_up = false;
    /// What a call instruction pushes.
    StackDepth call_bytes = 0;
};

/// Where code is.
struct Position {
    Address pc = 0;
    Address sp = 0;

    bool operator==(const Position&) const = default;
};

/// Works out, from return addresses and the stack pointer, which of a context's transfers are calls and which are
/// returns. The top frame is always that of the function that holds the present instruction.
class CallStack {
public:
    /// Calls beyond it are followed as if they were tail calls.
    static constexpr std::size_t depth_limit = 200'000;

    /// How well a transfer suits the frames as a return, worst first.
    enum class Fit : std::uint8_t {
        None,
        /// To a function that is open at that depth, as `longjmp` and switch helpers return.
        Function,
        /// To the innermost return address, on a stack that has been moved.
        Moved,
        Exact
    };
    struct Match {
        Fit fit = Fit::None;
        /// The frame that goes on.
        std::size_t frame = 0;
        /// For `Fit::Moved`: how deep the stack was there.
        StackDepth depth = 0;
    };

    /// `weight` applies to all but `follow`.
    CallStack(CallTree& tree, Context context, StackLayout layout, const Weight& weight);

    [[nodiscard]] OpenPasses& passes() { return passes_; }
    [[nodiscard]] const OpenPasses& passes() const { return passes_; }
    [[nodiscard]] bool is_empty() const { return passes_.frames().size() == 0; }
    [[nodiscard]] bool reached_depth_limit() const { return reached_depth_limit_; }

    [[nodiscard]] StackDepth depth_of(Address sp) const { return static_cast<std::int32_t>((sp ^ flip_) - base_); }
    /// Too far from the top frame to be taken for this stack without a closer look.
    [[nodiscard]] bool is_far(StackDepth depth) const { return std::abs(depth - passes_.top().depth) > 32; }
    /// Says how deep the stack is at `sp`.
    void set_depth(Address sp, StackDepth depth) { base_ = (sp ^ flip_) - static_cast<Address>(depth); }

    /// Takes the everyday events, and returns the first that it leaves to the members below.
    const sim::TraceEvent* follow(const sim::TraceEvent* event, const sim::TraceEvent* end);

    /// Opens the outermost frame, on an empty stack.
    void begin(Cycles cycle, Position start);
    /// Closes every frame, and the run.
    void end(Cycles cycle);
    /// A call, however it came about.
    void interpose(Cycles cycle, Address to, Address link, StackDepth depth);
    void call(Cycles cycle, Address to, Address link, StackDepth depth);
    /// Any transfer but a call. `may_return` if the instruction is of a form that returns.
    void go_to(Cycles cycle, Address to, StackDepth depth, bool may_return);
    [[nodiscard]] Match match(Address to, StackDepth depth) const;
    /// It leads into the middle of a function that is not waiting for it.
    [[nodiscard]] bool is_astray(Address to, StackDepth depth) const;
    /// `match` is not `Fit::None`.
    void return_to(Cycles cycle, Position position, Match match);

private:
    const sim::TraceEvent* follow_call(const sim::TraceEvent* event, const sim::TraceEvent* end, StackDepth depth);
    bool follow_jump(const sim::TraceEvent& event, StackDepth depth);
    [[nodiscard]] Match match(const Transfer& transfer, StackDepth depth, bool may_return) const;
    [[nodiscard]] Transfer& transfer_to(Address to) const;
    Transfer& as_call(Transfer& transfer) const;
    bool follow_odd_return(const sim::TraceEvent& event, StackDepth depth);
    void unwind(std::size_t frame, Cycles cycle);
    bool unwind_towards(const Tally& range, std::size_t frame, Cycles cycle);
    void drop_dead_frames(StackDepth depth, Cycles cycle);
    void drop_earlier_call(Address link, StackDepth depth, Cycles cycle);
    void arrive(Transfer& transfer, StackDepth depth, Cycles cycle);
    void tail_call(const Transfer& transfer, StackDepth depth, Cycles cycle, Weight weight);
    [[nodiscard]] bool stays_in_frame(const Transfer& transfer, StackDepth depth, bool may_return) const;
    [[nodiscard]] bool is_plain_tail_call(const Transfer& transfer, StackDepth depth) const;
    bool reenter(const Transfer& transfer, Cycles cycle);
    [[nodiscard]] std::uint8_t flags_for(const Transfer& transfer) const;

    OpenPasses passes_;
    CallTree& tree_;
    Address flip_;
    Address base_ = 0;
    StackDepth call_bytes_;
    const Weight& weight_;
    bool reached_depth_limit_ = false;
};

} // namespace everycycle::analyzer
