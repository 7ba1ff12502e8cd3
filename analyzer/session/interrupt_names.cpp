#include "session/interrupt_names.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

constexpr unsigned exception_count = 512;

struct InterruptName {
    std::string text;
    unsigned number = 0;
};

/// "USART3/USART4 (IRQ 29)" gives three.
std::vector<InterruptName> reported_names(Board& board) {
    std::vector<InterruptName> names;
    for (unsigned number = 0; number < exception_count; ++number) {
        const std::string whole = board.machine().core().is_pending(number) ? board.exception_name(number) : "";
        for (std::string_view rest = whole; !rest.empty();) {
            names.push_back({std::string(trimmed(take_until(rest, "/()"))), number});
        }
    }
    return names;
}

std::vector<InterruptName> handler_names(Board& board, const Program& program) {
    std::vector<InterruptName> names;
    for (unsigned number = 0; number < exception_count; ++number) {
        if (!board.machine().core().is_pending(number)) {
            continue;
        }
        const Address entry = board.handler_of(number).value_or(~Address{0});
        const auto function = std::ranges::lower_bound(program.functions, entry, {}, &Function::entry);
        if (function != program.functions.end() && function->entry == entry) {
            names.push_back({function->name, number});
            if (const std::size_t suffix = function->name.rfind("_IRQHandler"); suffix != std::string::npos) {
                names.push_back({function->name.substr(0, suffix), number});
            }
        }
    }
    return names;
}

std::vector<unsigned> numbers_called(std::span<const InterruptName> names, std::string_view text) {
    std::vector<unsigned> numbers;
    for (const InterruptName& name : names) {
        if (equal_ignoring_case(name.text, text)) {
            numbers.push_back(name.number);
        }
    }
    return numbers;
}

} // namespace

unsigned find_interrupt(Board& board, const Program& program, std::string_view name) {
    name = trimmed(name);
    name.remove_suffix(name.ends_with("_IRQn") ? std::string_view{"_IRQn"}.size() : 0);
    const std::optional<std::uint32_t> number =
        parse_address(trimmed(lower_case(name).starts_with("irq") ? name.substr(3) : name));
    const std::vector<InterruptName> reported = reported_names(board);
    const std::vector<InterruptName> handlers = handler_names(board, program);

    std::vector<unsigned> found = numbers_called(handlers, name);
    if (found.size() != 1) {
        const auto others = numbers_called(reported, number ? fmt::format("IRQ {}", *number) : std::string(name));
        found = others.empty() ? found : others;
    }
    if (found.size() == 1) {
        return found.front();
    }
    if (found.size() > 1) {
        throw InputError(fmt::format("{} interrupts are called '{}'; give the number of one, such as that of {}",
                                     found.size(), printable(name), board.exception_name(found.back())));
    }
    if (number && program.architecture != Architecture::CortexM && board.machine().core().is_pending(*number)) {
        return *number;
    }
    if (std::ranges::count(program.functions, name, &Function::name) != 0) {
        throw InputError(fmt::format("the image's vectors do not show which interrupt '{}' handles; give the "
                                     "interrupt's number, or its source in the report",
                                     name));
    }
    std::vector<std::string_view> candidates;
    for (const auto* group : {&reported, &handlers}) {
        for (const InterruptName& each : *group) {
            candidates.emplace_back(each.text);
        }
    }
    throw InputError(fmt::format("this target has no interrupt '{}'{}", printable(name),
                                 number ? "" : did_you_mean(name, candidates)));
}

} // namespace everycycle::analyzer
