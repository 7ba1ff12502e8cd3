#pragma once

#include "cortex_m/timing/m3_m4/fetch_queue.hpp"

namespace everycycle::sim::cortex_m::m3_m4 {

/// The pipeline in the cycle in which an instruction has issued. Hazards are those towards the next instruction.
/// Counts include that cycle.
struct State {
    /// After this many cycles of one instruction, all that goes on beside it has come to rest.
    static constexpr unsigned longest_count = 63;

    std::uint64_t running : 1 = 0;
    std::uint64_t queue : FetchQueue::saved_bits = 0;

    /// Until execute is free.
    std::uint64_t executing : 6 = 0;
    /// Execute may take more than a cycle, so the fetch unit does not count on the decoder emptying.
    std::uint64_t may_stall : 1 = 0;
    /// Until data leaves the bus that fetches use, and whether it leaves them the first cycle.
    std::uint64_t data_on_bus : 6 = 0;
    std::uint64_t data_is_late : 1 = 0;
    /// That is the system bus, and it began a write in the cycle before.
    std::uint64_t just_wrote : 1 = 0;
    /// Until the write buffer is empty.
    std::uint64_t writing : 6 = 0;

    /// The next instruction cannot leave decode until execute is free: if it is executed, and if it is skipped.
    std::uint64_t blocks_executed : 1 = 0;
    std::uint64_t blocks_skipped : 1 = 0;
    /// The next instruction branches to an LR that is being written.
    std::uint64_t lr_is_late : 1 = 0;

    /// The next instruction may issue before this one ends: if it does nothing, and if it does its work.
    std::uint64_t hides_idle : 1 = 0;
    std::uint64_t hides_work : 1 = 0;
    /// The value of `executing` in the one cycle in which it may.
    std::uint64_t overlap : 6 = 0;
    /// This is a long multiply, and an MLA that overlaps it may be overlapped in turn.
    std::uint64_t starts_chain : 1 = 0;

    /// The next instruction is an IT that was decoded with this one.
    std::uint64_t folded : 1 = 0;
    /// The lane of the transfer under way. With `folded`, the register that is being written, or else the PC.
    std::uint64_t destination : 4 = 0;

    /// Until the FPU's result is in the register `fpu_result`.
    std::uint64_t fpu_working : 4 = 0;
    std::uint64_t fpu_result : 5 = 0;
};

} // namespace everycycle::sim::cortex_m::m3_m4
