#pragma once

#include "mcs51/address.hpp"
#include "mcs51/instruction.hpp"
#include "target/board.hpp"

#include <filesystem>

namespace everycycle::sim::mcs51 {

/// A folder of the running test's own, which goes with this object.
class ScratchFolder {
public:
    ScratchFolder();
    ~ScratchFolder();
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path write(const std::string& name, std::string_view content) const;
    /// Runs a shell command in the folder, and gives its output. Throws if it fails.
    std::string run(const std::string& command) const;

    std::filesystem::path path;
};

/// With SDCC's assembler, from address 0. A ";" separates instructions, as a new line does.
analyzer::Program assemble(std::string source);

/// From pairs of hexadecimal digits, with any blanks between them.
std::vector<std::uint8_t> bytes_of(std::string digits);
/// With that code at the reset vector.
analyzer::Program program_251(const std::string& digits, Mode mode = Mode::Source, bool long_frames = true);

/// A program on a built-in target, with its trace and its console.
class Rig : TraceSink {
public:
    explicit Rig(analyzer::Program image, const analyzer::BoardOptions& options = {.target = "8052"});
    explicit Rig(std::string source, const std::string& target = "8052");

    /// To a cycle.
    Stop run(Cycles limit = 100'000) { return machine.run(limit); }
    /// To just before the instruction at an offset in common code. Gives the cycle.
    Cycles run_to(std::uint16_t offset);

    [[nodiscard]] std::vector<std::uint8_t> read(Address address, std::size_t size) const;
    [[nodiscard]] unsigned direct(std::uint8_t address) const { return read(direct_address(address), 1)[0]; }
    [[nodiscard]] std::vector<TraceEvent> events_of(TraceKind kind) const;
    /// The cycles at which the handlers of an interrupt were entered.
    [[nodiscard]] std::vector<Cycles> entries_of(unsigned interrupt) const;
    void drive(const std::string& port, unsigned pin, bool high);

    analyzer::Program program;
    analyzer::Board board;
    Machine& machine = board.machine();
    std::vector<TraceEvent> events;
    std::string console;

private:
    std::size_t consume(std::span<const TraceEvent> batch) override;
};

analyzer::Program load_sample(const std::string& name);

} // namespace everycycle::sim::mcs51
