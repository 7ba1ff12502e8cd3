#pragma once

#include "models/syntax.hpp"
#include "pages/code_pane.hpp"
#include "views/line_costs.hpp"

namespace everycycle::gui {

/// The lines of one source file. Item 0 is line 1.
class SourcePane : public CodePane {
public:
    explicit SourcePane(Workspace& workspace) : CodePane("source", workspace) {}

    /// `file` is an index into `Program::files`.
    void show_file(std::optional<std::uint32_t> file, std::shared_ptr<const SourceText> text);
    void refresh() { update_table(build_table()); }

    [[nodiscard]] analyzer::Coverage coverage() const { return coverage_; }
    /// Those in the function that is on show come first, for a line that was inlined in several.
    [[nodiscard]] std::vector<Address> addresses(Item item) const override;
    [[nodiscard]] std::vector<Address> starts(Item item) const override;
    void set_function(const analyzer::Function* function) { function_ = function; }

private:
    [[nodiscard]] std::optional<Item> item_at(Address address) const override;
    [[nodiscard]] std::optional<analyzer::NamedRange> range_of(Item first, Item last) const override;
    [[nodiscard]] Table build_table();

    std::optional<std::uint32_t> file_;
    std::shared_ptr<const SourceText> text_ = std::make_shared<SourceText>();
    const analyzer::Function* function_ = nullptr;
    analyzer::Coverage coverage_;
};

} // namespace everycycle::gui
