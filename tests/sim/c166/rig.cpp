#include "sim/c166/rig.hpp"

#include "assembler.hpp"
#include "machine/sample.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

namespace everycycle::sim::c166 {

analyzer::Program assemble(std::string source) {
    source = "T0 EQU 0xFE50|T0REL EQU 0xFE54|T01CON EQU 0xFF50|T0IC EQU 0xFF9C|T1 EQU 0xFE52|T2 EQU 0xFE40|"
             "T2CON EQU 0xFF40|T3 EQU 0xFE42|T3CON EQU 0xFF42|T3IC EQU 0xFF62|T4IC EQU 0xFF64|S0CON EQU 0xFFB0|"
             "S0BG EQU 0xFEB4|S0TBUF EQU 0xFEB0|S0RBUF EQU 0xFEB2|S0TIC EQU 0xFF6C|S0RIC EQU 0xFF6E|P3 EQU 0xFFC4|"
             "DP3 EQU 0xFFC6|ADCON EQU 0xFFA0|ADDAT EQU 0xFEA0|IEN EQU PSW.11|" +
             source;
    std::ranges::replace(source, '|', '\n');
    analyzer::Program program;
    for (auto& [address, bytes] : c166_assembler::assemble(source).segments) {
        program.segments.push_back({address, bytes});
    }
    return program;
}

std::string with_handler(unsigned number, const std::string& handler) {
    return fmt::format("JMPS 0,0x200|ORG 4*{}|JMPS 0,0x400|ORG 0x400|{}|ORG 0x200|DISWDT|", number, handler);
}

Rig::Rig(analyzer::Program image, const analyzer::BoardOptions& options)
    : program(std::move(image)), board(program, options) {
    machine.trace().connect(this);
    machine.console = [this](std::string_view bytes) { console += bytes; };
}

Rig::Rig(std::string source, const std::string& target) : Rig(assemble(std::move(source)), {.target = target}) {}

unsigned Rig::word(Address address) const {
    std::array<std::uint8_t, 2> bytes{};
    if (!machine.core().peek(address, bytes)) {
        throw std::runtime_error(fmt::format("cannot read {:#x}", address));
    }
    return bytes[0] | bytes[1] << 8;
}

unsigned Rig::reg(std::string_view name) const {
    const std::vector<RegisterValue> registers = machine.core().registers();
    return registers.at(std::ranges::find(registers, name, &RegisterValue::name) - registers.begin()).value;
}

std::string Rig::state(const std::string& wanted) const {
    std::vector<std::string> found;
    std::istringstream items{wanted};
    for (std::string item; items >> item;) {
        const std::string name = item.substr(0, item.find('='));
        std::string value = "EZVCN";
        for (std::size_t index = 0; index < value.size(); ++index) {
            value[index] = (reg("PSW") << index & 0x10) != 0 ? value[index] : '-';
        }
        if (name != "flags") {
            const bool is_address = name.find_first_not_of("0123456789ABCDEF") == std::string::npos;
            value = fmt::format("{:04X}", is_address ? word(std::stoul(name, nullptr, 16)) : reg(name));
        }
        found.push_back(fmt::format("{}={}", name, value));
    }
    return fmt::format("{}", fmt::join(found, " "));
}

std::vector<TraceEvent> Rig::events_of(TraceKind kind) const {
    std::vector<TraceEvent> found;
    std::ranges::copy_if(events, std::back_inserter(found),
                         [kind](const TraceEvent& event) { return event.kind == kind; });
    return found;
}

std::vector<Cycles> Rig::requests_of(unsigned number) const {
    const Cycles entry = machine.spec().core == CoreModel::C167 ? 4 : 8;
    std::vector<Cycles> cycles;
    for (const TraceEvent& event : events_of(TraceKind::ExceptionLatency)) {
        if (event.number == number) {
            cycles.push_back(event.cycle + entry - event.link);
        }
    }
    return cycles;
}

void Rig::drive(const std::string& port, unsigned pin, bool high) {
    board.terminals().ports.at(port).drive(1U << pin, high ? 1U << pin : 0);
}

std::size_t Rig::consume(std::span<const TraceEvent> batch) {
    for (std::size_t index = 0; index < batch.size(); index += has_sample(batch[index].kind) ? 1 + Sample::slots : 1) {
        events.push_back(batch[index]);
    }
    return 0;
}

} // namespace everycycle::sim::c166
