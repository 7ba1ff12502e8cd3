#include "program/text.hpp"
#include "target/peripherals/models.hpp"

#include <fmt/format.h>

#include <charconv>

namespace everycycle::analyzer {
namespace {

/// Decimal, or hexadecimal after "0x".
std::uint32_t number_in(std::string_view text, std::uint32_t most, const Settings& blamed) {
    const bool hex = text.starts_with("0x") || text.starts_with("0X");
    const std::string_view digits = text.substr(hex ? 2 : 0);
    std::uint32_t number = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number, hex ? 16 : 10);
    if (error != std::errc{} || end != digits.end() || number > most) {
        blamed.fail(fmt::format("'{}' is not a number from 0 to {}", text, most));
    }
    return number;
}

std::vector<std::uint8_t> bytes_in(const Settings& list) {
    std::vector<std::uint8_t> bytes;
    for (const Settings& byte : list.items()) {
        bytes.push_back(static_cast<std::uint8_t>(byte.number(0, 0xFF)));
    }
    return bytes;
}

template <typename Named> void add_names(std::vector<std::string_view>& names, const Named& terminals) {
    for (const auto& [name, terminal] : terminals) {
        names.emplace_back(name);
    }
}

void read_select_pin(sim::Terminals& terminals, const Settings& setting, sim::PartSpec& part) {
    const std::string_view text = setting.text();
    const std::size_t dot = text.rfind('.');
    const auto port = terminals.ports.find(text.substr(0, dot));
    if (dot == std::string_view::npos || port == terminals.ports.end()) {
        setting.fail(fmt::format("'{}' is no pin of this target: give a port and a number, such as \"{}.4\"", text,
                                 terminals.ports.empty() ? "GPIOA" : terminals.ports.begin()->first));
    }
    part.select_port = &port->second;
    part.select_pin = number_in(text.substr(dot + 1), 31, setting);
}

void read_i2c_part(const Settings& table, sim::PartSpec& part) {
    const Settings& address = table.at("address");
    if (const std::uint32_t written = address.number(1, 0xFF); written > 0x7F) {
        address.fail(
            fmt::format("an address has seven bits, without the read/write bit; did you mean {:#04x}?", written / 2));
    }
    part.address = static_cast<std::uint8_t>(address.number());
    part.absent = table.flag_or("absent", false);
    part.pointer_bytes = table.number_or("pointer_bytes", 1, 0, 2);
    for (const Settings& entry : table.entries("registers")) {
        auto pointer = static_cast<std::uint16_t>(number_in(entry.key(), 0xFFFF, entry));
        for (const std::uint8_t byte : bytes_in(entry)) {
            part.registers[pointer++] = byte;
        }
    }
}

void attach_part(sim::Chip& chip, const Settings& table) {
    std::vector<std::string_view> buses;
    add_names(buses, chip.part_buses());
    const std::string_view name = buses[table.at("bus").choice(buses)];
    sim::PartBus& bus = chip.part_buses().find(name)->second;

    sim::PartSpec part;
    if (bus.kind() == sim::PartBus::Kind::I2c) {
        read_i2c_part(table, part);
    } else if (const Settings* select = table.find("select")) {
        read_select_pin(chip.terminals(), *select, part);
    }
    for (const Settings& reply : table.items("replies")) {
        part.replies.push_back({bytes_in(reply.at("to")), bytes_in(reply.at("with"))});
        if (const std::size_t length = part.replies.back().request.size();
            length == 0 || length > sim::PartSpec::longest_request) {
            reply.at("to").fail(fmt::format("must have from 1 to {} bytes", sim::PartSpec::longest_request));
        }
    }
    chip.machine().assume({.text = fmt::format("'{}' on {} {}, as the target file says", printable(table.key()), name,
                                               part.absent ? "is absent" : "answers")});
    bus.add(std::move(part));
}

void drive_inputs(sim::Terminals& terminals, const Settings& table) {
    if (const auto port = terminals.ports.find(table.key()); port != terminals.ports.end()) {
        for (const Settings& pin : table.entries()) {
            const std::uint32_t mask = sim::bit(number_in(pin.key(), 31, pin));
            port->second.drive(mask, pin.number(0, 1) != 0 ? mask : 0);
        }
    } else if (const auto converter = terminals.analog.find(table.key()); converter != terminals.analog.end()) {
        auto& channels = converter->second;
        for (const Settings& channel : table.entries()) {
            channels[number_in(channel.key(), static_cast<std::uint32_t>(channels.size() - 1), channel)] =
                channel.real();
        }
    } else {
        std::vector<std::string_view> names;
        add_names(names, terminals.ports);
        add_names(names, terminals.analog);
        table.fail("this target has no such port or converter" + did_you_mean(table.key(), names));
    }
}

} // namespace

void attach_surroundings(sim::Chip& chip, const Settings& file) {
    for (const Settings& table : file.entries("parts")) {
        if (chip.part_buses().empty()) {
            table.fail("this target models no I2C or SPI bus");
        }
        attach_part(chip, table);
    }
    for (const Settings& table : file.entries("inputs")) {
        drive_inputs(chip.terminals(), table);
    }
}

} // namespace everycycle::analyzer
