#pragma once

#include "target/board.hpp"

namespace everycycle::analyzer {

/// The `TraceEvent::number` of an interrupt that can be raised from outside. It takes the number that the chip's
/// manual gives it ("28", "IRQ 28"), its name in the report ("TIM2", "SysTick") or that of the handler that its vector
/// leads to, with or without "_IRQHandler". Throws InputError.
unsigned find_interrupt(Board& board, const Program& program, std::string_view name);

} // namespace everycycle::analyzer
