#include "session/virtual_registers.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace everycycle::analyzer {
namespace {

using VirtualKind = VirtualRegister::Kind;

/// "3" of "USART3", and "0" where the name ends in no digit.
std::string unit_number(std::string_view name) {
    const std::string_view digits = name.substr(name.find_last_not_of("0123456789") + 1);
    return std::string(digits.empty() ? "0" : digits);
}

/// PORTA for GPIOA, PORT1 for P1, PORT0 for GPIO.
std::string port_register_name(std::string_view port) {
    for (const std::string_view prefix : {"GPIO", "PORT", "P"}) {
        if (port.starts_with(prefix)) {
            port.remove_prefix(prefix.size());
            break;
        }
    }
    return fmt::format("PORT{}", port.empty() ? "0" : port);
}

} // namespace

VirtualRegisters::VirtualRegisters(Board& board) : machine_(board.machine()), terminals_(board.terminals()) {
    for (const char* name : {"XTAL", "OSC"}) {
        add({name, VirtualKind::Crystal});
    }
    for (const char* name : {"CLOCK", "CCLK", "HCLK"}) {
        add({name, VirtualKind::Clock});
    }
    for (const auto& [name, port] : terminals_.ports) {
        add({port_register_name(name), VirtualKind::Port, name});
    }
    add_serial_lines();
    add_converters();
}

void VirtualRegisters::add(VirtualRegister which) {
    if (by_name_.try_emplace(which.name, all_.size()).second) {
        all_.push_back(std::move(which));
    }
}

void VirtualRegisters::add_serial(const std::string& prefix, const std::string& terminal) {
    add({prefix + "IN", VirtualKind::SerialIn, terminal});
    add({prefix + "OUT", VirtualKind::SerialOut, terminal});
    add({prefix + "TIME", VirtualKind::SerialTiming, terminal});
}

void VirtualRegisters::add_serial_lines() {
    std::vector<std::pair<std::string, std::string>> prefixes;
    for (auto& [name, line] : terminals_.serial) {
        // A low-power UART has the number of an ordinary one.
        prefixes.emplace_back(name.starts_with("LP") ? "LPS" + unit_number(name) : "S" + unit_number(name), name);
        line.transmitted.connect([&last = last_sent_[name]](std::uint8_t byte) { last = byte; });
    }
    std::ranges::sort(prefixes, {}, [](const auto& each) { return std::pair{each.first.size(), each.first}; });
    if (prefixes.empty()) {
        add({"SIN", VirtualKind::SerialIn});
    } else {
        add_serial("S", prefixes.front().second);
    }
    for (const auto& [prefix, name] : prefixes) {
        add_serial(prefix, name);
    }
}

void VirtualRegisters::add_converters() {
    // NXP's names have one digit for the channel.
    constexpr std::size_t nxp_channels = 8;
    for (const auto& [name, channels] : terminals_.analog) {
        for (unsigned channel = 0; channel < channels.size(); ++channel) {
            add({fmt::format("{}_IN{}", name, channel), VirtualKind::Analog, name, channel});
            add({fmt::format("AIN{}", channel), VirtualKind::Analog, name, channel});
            if (channels.size() <= nxp_channels) {
                add({fmt::format("AD{}{}", unit_number(name), channel), VirtualKind::Analog, name, channel});
            }
        }
    }
    if (!terminals_.analog.empty()) {
        for (const char* name : {"VREF", "VREFP", "V3A", "VAREF"}) {
            add({name, VirtualKind::Reference});
        }
    }
}

const VirtualRegister* VirtualRegisters::find(std::string_view name) const {
    if (all_[last_found_].name == name) {
        return &all_[last_found_];
    }
    if (const auto exact = by_name_.find(name); exact != by_name_.end()) {
        return &all_[last_found_ = exact->second];
    }
    const auto found =
        std::ranges::find_if(all_, [&](const VirtualRegister& each) { return equal_ignoring_case(each.name, name); });
    return found != all_.end() ? &*found : nullptr;
}

const VirtualRegister& VirtualRegisters::at(std::string_view name) const {
    if (const VirtualRegister* found = find(name)) {
        return *found;
    }
    std::vector<std::string_view> names;
    std::ranges::transform(all_, std::back_inserter(names),
                           [](const auto& each) { return std::string_view{each.name}; });
    throw InputError(
        fmt::format("this target has no virtual register '{}'{}", printable(name), did_you_mean(name, names)));
}

sim::SerialLine& VirtualRegisters::line_of(const VirtualRegister& which) const {
    return which.terminal.empty() ? terminals_.console : terminals_.serial.at(which.terminal);
}

double VirtualRegisters::read(const VirtualRegister& which) const {
    constexpr double ready_for_more = 0xFFFF;
    switch (which.kind) {
    case VirtualKind::Crystal: return static_cast<double>(terminals_.crystal);
    case VirtualKind::Clock: return static_cast<double>(machine_.clock().rate().value);
    case VirtualKind::Port: return terminals_.ports.at(which.terminal).levels();
    case VirtualKind::SerialIn: return line_of(which).waiting() == 0 ? ready_for_more : line_of(which).last_queued();
    case VirtualKind::SerialOut: return last_sent_.at(which.terminal);
    case VirtualKind::SerialTiming: return line_of(which).timed ? 1 : 0;
    case VirtualKind::Analog:
        return terminals_.analog.at(which.terminal)[which.channel].value_or(terminals_.reference / 2);
    case VirtualKind::Reference: break;
    }
    return terminals_.reference;
}

std::uint32_t VirtualRegisters::bits_of(const VirtualRegister& which, double value) {
    if (!(std::abs(value) < 1e18)) {
        throw InputError(fmt::format("{} cannot be {}", which.name, value));
    }
    return which.is_real() ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                           : static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
}

void VirtualRegisters::write(const VirtualRegister& which, std::uint32_t bits) {
    const double volts = std::bit_cast<float>(bits);
    if ((which.is_real() && !std::isfinite(volts)) || (which.kind == VirtualKind::Reference && volts <= 0)) {
        throw InputError(fmt::format("{} cannot be {} V", which.name, volts));
    }
    switch (which.kind) {
    case VirtualKind::Crystal:
    case VirtualKind::Clock:
    case VirtualKind::SerialOut: throw InputError(fmt::format("{} can only be read", which.name));
    case VirtualKind::Port: {
        sim::PinPort& port = terminals_.ports.at(which.terminal);
        writing_ = true;
        // `PORTA |= 1` must not fix the other pins at the levels that the chip gives them just now.
        port.drive((port.levels() ^ bits) & port.pins, bits);
        writing_ = false;
        break;
    }
    case VirtualKind::SerialIn: line_of(which).send(std::string(1, static_cast<char>(bits))); break;
    case VirtualKind::SerialTiming: line_of(which).timed = bits != 0; break;
    case VirtualKind::Analog: terminals_.analog.at(which.terminal)[which.channel] = volts; break;
    case VirtualKind::Reference: terminals_.reference = volts; break;
    }
}

void VirtualRegisters::watch(std::string_view name) {
    const VirtualRegister* which = find(name);
    if (which == nullptr || !watched_.insert(which).second) {
        return;
    }
    const auto tell = [this, which](std::uint32_t value) {
        if (!writing_) {
            on_change(*which, value);
        }
    };
    if (which->kind == VirtualKind::Port) {
        terminals_.ports.at(which->terminal).changed.connect([tell](std::uint32_t, std::uint32_t now) { tell(now); });
    } else if (which->kind == VirtualKind::SerialOut) {
        line_of(*which).transmitted.connect(tell);
    } else if (which->kind == VirtualKind::SerialIn) {
        line_of(*which).arrived.connect([tell](std::uint8_t byte, bool) { tell(byte); });
    }
}

} // namespace everycycle::analyzer
