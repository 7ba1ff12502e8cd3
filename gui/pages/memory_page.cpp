#include "pages/memory_page.hpp"

#include "machine/error.hpp"
#include "widgets/text.hpp"

#include <QBoxLayout>
#include <QLineEdit>
#include <fmt/format.h>

namespace everycycle::gui {
namespace {

constexpr Address bytes_in_row = 8;
constexpr Address bytes_shown = 512;

std::optional<std::uint8_t> byte_at(const analyzer::Session& session, Address address) {
    try {
        std::uint8_t byte = 0;
        session.read_memory(address, {&byte, 1});
        return byte;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

} // namespace

MemoryPage::MemoryPage(Workspace& workspace)
    : Page(workspace), input_(line_edit("memory address", "An address, &variable or SP")),
      banner_(new Banner("memory error")), grid_(new TableGrid("memory", Grid::Kind::Code)) {
    grid_->set_placeholder("Memory is shown while loaded firmware stands still. Enter an address above.");
    add_controls()->addWidget(input_);
    add(banner_, 0);
    add(grid_);
    connect(input_, &QLineEdit::returnPressed, this, [this] {
        expression_ = input_->text().trimmed().toStdString();
        invalidate();
    });
}

void MemoryPage::forget() {
    expression_.clear();
    input_->clear();
    input_->setEnabled(workspace().live());
    banner_->hide();
}

void MemoryPage::refresh() {
    if (expression_.empty() || workspace().running()) {
        show_bytes(0, {});
        return;
    }
    workspace().simulation().ask(
        [this, expression = expression_](Simulation::Target& target) {
            const Address start = target.interpreter.address_of(expression);
            Bytes bytes(bytes_shown);
            for (Address offset = 0; offset < bytes_shown; ++offset) {
                bytes[offset] = byte_at(target.session, start + offset);
            }
            return [this, start, bytes] { show_bytes(start, bytes); };
        },
        [this](const QString& error) { banner_->say(Banner::Tone::Error, error); });
}

void MemoryPage::show_bytes(Address start, const Bytes& bytes) {
    const auto spelled = [bytes](auto spell) {
        return [bytes, spell](Item row) {
            std::string text;
            for (const auto byte : std::span(bytes).subspan(row * bytes_in_row, bytes_in_row)) {
                text += spell(byte);
            }
            return text;
        };
    };
    const auto hex = [](std::optional<std::uint8_t> byte) { return byte ? fmt::format("{:02X} ", *byte) : "-- "; };
    const auto letter = [](std::optional<std::uint8_t> byte) {
        return byte >= ' ' && byte <= '~' ? static_cast<char>(*byte) : '.';
    };
    grid_->update_table(
        {{text_column("Address", 12,
                      [this, start](Item row) { return workspace().address_text(start + row * bytes_in_row); }),
          text_column("Bytes", 3 * bytes_in_row + 2, spelled(hex)), text_column("Text", 0, spelled(letter))},
         all_items(bytes.size() / bytes_in_row)});
}

} // namespace everycycle::gui
