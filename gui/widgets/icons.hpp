#pragma once

#include <QIcon>

#include <cstdint>

namespace everycycle::gui {

enum class Glyph : std::uint8_t {
    Logo,
    Open,
    Run,
    Stop,
    StepInto,
    StepOver,
    StepOut,
    Reset,
    Chip,
    Close,
    Breakpoint,
    Pc,
    PcAtBreakpoint
};

/// Drawn when asked for, so it is sharp at any scale and follows the theme.
[[nodiscard]] QIcon icon(Glyph glyph);

} // namespace everycycle::gui
