#pragma once

#include "pages/page.hpp"

namespace everycycle::gui {

/// The call tree, top-down or bottom-up.
[[nodiscard]] Page* call_tree_page(Workspace& workspace);
/// The callers and the callees of the selected function.
[[nodiscard]] Page* callers_page(Workspace& workspace);

} // namespace everycycle::gui
