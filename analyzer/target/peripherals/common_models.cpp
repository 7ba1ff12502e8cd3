#include "peripherals/clock_tree.hpp"
#include "peripherals/power_control.hpp"
#include "program/text.hpp"
#include "report/units.hpp"
#include "target/peripherals/models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>

namespace everycycle::analyzer {
namespace {

using sim::ClockTree;
using Registers = std::span<const sim::Register>;

Address offset_of(std::string_view name, const Settings& blamed, Registers registers) {
    const auto found = std::ranges::find(registers, name, &sim::Register::name);
    if (found == registers.end()) {
        std::vector<std::string_view> names;
        for (const sim::Register& known : registers) {
            names.emplace_back(known.name);
        }
        blamed.fail(fmt::format("there is no register '{}'{}", name, did_you_mean(name, names)));
    }
    return found->offset;
}

sim::Field parse_field(const std::string& text, const Settings& blamed, Registers registers) {
    const std::size_t bracket = std::min(text.find('['), text.size());
    sim::Field field{.offset = offset_of(text.substr(0, bracket), blamed, registers)};
    const int numbers = std::sscanf(&text[bracket], "[%2u:%2u", &field.high, &field.low);
    field.low = numbers == 1 ? field.high : field.low;
    if (numbers < 1 || !text.ends_with(']') || field.high > 31 || field.low > field.high) {
        blamed.fail(fmt::format(R"('{}' is not a field, such as "CR[0]" or "CFGR[7:4]")", text));
    }
    return field;
}

ClockTree::Factor read_factor(const Settings* setting, Registers registers) {
    if (setting == nullptr || !setting->is_table()) {
        return {.offset = setting != nullptr ? setting->real() : 1};
    }
    ClockTree::Factor factor{.field = read_field(setting->at("by"), registers),
                             .offset = 1.0 * setting->number_or("plus", 0)};
    for (const Settings& value : setting->items("values")) {
        factor.values.push_back(value.real());
    }
    return factor;
}

std::size_t add_node(const Settings& name, std::span<const Settings> clocks, ClockTree::Config& tree,
                     std::size_t depth);

ClockTree::Node read_node(const Settings& table, std::span<const Settings> clocks, ClockTree::Config& tree,
                          std::size_t depth) {
    const Registers registers = tree.file.registers;
    ClockTree::Node node{.name = table.key(),
                         .select = read_field(table, "select", registers),
                         .selected = read_field(table, "selected", registers),
                         .multiply = read_factor(table.find("multiply"), registers),
                         .divide = read_factor(table.find("divide"), registers),
                         .on = read_field(table, "on", registers),
                         .ready = read_field(table, "ready", registers),
                         .start_up = table.number_or("start_up_us", 0),
                         .stops_in_deep_sleep = table.flag_or("stops_in_deep_sleep", false)};
    if (const Settings* rate = table.find("rate")) {
        node.is_crystal = rate->is_text() && rate->text() == "crystal";
        node.rate = node.is_crystal ? Hertz{} : rate->frequency();
    } else {
        for (const Settings& source : table.at("from").items()) {
            node.sources.push_back(source.text().empty() ? std::nullopt
                                                         : std::optional(add_node(source, clocks, tree, depth + 1)));
        }
    }
    if (const Settings* least = table.find("least")) {
        node.least = least->frequency();
    }
    if (const Settings* most = table.find("most")) {
        node.most = most->frequency();
    }
    return node;
}

/// The node's position in the tree, where it comes after its sources. `name` is its table, or a text that names it.
std::size_t add_node(const Settings& name, std::span<const Settings> clocks, ClockTree::Config& tree,
                     std::size_t depth) {
    const std::string& key = name.is_text() ? name.text() : name.key();
    if (const auto found = std::ranges::find(tree.nodes, key, &ClockTree::Node::name); found != tree.nodes.end()) {
        return static_cast<std::size_t>(found - tree.nodes.begin());
    }
    const auto table = std::ranges::find(clocks, key, &Settings::key);
    if (table == clocks.end()) {
        std::vector<std::string_view> names;
        std::ranges::transform(clocks, std::back_inserter(names),
                               [](const Settings& clock) { return std::string_view(clock.key()); });
        name.fail(fmt::format("there is no clock '{}'{}", key, did_you_mean(key, names)));
    }
    if (depth > clocks.size()) {
        name.fail("these clocks feed each other in a circle");
    }
    tree.nodes.push_back(read_node(*table, clocks, tree, depth));
    return tree.nodes.size() - 1;
}

void read_gates(const Settings& table, ClockTree::Config& tree) {
    const Registers registers = tree.file.registers;
    const Address enable = offset_of(table.key(), table, registers);
    const Settings* reset = table.find("reset");
    for (const Settings& entry : table.entries()) {
        if (&entry != reset) {
            const unsigned position = entry.number(0, 31);
            auto& gate = tree.gates.emplace_back(ClockTree::Gate{entry.key(), {enable, position, position}});
            if (reset != nullptr) {
                gate.reset = {offset_of(reset->text(), *reset, registers), position, position};
            }
        }
    }
}

void read_reset_flags(const Settings& table, ClockTree::Config& tree) {
    // In the order of ResetCause.
    constexpr std::array<std::string_view, 5> causes{"power_on", "software", "watchdog", "window_watchdog", "standby"};
    for (std::size_t cause = 0; cause < causes.size(); ++cause) {
        for (const Settings& flag : table.items(causes.at(cause))) {
            tree.reset_flags.emplace(static_cast<sim::ResetCause>(cause), read_field(flag, tree.file.registers));
        }
    }
    tree.clear_reset_flags = read_field(table, "clear", tree.file.registers);
}

std::vector<ClockTree::Crystal> list_crystals(const Placement& placement, const ClockTree::Config& tree) {
    const auto others = placement.table.items("other_crystals");
    const Hertz usual = placement.target.crystal.value_or(placement.target.spec.clock);
    if (!placement.find_crystal || !placement.target.crystal) {
        return {{usual}};
    }
    std::vector<ClockTree::Crystal> crystals;
    const auto add = [&](Hertz rate, std::string_view why) {
        crystals.push_back(
            {rate, fmt::format("the crystal runs at {}, {}; --clock sets another", format_frequency(rate), why)});
    };
    std::vector<Hertz> oscillators;
    for (const ClockTree::Node& node : tree.nodes) {
        if (node.rate.value != 0) {
            oscillators.push_back(node.rate);
        }
    }
    if (const auto found = placement.find_crystal(oscillators)) {
        add(*found, "as the firmware's own clock code has it");
    }
    add(usual, "as on most boards");
    for (const Settings& other : others) {
        add(other.frequency(), "which suits the firmware's PLL settings");
    }
    return crystals;
}

std::unique_ptr<sim::Block> make_clock_tree(const Placement& placement) {
    constexpr std::size_t max_nodes = 256;
    const Settings& table = placement.table;
    ClockTree::Config tree{.file = read_register_file(table)};
    const auto clocks = table.at("clocks").entries();
    if (clocks.size() > max_nodes) {
        table.at("clocks").fail(fmt::format("the limit is {} clocks", max_nodes));
    }
    for (const Settings& node : clocks) {
        if (!node.is_table()) {
            node.fail("expected a table");
        }
        add_node(node, clocks, tree, 0);
    }
    for (const Settings& gates : table.entries("gates")) {
        read_gates(gates, tree);
    }
    if (const Settings* flags = table.find("reset_flags")) {
        read_reset_flags(*flags, tree);
    }
    for (const Settings& name : table.items("retained")) {
        tree.retained.push_back(offset_of(name.text(), name, tree.file.registers));
    }
    for (const Settings& setting : table.entries("deep_sleep")) {
        tree.deep_sleep_settings.emplace_back(parse_field(setting.key(), setting, tree.file.registers),
                                              setting.number());
    }
    auto crystals = list_crystals(placement, tree);
    return std::make_unique<ClockTree>(placement.site, std::move(tree), std::move(crystals));
}

std::unique_ptr<sim::Block> make_power_control(const Placement& placement) {
    const Settings& table = placement.table;
    const auto file = read_register_file(table);
    const auto field = [&](std::string_view key) { return read_field(table.at(key), file.registers); };
    return std::make_unique<sim::PowerControl>(
        placement.site, sim::PowerControl::Config{file, field("standby"), field("standby_flag"),
                                                  field("clear_standby_flag"), placement.nets(table.items("wakers"))});
}

std::unique_ptr<sim::Block> make_register_file(const Placement& placement) {
    return std::make_unique<sim::RegisterFile>(placement.site, read_register_file(placement.table));
}

} // namespace

std::span<const Model> common_models() {
    static constexpr std::array models{Model{"clock-tree", make_clock_tree}, Model{"power", make_power_control},
                                       Model{"registers", make_register_file}};
    return models;
}

sim::RegisterFile::Config read_register_file(const Settings& table) {
    sim::RegisterFile::Config file;
    for (const Settings& entry : table.at("registers").entries()) {
        const Settings& offset = entry.is_table() ? entry.at("offset") : entry;
        sim::Register& added =
            file.registers.emplace_back(sim::Register{offset.number(0, 0xFFFC), printable(entry.key())});
        if (added.offset % 4 != 0) {
            offset.fail("must be a multiple of 4");
        }
        if (entry.is_table()) {
            added.reset = entry.number_or("reset", 0);
            added.writable = entry.number_or("writable", added.writable);
            added.cleared_by_one = entry.number_or("cleared_by_one", 0);
        }
    }
    if (file.registers.empty()) {
        table.at("registers").fail("names no register");
    }
    for (const Settings& echo : table.entries("echoes")) {
        file.echoes.push_back({parse_field(echo.key(), echo, file.registers), read_field(echo, file.registers)});
    }
    return file;
}

sim::Field read_field(const Settings& setting, std::span<const sim::Register> registers) {
    return parse_field(setting.text(), setting, registers);
}

std::optional<sim::Field> read_field(const Settings& table, std::string_view key,
                                     std::span<const sim::Register> registers) {
    const Settings* setting = table.find(key);
    return setting != nullptr ? std::optional(read_field(*setting, registers)) : std::nullopt;
}

} // namespace everycycle::analyzer
