#pragma once

#include "pages/page.hpp"
#include "widgets/banner.hpp"
#include "widgets/grid.hpp"

class QLineEdit;

namespace everycycle::gui {

/// The bytes from the address of an expression on.
class MemoryPage : public Page {
public:
    explicit MemoryPage(Workspace& workspace);

private:
    /// Empty where nothing answers.
    using Bytes = std::vector<std::optional<std::uint8_t>>;

    void refresh() override;
    void forget() override;
    void show_bytes(Address start, const Bytes& bytes);

    QLineEdit* input_;
    Banner* banner_;
    TableGrid* grid_;
    std::string expression_;
};

} // namespace everycycle::gui
