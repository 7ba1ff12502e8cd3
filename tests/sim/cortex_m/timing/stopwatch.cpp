#include "sim/cortex_m/timing/stopwatch.hpp"

#include "cortex_m/instruction.hpp"

#include <fmt/format.h>

namespace everycycle::sim::cortex_m::testing {

namespace {

/// The long store lets the queue fill.
constexpr std::string_view timed_sequence = R"(
    ldr r0, =RAM + 0x8000; mov sp, r0
    ldr r4, =RAM; str r4, [r4]; ldr r6, =RAM + 0x40; str r6, [r6]; movs r7, #0x10
    movs r0, #3; movs r1, #3; movs r2, #3; movs r3, #3; movs r5, #0
    {setup}
    .balign 16
    nop; nop; nop; nop; isb; {settle}
begin{index}:
    {code}
end{index}:
    mov r7, r7; b 9f; .ltorg; 9:
)";

constexpr std::string_view called_functions = R"(
    b .
    handler leaf; bx lr
    handler framed; push {r4, lr}; pop {r4, pc}
)";

} // namespace

std::vector<ByCause<Cycles>> time_each(const MachineSpec& spec, const std::vector<Sequence>& sequences) {
    const Features features = features_of(spec);
    std::string program = features.fp ? "handler reset; put CPACR, 0xF00000; vmov s0, r0" : "handler reset";
    for (std::size_t index = 0; index < sequences.size(); ++index) {
        program += fmt::format(timed_sequence, fmt::arg("index", index), fmt::arg("setup", sequences[index].setup),
                               fmt::arg("settle", features.main ? "stmdb sp, {r0-r12}" : "nop; nop"),
                               fmt::arg("code", sequences[index].code));
    }
    Rig rig(spec, {.assembly = program.append(called_functions)});
    std::vector<ByCause<Cycles>> times(sequences.size());
    for (std::size_t index = 0; index < sequences.size(); ++index) {
        rig.run_to(fmt::format("begin{}", index));
        rig.machine.core().clear_costs();
        const Cycles start = rig.machine.now();
        rig.run_to(fmt::format("end{}", index));
        for (const InstructionCost& cost : rig.machine.core().costs()) {
            times[index].add(cost.cycles);
        }
        EXPECT_EQ(times[index].total(), rig.machine.now() - start) << sequences[index].code;
    }
    return times;
}

void expect_cycles(const MachineSpec& spec, const std::vector<Sequence>& sequences) {
    const std::vector<ByCause<Cycles>> times = time_each(spec, sequences);
    for (std::size_t index = 0; index < sequences.size(); ++index) {
        const Sequence& sequence = sequences[index];
        EXPECT_EQ(times[index].total(), sequence.cycles) << sequence.code << " after " << sequence.setup;
        if (sequence.lost) {
            const auto [cause, cycles] = *sequence.lost;
            EXPECT_EQ(times[index][cause], cycles) << sequence.code;
            EXPECT_EQ(times[index][Cause::Execution], sequence.cycles - cycles) << sequence.code;
        }
    }
}

ByCause<Cycles> steady_cycles(const MachineSpec& spec, const std::string& code, unsigned count) {
    const auto repeated = [&](unsigned times) { return Sequence{fmt::format(".rept {}; {}; .endr", times, code)}; };
    const std::vector<ByCause<Cycles>> times = time_each(spec, {repeated(count), repeated(2 * count)});
    ByCause<Cycles> difference;
    std::ranges::transform(times[1].parts, times[0].parts, difference.parts.begin(), std::minus{});
    return difference;
}

} // namespace everycycle::sim::cortex_m::testing
