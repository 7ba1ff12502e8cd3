#pragma once

#include "pages/page.hpp"

namespace everycycle::gui {

/// How long the passes of the selected function or range took.
[[nodiscard]] Page* distribution_page(Workspace& workspace);

} // namespace everycycle::gui
