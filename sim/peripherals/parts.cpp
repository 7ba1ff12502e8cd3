#include "peripherals/parts.hpp"

#include "peripherals/chip.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::sim {

constexpr std::string_view describe_part = "describe the device under [parts] in a target file";

void PartBus::Part::hear(std::uint8_t byte) {
    if (heard.size() == PartSpec::longest_request) {
        heard.erase(heard.begin());
    }
    heard.push_back(byte);
    for (const PartSpec::Reply& reply : spec.replies) {
        // With no pin to mark where a transfer starts, a request can start anywhere.
        const bool anywhere = spec.address == 0 && spec.select_port == nullptr;
        const std::size_t length = anywhere ? std::min(heard.size(), reply.request.size()) : heard.size();
        if (std::ranges::equal(std::span{heard}.last(length), reply.request)) {
            answer = reply.answer;
        }
    }
}

std::uint8_t PartBus::Part::next_of_answer() {
    const std::uint8_t byte = answer.front();
    answer = answer.subspan(1);
    return byte;
}

void PartBus::add(PartSpec spec) {
    Part& part = parts_.emplace_back(Part{.spec = std::move(spec)});
    if (part.spec.select_port != nullptr) {
        part.spec.select_port->changed.connect([&part](std::uint32_t before, std::uint32_t after) {
            if (((before ^ after) & bit(part.spec.select_pin)) != 0) {
                part.heard.clear();
                part.answer = {};
            }
        });
    }
}

bool PartBus::address(std::uint8_t address, bool reading) {
    auto found = std::ranges::find(parts_, address, [](const Part& part) { return part.spec.address; });
    // No device has one of the reserved addresses.
    if (found == parts_.end() && (address < 0x08 || address > 0x77)) {
        addressed_ = nullptr;
        return false;
    }
    if (found == parts_.end()) {
        // A scan of the bus would fill the report.
        constexpr unsigned most_listed = 4;
        const std::string who =
            ++strangers_ <= most_listed ? fmt::format("address {:#04x}", address) : "each further address";
        chip_.assume_or_stall(
            fmt::format("on {}, a device at {} acknowledges, and its registers read back what was written", name_, who),
            describe_part);
        found = parts_.insert(parts_.end(), Part{.spec = {.address = address}});
    }
    addressed_ = found->spec.absent ? nullptr : &*found;
    if (!reading) {
        found->heard.clear();
        found->answer = {};
    }
    return addressed_ != nullptr;
}

void PartBus::write(std::uint8_t byte) {
    if (addressed_ == nullptr) {
        return;
    }
    Part& part = *addressed_;
    part.hear(byte);
    if (part.heard.size() <= part.spec.pointer_bytes) {
        part.pointer = static_cast<std::uint16_t>((part.heard.size() > 1 ? part.pointer << 8U : 0) | byte);
    } else {
        part.spec.registers[part.pointer++] = byte;
    }
}

std::uint8_t PartBus::read() {
    if (addressed_ == nullptr) {
        return 0xFF;
    }
    Part& part = *addressed_;
    if (!part.answer.empty()) {
        return part.next_of_answer();
    }
    const auto found = part.spec.registers.find(part.pointer++);
    return found == part.spec.registers.end() ? 0 : found->second;
}

std::uint8_t PartBus::exchange(std::uint8_t byte) {
    for (Part& part : parts_) {
        const PinPort* port = part.spec.select_port;
        if (port == nullptr || (port->levels() & bit(part.spec.select_pin)) == 0) {
            const std::uint8_t answer = part.answer.empty() ? 0 : part.next_of_answer();
            part.hear(byte);
            return answer;
        }
    }
    if (strangers_ == 0) {
        ++strangers_;
        chip_.assume_or_stall(fmt::format("whatever is on {} answers with zeros", name_), describe_part);
    }
    return 0;
}

} // namespace everycycle::sim
