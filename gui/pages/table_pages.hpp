#pragma once

#include "pages/page.hpp"

// The pages that are one table each.

namespace everycycle::gui {

[[nodiscard]] Page* tasks_page(Workspace& workspace);
[[nodiscard]] Page* interrupts_page(Workspace& workspace);
[[nodiscard]] Page* coverage_page(Workspace& workspace);
[[nodiscard]] Page* assumptions_page(Workspace& workspace);
[[nodiscard]] Page* call_stack_page(Workspace& workspace);
[[nodiscard]] Page* registers_page(Workspace& workspace);

} // namespace everycycle::gui
