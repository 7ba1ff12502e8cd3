#pragma once

#include "pages/page.hpp"

namespace everycycle::gui {

[[nodiscard]] Page* diagnosis_page(Workspace& workspace);
[[nodiscard]] Page* grade_page(Workspace& workspace);

} // namespace everycycle::gui
