#pragma once

#include "machine/machine.hpp"

#include <gmock/gmock.h>
#include <map>

namespace everycycle::sim::cortex_m::testing {

/// A program built by the cross compiler, on a machine with zero-wait flash at 0 and RAM at 0x20000000.
///
/// Execution starts at the label `reset`, with SP at the top of RAM. The vector table names `nmi`, `hard_fault`,
/// `mem_manage`, `bus_fault`, `usage_fault`, `svc`, `pend_sv`, `sys_tick` and `irq0` to `irq3`; those that the program
/// leaves out branch to themselves. Assembly has the macros `handler NAME`, `put ADDRESS, VALUE` and
/// `get REGISTER, ADDRESS` (both use r6 and r7), and the names of the system registers.
class Rig final : TraceSink {
public:
    static constexpr Address ram = 0x2000'0000;
    static constexpr Address stack_top = 0x2001'0000;
    static constexpr Cycles patience = 1'000'000;

    struct Source {
        std::string assembly;
        std::string c;
        std::string c_flags = "-O2";
    };
    Rig(const MachineSpec& spec, const Source& source);

    Stop run(Cycles limit = patience) { return machine.run(limit); }
    /// Fails the test unless the label is reached.
    void run_to(const std::string& label);

    [[nodiscard]] Address operator[](const std::string& label) const { return labels_.at(label); }
    [[nodiscard]] std::uint32_t reg(std::string_view name);
    [[nodiscard]] std::uint32_t word(Address address) { return machine.bus().peek(address, Width::Word).value(); }
    [[nodiscard]] InstructionCost cost(const std::string& label);
    [[nodiscard]] std::vector<TraceEvent> events(TraceKind kind) const;
    /// The numbers of the exceptions entered, in order.
    [[nodiscard]] std::vector<unsigned> entries() const;

    Machine machine;
    std::string console;
    std::vector<TraceEvent> trace;

private:
    std::size_t consume(std::span<const TraceEvent> batch) override;

    std::map<std::string, Address> labels_;
};

/// Runs each test on Unicorn, and on the native engine where the host has it.
class OnEachEngine : public ::testing::TestWithParam<EngineChoice> {
protected:
    /// The Cortex-M4, M7 and M33 have an FPU; the M3 and M4 have bit-banding. Peripherals are unmodelled.
    [[nodiscard]] static MachineSpec spec(CoreModel core = CoreModel::CortexM3);
    /// `code` starts at `reset`.
    [[nodiscard]] static Rig assemble(const std::string& code, const MachineSpec& machine = spec()) {
        return {machine, {.assembly = "handler reset\n" + code}};
    }
};

// NOLINTBEGIN(bugprone-macro-parentheses): the argument names a type
#define EVERYCYCLE_ON_EACH_ENGINE(Suite)                                                                               \
    using Suite = OnEachEngine;                                                                                        \
    INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(EngineChoice::Unicorn, EngineChoice::Best),                    \
                             [](const auto& test) { return test.index == 0 ? "unicorn" : "default"; })
// NOLINTEND(bugprone-macro-parentheses)

/// A new, empty folder that goes with its owner.
struct ScratchFolder {
    ScratchFolder();
    ~ScratchFolder() { std::filesystem::remove_all(path); }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;

    std::filesystem::path path;
};

} // namespace everycycle::sim::cortex_m::testing
