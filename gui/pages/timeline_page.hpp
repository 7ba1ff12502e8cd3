#pragma once

#include "pages/page.hpp"

namespace everycycle::gui {

/// The timeline, with the choice of what is recorded and of the variables to watch.
[[nodiscard]] Page* timeline_page(Workspace& workspace);

} // namespace everycycle::gui
