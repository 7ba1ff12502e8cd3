#include "sim/cortex_m/rig.hpp"

#include "cortex_m/core.hpp"

#include <cstdlib>
#include <fmt/format.h>
#include <fstream>

namespace everycycle::sim::cortex_m::testing {

namespace {

constexpr std::string_view rig_prelude = R"(
    .syntax unified
    .thumb
    .equ RAM, 0x20000000
    .equ ITM, 0xE0000000; .equ DWT_CTRL, 0xE0001000; .equ DWT_CYCCNT, 0xE0001004
    .equ SYST_CSR, 0xE000E010; .equ SYST_RVR, 0xE000E014; .equ SYST_CVR, 0xE000E018
    .equ ISER, 0xE000E100; .equ ICER, 0xE000E180; .equ ISPR, 0xE000E200; .equ ICPR, 0xE000E280
    .equ IABR, 0xE000E300; .equ IPR, 0xE000E400; .equ STIR, 0xE000EF00
    .equ ICSR, 0xE000ED04; .equ VTOR, 0xE000ED08; .equ AIRCR, 0xE000ED0C; .equ SCR, 0xE000ED10; .equ CCR, 0xE000ED14
    .equ SHPR3, 0xE000ED20; .equ SHCSR, 0xE000ED24; .equ CFSR, 0xE000ED28; .equ HFSR, 0xE000ED2C
    .equ BFAR, 0xE000ED38; .equ CPACR, 0xE000ED88; .equ FPCCR, 0xE000EF34
    .macro handler name
        .balign 4; .global \name; .thumb_func
        \name:
    .endm
    .macro put address, value
        ldr r6, =\address; ldr r7, =\value; str r7, [r6]
    .endm
    .macro get register, address
        ldr r6, =\address; ldr \register, [r6]
    .endm
)";

constexpr std::string_view rig_vectors = R"(
    .word 0x20010000, reset, nmi, hard_fault, mem_manage, bus_fault, usage_fault, 0, 0, 0, 0, svc, 0, 0
    .word pend_sv, sys_tick, irq0, irq1, irq2, irq3
    handler unhandled
    b .
    .irp name, nmi, hard_fault, mem_manage, bus_fault, usage_fault, svc, pend_sv, sys_tick, irq0, irq1, irq2, irq3
        .weak \name; .thumb_set \name, unhandled
    .endr
)";

const char* compiler_flags(CoreModel core) {
    switch (core) {
    case CoreModel::CortexM0:
    case CoreModel::CortexM0Plus: return "-mcpu=cortex-m0";
    case CoreModel::CortexM23: return "-mcpu=cortex-m23";
    case CoreModel::CortexM3: return "-mcpu=cortex-m3";
    case CoreModel::CortexM33: return "-mcpu=cortex-m33 -mfloat-abi=softfp";
    default: return "-mcpu=cortex-m7 -mfloat-abi=softfp";
    }
}

} // namespace

ScratchFolder::ScratchFolder() {
    std::string name = std::filesystem::temp_directory_path() / "everycycle-XXXXXX";
    path = mkdtemp(name.data());
}

Rig::Rig(const MachineSpec& spec, const Source& source) : machine(spec, make_core) {
    const ScratchFolder folder;
    std::ofstream(folder.path / "vectors.s") << rig_prelude << rig_vectors;
    std::ofstream(folder.path / "code.s") << rig_prelude << source.assembly << '\n';
    std::ofstream(folder.path / "code.c") << source.c;
    const std::string command = fmt::format(
        "cd '{}' && arm-none-eabi-gcc -mthumb -nostdlib {} vectors.s code.s {} -e reset -Ttext=0 -Tdata=0x20001000 && "
        "arm-none-eabi-objcopy -O binary -j .text -j .rodata a.out flash && "
        "arm-none-eabi-nm a.out > labels{}",
        folder.path.string(), compiler_flags(spec.core), source.c.empty() ? "" : "code.c " + source.c_flags,
        source.c.empty() ? "" : " && arm-none-eabi-objcopy -O binary -j .data a.out ram");
    if (std::system(command.c_str()) != 0) {
        throw std::runtime_error("the test's program does not build");
    }
    for (const auto& [name, address] : {std::pair{"flash", 0U}, {"ram", 0x2000'1000U}}) {
        std::ifstream image(folder.path / name, std::ios::binary);
        machine.bus().load(address, std::vector<std::uint8_t>(std::istreambuf_iterator<char>(image), {}));
    }
    std::ifstream labels(folder.path / "labels");
    Address address = 0;
    for (std::string type, name; labels >> std::hex >> address >> type >> name;) {
        labels_[name] = address;
    }

    machine.console = [this](std::string_view bytes) { console += bytes; };
    machine.trace().connect(this);
    machine.reset();
}

void Rig::run_to(const std::string& label) {
    machine.set_breakpoints({(*this)[label]});
    const Stop stop = run(machine.now() + patience);
    machine.set_breakpoints({});
    EXPECT_EQ(stop.reason, StopReason::Breakpoint) << stop.message;
    EXPECT_EQ(stop.address, (*this)[label]) << label;
}

std::uint32_t Rig::reg(std::string_view name) {
    const auto values = machine.core().registers();
    return values.at(std::ranges::find(values, name, &RegisterValue::name) - values.begin()).value;
}

InstructionCost Rig::cost(const std::string& label) {
    const auto costs = machine.core().costs();
    const auto found = std::ranges::find(costs, (*this)[label], &InstructionCost::address);
    return found == costs.end() ? InstructionCost{} : *found;
}

std::vector<TraceEvent> Rig::events(TraceKind kind) const {
    std::vector<TraceEvent> found;
    std::ranges::copy_if(trace, std::back_inserter(found), [&](const TraceEvent& event) { return event.kind == kind; });
    return found;
}

std::vector<unsigned> Rig::entries() const {
    std::vector<unsigned> numbers;
    std::ranges::transform(events(TraceKind::ExceptionEntry), std::back_inserter(numbers), &TraceEvent::number);
    return numbers;
}

std::size_t Rig::consume(std::span<const TraceEvent> batch) {
    std::ranges::copy(batch, std::back_inserter(trace));
    return 0;
}

MachineSpec OnEachEngine::spec(CoreModel core) {
    using enum CoreModel;
    MachineSpec machine{.core = core, .clock = {1'000'000}, .engine = GetParam(), .walks_before_translation = 0};
    machine.memories = {{"flash", {0, 0xFFFF}, MemoryKind::Flash}, {"ram", {Rig::ram, Rig::stack_top - 1}}};
    machine.unmodelled.ranges = {{0x4000'0000, 0x5FFF'FFFF}};
    machine.cortex_m.bit_banding = core == CortexM3 || core == CortexM4;
    if (core == CortexM4 || core == CortexM7 || core == CortexM33) {
        machine.cortex_m.fpu = core == CortexM7 ? CortexMSpec::Fpu::Double : CortexMSpec::Fpu::Single;
    }
    return machine;
}

} // namespace everycycle::sim::cortex_m::testing
