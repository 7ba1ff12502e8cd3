#include "sim/mcs51/rig.hpp"

#include "program/file.hpp"
#include "program/hex.hpp"
#include "program/loader.hpp"
#include "program/mcs51/dialect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

namespace everycycle::sim::mcs51 {

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "everycycle-8051-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) {
        throw std::runtime_error("cannot make " + name);
    }
    path = name;
}

ScratchFolder::~ScratchFolder() { std::filesystem::remove_all(path); }

std::filesystem::path ScratchFolder::write(const std::string& name, std::string_view content) const {
    std::ofstream{path / name, std::ios::binary} << content;
    return path / name;
}

std::string ScratchFolder::run(const std::string& command) const {
    const int status = std::system(fmt::format("cd '{}' && ({}) >output 2>&1", path.string(), command).c_str());
    std::string output = analyzer::read_input_file(path / "output").content;
    if (status != 0) {
        throw std::runtime_error(command + " failed:\n" + output);
    }
    return output;
}

analyzer::Program assemble(std::string source) {
    std::ranges::replace(source, ';', '\n');
    const ScratchFolder folder;
    folder.write("test.asm", ".area CODE (ABS,CODE)\n.org 0\n" + source + "\n");
    folder.run("sdas8051 -o test.asm && sdld -n -i test.ihx test.rel");
    return {.segments = analyzer::read_intel_hex(analyzer::read_input_file(folder.path / "test.ihx").content)};
}

std::vector<std::uint8_t> bytes_of(std::string digits) {
    std::erase(digits, ' ');
    std::vector<std::uint8_t> bytes;
    for (std::size_t at = 0; at < digits.size(); at += 2) {
        bytes.push_back(static_cast<std::uint8_t>(std::stoul(digits.substr(at, 2), nullptr, 16)));
    }
    return bytes;
}

analyzer::Program program_251(const std::string& digits, Mode mode, bool long_frames) {
    analyzer::Program program{.segments = {{code_address(0), bytes_of(digits)}}};
    analyzer::set_dialect(program, {mode, long_frames});
    return program;
}

Rig::Rig(analyzer::Program image, const analyzer::BoardOptions& options)
    : program(std::move(image)), board(program, options) {
    machine.trace().connect(this);
    machine.console = [this](std::string_view bytes) { console += bytes; };
}

Rig::Rig(std::string source, const std::string& target) : Rig(assemble(std::move(source)), {.target = target}) {}

Cycles Rig::run_to(std::uint16_t offset) {
    machine.set_breakpoints({code_address(offset)});
    const Stop stop = machine.run(machine.now() + 10'000'000);
    if (stop.reason != StopReason::Breakpoint) {
        throw std::runtime_error(fmt::format("stopped at {}: {}", format_address(stop.address), stop.message));
    }
    machine.set_breakpoints({});
    return machine.now();
}

std::vector<std::uint8_t> Rig::read(Address address, std::size_t size) const {
    std::vector<std::uint8_t> bytes(size);
    if (!machine.core().peek(address, bytes)) {
        throw std::runtime_error("cannot read " + format_address(address));
    }
    return bytes;
}

std::vector<TraceEvent> Rig::events_of(TraceKind kind) const {
    std::vector<TraceEvent> found;
    std::ranges::copy_if(events, std::back_inserter(found),
                         [kind](const TraceEvent& event) { return event.kind == kind; });
    return found;
}

std::vector<Cycles> Rig::entries_of(unsigned interrupt) const {
    std::vector<Cycles> cycles;
    for (const TraceEvent& event : events_of(TraceKind::ExceptionEntry)) {
        if (event.number == interrupt) {
            cycles.push_back(event.cycle);
        }
    }
    return cycles;
}

void Rig::drive(const std::string& port, unsigned pin, bool high) {
    board.terminals().ports.at(port).drive(1U << pin, high ? 1U << pin : 0);
}

std::size_t Rig::consume(std::span<const TraceEvent> batch) {
    events.insert(events.end(), batch.begin(), batch.end());
    return 0;
}

analyzer::Program load_sample(const std::string& name) {
    return analyzer::load_program({EVERYCYCLE_SAMPLES_DIR "/" + name + ".ihx"});
}

} // namespace everycycle::sim::mcs51
