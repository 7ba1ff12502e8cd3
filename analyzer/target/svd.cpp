#include "target/svd.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>
#include <pugixml.hpp>

#include <algorithm>
#include <charconv>
#include <unordered_map>

namespace everycycle::analyzer {
namespace {

/// Of peripherals, clusters and registers, with arrays counted out.
constexpr std::size_t max_svd_elements = 500'000;
constexpr unsigned max_svd_depth = 16;
constexpr std::size_t max_svd_name = 256;

/// What an element hands down to those inside it.
struct SvdScope {
    std::string prefix;
    Address base = 0;
    std::uint32_t bits = 32;
    std::uint64_t reset_value = 0;
    unsigned depth = 0;
};

class SvdReader {
public:
    explicit SvdReader(const InputFile& file) : file_{file} {}

    RegisterDescription read() && {
        const pugi::xml_parse_result parsed = document_.load_buffer(file_.content.data(), file_.content.size(),
                                                                    pugi::parse_default | pugi::parse_trim_pcdata);
        if (!parsed) {
            fail_at(parsed.offset, fmt::format("this is not well-formed XML: {}", lower_case(parsed.description())));
        }
        const pugi::xml_node device = document_.child("device");
        peripherals_ = device.child("peripherals");
        if (!peripherals_) {
            fail(document_.document_element(), "this is not an SVD file: it has no <device> with <peripherals>");
        }
        read_children(peripherals_, narrowed({}, device));
        return std::move(description_);
    }

private:
    [[noreturn]] void fail_at(std::ptrdiff_t offset, std::string_view problem) const {
        const auto before =
            std::string_view{file_.content}.substr(0, static_cast<std::size_t>(std::max<std::ptrdiff_t>(offset, 0)));
        throw InputError{
            printable(fmt::format("{}:{}: {}", file_.path.string(), std::ranges::count(before, '\n') + 1, problem))};
    }
    [[noreturn]] void fail(pugi::xml_node node, std::string_view problem) const {
        fail_at(node.offset_debug(), problem);
    }

    /// The child of `container` with that <name>.
    pugi::xml_node named(pugi::xml_node container, std::string_view name) {
        const auto [index, added] = indexes_.try_emplace(container.internal_object());
        for (pugi::xml_node child = added ? container.first_child() : pugi::xml_node{}; !child.empty();
             child = child.next_sibling()) {
            index->second.emplace(child.child_value("name"), child);
        }
        const auto found = index->second.find(name);
        return found != index->second.end() ? found->second : pugi::xml_node{};
    }

    /// What `derivedFrom` names: a sibling, or a path from a peripheral.
    pugi::xml_node origin_of(pugi::xml_node node) {
        const std::string_view wanted = node.attribute("derivedFrom").value();
        pugi::xml_node origin = wanted.empty() ? pugi::xml_node{} : named(node.parent(), wanted);
        if (!wanted.empty() && !origin) {
            origin = peripherals_;
            for (std::string_view path = wanted; !path.empty();) {
                origin = named(origin.child("registers").empty() ? origin : origin.child("registers"),
                               take_until(path, "."));
            }
            if (!origin) {
                fail(node, fmt::format("it is derived from '{}', which the file does not describe", wanted));
            }
        }
        return origin;
    }

    /// The node, and then what it is derived from.
    std::vector<pugi::xml_node> lineage(pugi::xml_node node) {
        std::vector<pugi::xml_node> nodes;
        for (; !node.empty(); node = origin_of(node)) {
            if (nodes.size() == max_svd_depth) {
                fail(nodes.front(), "derivedFrom leads in a circle");
            }
            nodes.push_back(node);
        }
        return nodes;
    }

    pugi::xml_node property(pugi::xml_node node, const char* name) {
        for (const pugi::xml_node each : lineage(node)) {
            if (const pugi::xml_node found = each.child(name)) {
                return found;
            }
        }
        return {};
    }

    pugi::xml_node required(pugi::xml_node node, const char* name) {
        const pugi::xml_node found = property(node, name);
        if (!found) {
            fail(node, fmt::format("<{}> has no <{}>", node.name(), name));
        }
        return found;
    }

    [[nodiscard]] std::uint64_t number(pugi::xml_node node, std::uint64_t most) const {
        std::string text = lower_case(node.child_value());
        text.erase(0, text.starts_with('+') ? 1 : 0);
        const std::size_t prefix = text.starts_with('#') ? 1 : text.starts_with("0x") || text.starts_with("0b") ? 2 : 0;
        const int base = prefix == 0 ? 10 : text.starts_with("0x") ? 16 : 2;
        std::uint64_t value = 0;
        const auto [end, error] = std::from_chars(text.data() + prefix, text.data() + text.size(), value, base);
        if (error != std::errc{} || *end != '\0' || value > most) {
            fail(node, fmt::format("<{}> is '{:.40}', which is not a number from 0 to {:#x}", node.name(),
                                   printable(node.child_value()), most));
        }
        return value;
    }

    SvdScope narrowed(SvdScope scope, pugi::xml_node node) {
        if (const pugi::xml_node size = property(node, "size")) {
            scope.bits = static_cast<std::uint32_t>(number(size, UINT16_MAX));
        }
        if (const pugi::xml_node value = property(node, "resetValue")) {
            scope.reset_value = number(value, UINT64_MAX);
        }
        return scope;
    }

    /// What stands for "%s" in each element of an array: "0-3", "A-C" or "RX,TX". By default, numbers from 0.
    std::vector<std::string> array_indexes(pugi::xml_node node) {
        const pugi::xml_node dim = property(node, "dim");
        std::vector<std::string> indexes(dim.empty() ? 1 : std::max<std::size_t>(number(dim, max_svd_elements), 1));
        if (elements_ += indexes.size(); elements_ > max_svd_elements) {
            fail(node, fmt::format("the limit is {} registers", max_svd_elements));
        }
        std::string_view list = property(node, "dimIndex").child_value();
        const bool is_range = list.empty() || list.find('-') != std::string_view::npos;
        const auto first = list.empty() ? 0 : parse_digits(trimmed(list.substr(0, list.find('-'))), 10);
        for (std::size_t index = 0; index < indexes.size(); ++index) {
            indexes[index] = printable(!is_range ? std::string{trimmed(take_until(list, ",")).substr(0, max_svd_name)}
                                       : first   ? std::to_string(*first + index)
                                                 : std::string(1, static_cast<char>(list.front() + index)));
        }
        return indexes;
    }

    void read_children(pugi::xml_node container, const SvdScope& scope) {
        for (const pugi::xml_node node : container) {
            const std::string_view kind = node.name();
            if (kind == "peripheral" || kind == "cluster" || kind == "register") {
                read_element(node, kind, narrowed(scope, node));
            }
        }
    }

    void read_element(pugi::xml_node node, std::string_view kind, SvdScope scope) {
        if (++scope.depth > max_svd_depth) {
            fail(node, fmt::format("clusters may nest {} deep at most", max_svd_depth));
        }
        const std::string pattern =
            scope.prefix + printable(std::string_view{required(node, "name").child_value()}.substr(0, max_svd_name));
        scope.base += static_cast<Address>(
            number(required(node, kind == "peripheral" ? "baseAddress" : "addressOffset"), UINT32_MAX));
        const std::vector<std::string> indexes = array_indexes(node);
        const auto stride =
            indexes.size() > 1 ? static_cast<Address>(number(required(node, "dimIncrement"), UINT32_MAX)) : 0;
        for (const std::string& index : indexes) {
            std::string name = pattern;
            if (const std::size_t place = name.find("%s"); place != std::string::npos) {
                name.replace(place, 2, index);
            }
            if (kind == "register") {
                add_register(std::move(name), scope);
            } else {
                scope.prefix = name + '.';
                // The registers of a derived element are added to those of its origin, and win over them.
                for (const pugi::xml_node each : lineage(node)) {
                    read_children(kind == "peripheral" ? each.child("registers") : each, scope);
                }
            }
            scope.base += stride;
        }
        for (const pugi::xml_node interrupt : node.children("interrupt")) {
            description_.interrupts.emplace(number(required(interrupt, "value"), UINT32_MAX),
                                            printable(required(interrupt, "name").child_value()));
        }
    }

    /// Of several registers at one address, the first stands.
    void add_register(std::string name, const SvdScope& scope) {
        if (!description_.names.emplace(scope.base, std::move(name)).second) {
            return;
        }
        for (Address byte = 0; byte < std::min(scope.bits + 7, 64U) / 8; ++byte) {
            if (const std::uint32_t value = scope.reset_value >> 8 * byte & 0xFF; value != 0) {
                description_.reset_values[(scope.base + byte) & ~3U] |= value << (scope.base + byte) % 4 * 8;
            }
        }
    }

    const InputFile& file_;
    pugi::xml_document document_;
    pugi::xml_node peripherals_;
    std::unordered_map<const void*, std::unordered_map<std::string_view, pugi::xml_node>> indexes_;
    std::size_t elements_ = 0;
    RegisterDescription description_;
};

} // namespace

std::string RegisterDescription::register_name(Address address) const {
    const auto after = names.upper_bound(address);
    return after != names.begin() && std::prev(after)->first >= (address & ~3U) ? std::prev(after)->second : "";
}

std::string RegisterDescription::exception_name(unsigned number) const {
    constexpr unsigned first_interrupt = 16;
    const auto found = number >= first_interrupt ? interrupts.find(number - first_interrupt) : interrupts.end();
    return found != interrupts.end() ? fmt::format("{} (IRQ {})", found->second, found->first) : "";
}

void RegisterDescription::apply(sim::UnmodelledSpec& unmodelled) const {
    constexpr AddressRange core_registers{0xE000'0000, 0xE00F'FFFF};
    constexpr Address block = 1 << 20;
    for (const auto& entry : names) {
        const auto holds = [&](AddressRange range) { return range.contains(entry.first); };
        if (!holds(core_registers) && std::none_of(unmodelled.ranges.rbegin(), unmodelled.ranges.rend(), holds)) {
            unmodelled.ranges.push_back({entry.first & ~(block - 1), entry.first | (block - 1)});
        }
    }
    unmodelled.reset_values.insert(reset_values.begin(), reset_values.end());
}

RegisterDescription read_svd(const InputFile& file) { return SvdReader{file}.read(); }

} // namespace everycycle::analyzer
