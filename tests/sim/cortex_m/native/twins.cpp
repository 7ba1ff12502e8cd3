#include "sim/cortex_m/native/twins.hpp"

#include "cortex_m/core.hpp"
#include "machine/error.hpp"
#include "machine/sample.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <random>

namespace everycycle::sim::cortex_m::testing {

namespace {

MachineSpec with_engine(MachineSpec spec, EngineChoice engine) {
    spec.engine = engine;
    return spec;
}

/// Also writes each mark in full, and leaves out the samples whose number depends on how a run was sliced.
std::vector<TraceEvent> unrolled(const std::vector<TraceEvent>& trace) {
    std::vector<TraceEvent> events;
    SampleReader samples;
    for (std::size_t index = 0; index < trace.size(); index += places_of(trace[index].kind)) {
        const TraceEvent& event = trace[index];
        if (has_sample(event.kind) || is_mark(event.kind)) {
            samples.read(&event);
            if (is_mark(event.kind)) {
                const auto sample = std::bit_cast<std::array<TraceEvent, Sample::slots>>(samples.total().counts);
                events.push_back({.cycle = samples.cycle(), .to = marked_address(event), .kind = TraceKind::Mark});
                events.insert(events.end(), sample.begin(), sample.end());
            }
            continue;
        }
        if (event.kind != TraceKind::Repeat) {
            events.push_back(event);
            continue;
        }
        for (std::uint64_t count = std::uint64_t{event.link} * event.number; count > 0; --count) {
            TraceEvent again = events[events.size() - event.number];
            again.cycle += event.to;
            events.push_back(again);
        }
    }
    return events;
}

template <typename T, typename Describe>
void compare_lists(std::string& report, const char* what, const std::vector<T>& referee, const std::vector<T>& native,
                   Describe describe) {
    if (referee == native) {
        return;
    }
    const auto [left, right] = std::ranges::mismatch(referee, native);
    report += fmt::format("{} {}: Unicorn {}; native {}\n", what, left - referee.begin(),
                          left == referee.end() ? "none" : describe(*left),
                          right == native.end() ? "none" : describe(*right));
}

std::vector<std::uint32_t> ram_words(Rig& rig) {
    std::vector<std::uint32_t> words((Rig::stack_top - Rig::ram) / 4);
    for (const Memory& memory : rig.machine.bus().memories()) {
        if (memory.kind == MemoryKind::Ram) {
            std::memcpy(&words[(memory.range.first - Rig::ram) / 4], memory.bytes.data(), memory.bytes.size());
        }
    }
    return words;
}

std::string differences(Rig& referee, Rig& native) {
    std::string report;
    if (referee.machine.now() != native.machine.now()) {
        report += fmt::format("cycle: Unicorn {}; native {}\n", referee.machine.now(), native.machine.now());
    }
    for (const RegisterValue& reg : referee.machine.core().registers()) {
        if (native.reg(reg.name) != reg.value) {
            report += fmt::format("{}: Unicorn {:08x}; native {:08x}\n", reg.name, reg.value, native.reg(reg.name));
        }
    }
    if (referee.machine.counting() && referee.machine.core().counters() != native.machine.core().counters()) {
        report += "the counters differ\n";
    }
    compare_lists(report, "RAM word", ram_words(referee), ram_words(native),
                  [](std::uint32_t word) { return fmt::format("{:08x}", word); });
    compare_lists(report, "cost", referee.machine.core().costs(), native.machine.core().costs(),
                  [](const InstructionCost& cost) {
                      return fmt::format("at {:x}, {} times, {} taken, {}", cost.address, cost.executions, cost.taken,
                                         cost.cycles.parts);
                  });
    compare_lists(report, "event", unrolled(std::exchange(referee.trace, {})),
                  unrolled(std::exchange(native.trace, {})), [](const TraceEvent& event) {
                      return fmt::format("kind {} at cycle {} to {:x}, link {:x}, sp {:x}",
                                         static_cast<int>(event.kind), event.cycle, event.to, event.link, event.sp);
                  });
    return report;
}

} // namespace

Twins::Twins(const MachineSpec& spec, const Rig::Source& source)
    : referee(with_engine(spec, EngineChoice::Unicorn), source),
      native(with_engine(spec, EngineChoice::Native), source) {}

void Twins::start_at(const std::string& label) {
    for (Rig* rig : {&referee, &native}) {
        rig->machine.reset();
        rig->machine.core().set_register("PC", (*rig)[label]);
        rig->machine.core().clear_costs();
    }
}

::testing::AssertionResult Twins::agree_after(Cycles cycles, Cycles longest_slice) {
    const Cycles limit = referee.machine.now() + cycles;
    std::mt19937_64 random(slice_seed_++);
    stop = referee.run(limit);
    Stop other;
    do {
        other = native.run(native.machine.now() + std::min(limit - native.machine.now(), 1 + random() % longest_slice));
    } while (other.reason == StopReason::Limit && native.machine.now() < limit);

    std::string report = differences(referee, native);
    if (stop.reason != other.reason || stop.address != other.address || stop.message != other.message) {
        report += fmt::format("stop: Unicorn \"{}\" at {:x}; native \"{}\" at {:x}\n", stop.message, stop.address,
                              other.message, other.address);
    }
    return report.empty() ? ::testing::AssertionSuccess() : ::testing::AssertionFailure() << report;
}

void OnBothEngines::SetUp() {
    try {
        const Machine machine(with_engine(spec(CoreModel::CortexM3), EngineChoice::Native), make_core);
    } catch (const InputError& error) {
        GTEST_SKIP() << error.what();
    }
}

MachineSpec OnBothEngines::spec(CoreModel core, const FlashSpec& flash) {
    constexpr Address second_bank = Rig::ram + 0x2000;
    MachineSpec machine{.core = core, .flash = flash, .walks_before_translation = 0};
    machine.memories = {{"flash", {0, 0x3FFFF}, MemoryKind::Flash},
                        {"slow RAM", {Rig::ram, second_bank - 1}, MemoryKind::Ram, 1},
                        {"RAM", {second_bank, Rig::stack_top - 1}}};
    machine.unmodelled.ranges = {{0x4000'0000, 0x5FFF'FFFF}};
    machine.cortex_m.fpu = core == CoreModel::CortexM7 ? CortexMSpec::Fpu::Double : CortexMSpec::Fpu::Single;
    return machine;
}

} // namespace everycycle::sim::cortex_m::testing
