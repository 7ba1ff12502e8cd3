#include "analyzer/store/full_run.hpp"

namespace everycycle::analyzer {
namespace {

Figures figures_from(Cycles base) { return {base, Seconds(base / 8e6), base + 1, base + 2, base + 3, base + 4}; }

Row row_from(RowKind kind, std::string name, Cycles base) {
    return {.kind = kind,
            .name = std::move(name),
            .module = "main.c",
            .addresses = {0x100, 0x17F},
            .calls = base,
            .self = figures_from(base + 10),
            .inclusive = figures_from(base + 20),
            .elapsed = figures_from(base + 30),
            .causes = {{base + 1, 2, 3, 4, 5, 6, 7, 8}},
            .histogram = {{1, 2, 3}, {64, 65, base}},
            .slowest_start = base + 40};
}

Program full_program() {
    return {.path = "build/pump.elf",
            .architecture = Architecture::CortexM,
            .floating = true,
            .segments = {{0x100, {0x00, 0xBF, 0x00, 0xFF}}, {0xFFFF'FFFF, {1}}},
            .ram = {{0x2000'0000, 0x2000'03FF}},
            .vector_table = 0x100,
            .cpu = "cortex-m4",
            .uses_fpu = true,
            .big_endian = true,
            .second_encoding = {{0x100, 0x101}},
            .functions =
                {{"'); DROP TABLE run; --", {"_Z1fv", "größe"}, 0x100, {{0x100, 0x11F}, {0x160, 0x17F}}, 1, {{1, 7}}},
                 {"bare", {}, 0x120, {{0x120, 0x15F}}, 0, {}}},
            .modules = {{"libc.a"}, {"main.c"}},
            .symbols = {{"counter", 0x2000'0000, 4}},
            .files = {"src/pump.h", "src/main.c"},
            .lines = {{{0x100, 0x103}, {1, 8}}},
            .statements = {{0x102, {1, 8}, 5, true}},
            .inlined = {{{0x102, 0x103}, 0}},
            .inlined_functions = {{"prime", {{0, 3}}}},
            .debug_files = {{0x7F, 0, 0xFF}},
            .marks = {{0x102, true, "parse", "main.c", 8}},
            .notes = {"a note"}};
}

Profile full_profile() {
    using enum Context::Kind;
    const std::vector<Row> rest{row_from(RowKind::Unspecified, "<unspecified>", 1),
                                row_from(RowKind::Idle, "<idle>", 2)};
    const auto rows = [&](std::vector<Row> code) {
        code.insert(code.end(), rest.begin(), rest.end());
        return code;
    };
    Row region = row_from(RowKind::Code, "parse", 1000);
    region.counters = {21, 22, 23, 24, {{25, 26, 27, 28, 29, 30, 31, 32}}};
    return {.cycles = never,
            .instructions = 5'000'000'000,
            .seconds = Seconds(0.1),
            .functions =
                rows({row_from(RowKind::Code, "'); DROP TABLE run; --", 100), row_from(RowKind::Code, "bare", 200)}),
            .modules = rows({row_from(RowKind::Code, "libc.a", 300), row_from(RowKind::Code, "main.c", 400)}),
            .ranges = rows({row_from(RowKind::Code, "loop", 500)}),
            .instruction_costs = {{0x100, 9, 4, {{8, 7, 6, 5, 4, 3, 2, 1}}}, {0x102, never, 0, {}}},
            .call_paths = {{{}, {Task, 0}, 0, 1, 2, 3}, {0, {Task, 0}, 1, 4, 5, 6}, {{}, {Interrupt, 0}, 1, 7, 8, 9}},
            .tasks = {{"idle", true, 11, figures_from(600), {72, 1}}},
            .interrupts = {{"bare", "SysTick", 15, 12, figures_from(700), figures_from(800), figures_from(900)}},
            .system = {0.25, {{33, 0x102}}, {96, 2}},
            .load = {{"full", "serve", Seconds{1}, 9, 5, 3, 2, 1, 4, Seconds{2}, Seconds{3}, Seconds{4}, Seconds{5},
                      Seconds{6}, Seconds{7}, Seconds{8}, Seconds{9}}},
            .regions = {region},
            .unmatched_marks = {{UnmatchedMark::Kind::NotEnded, "parse", 0x102, "bare", "main.c", 8, 3}},
            .costs_by_value = {{"bare", "R0 / 2.0", true, {{-1.5, 4, 2, 30, 10, 20}}, 5}},
            .unrecorded = 77};
}

Workload full_workload() {
    using namespace std::chrono_literals;
    return {"load.toml",
            7,
            {{"bare"},
             {"full",
              Stimulus::Kind::Adc,
              "AIN0",
              {{1, 2}, {3}},
              {0.5, -1},
              1us,
              Stimulus::Timing::Fixed,
              {2us, 3us},
              4us,
              5us,
              6us,
              7,
              "serve",
              8us,
              9,
              "refuse",
              true,
              10}}};
}

} // namespace

Run full_run() {
    const Location place{0x102, "bare", "src/main.c", 8};
    BoardOptions board{.target = "stm32f407", .clock = Hertz{8'000'000}, .flash_wait = 5, .strict = true};
    board.stubs = {{0x120, 1, 200}};
    board.svd = "chip.svd";
    return {
        .program = std::make_shared<Program>(full_program()),
        .target = {"stm32f407", "cortex-m4", "estimate", "asked for", Hertz{168'000'000}, sim::CoreModel::CortexM4,
                   1 << 20, 1 << 17},
        .stop = {StopReason::Exit, 0x102, -3, "two\nlines"},
        .call_stack = {place, {0x140}},
        .profile = full_profile(),
        .assumptions = {{"it is ready", place, "RCC.CR", 0x4002'3800, 0x8000'0000}, {"no more is known"}},
        .timeline = {512,
                     true,
                     {{"gain", 0x2000'0004, 8, Watch::Type::Float}, {"late", 0, 1, Watch::Type::Unsigned, 3, 2}},
                     {{{3, 515},
                       Seconds(1),
                       Seconds(2),
                       300,
                       {{1, 2, 3, 4, 5, 6, 7, 8}},
                       {{{Context::Kind::Interrupt, 0}, 36, 2, 48}},
                       {{1, 36}},
                       {-1.5, std::nullopt}}}},
        .recipe = {
            .board = board,
            .journal = {{0, {7, 3, 0x20, 2, 1, 0, 2, 4, 0, 0}}},
            .span = {3, 515},
            .probe_changes = {{3, ProbeChange::Kind::Add, {Probe::Kind::Return, {0x120, 0x124}, {0x122}, "bare", "R0"}},
                              {9, ProbeChange::Kind::Kill, {}, 1}},
            .workload = full_workload()}};
}

} // namespace everycycle::analyzer
