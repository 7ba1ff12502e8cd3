#pragma once

#include "cortex_m/native/habits.hpp"
#include "cortex_m/native/runtime.hpp"

namespace everycycle::sim::cortex_m::native {

/// Fills `block` and writes its code. `flush_to_zero`: FPSCR.FZ may be set while it runs.
void translate(Runtime& runtime, Habits& habits, const Plan& plan, bool flush_to_zero, Block& block);

/// Makes an exit jump to a block without the dispatcher.
void translate_link(Runtime& runtime, Habits& habits, Exit& exit, const Block& target);

/// Writes the code by which the computed branch of `dispatch`, a `NewTarget` exit, goes to one more target.
void translate_landing(Runtime& runtime, Habits& habits, const Exit& dispatch, const Retirement& retirement);
/// The same for a value that returns from an exception while the core is in a handler.
void translate_exception_return(Runtime& runtime, Habits& habits, const Exit& dispatch, const Retirement& retirement,
                                std::uint32_t exc_return);

} // namespace everycycle::sim::cortex_m::native
