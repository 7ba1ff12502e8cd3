#include "session.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"
#include "report/units.hpp"
#include "session/state.hpp"
#include "views/instruction_bounds.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

Program load_all_images(const SessionOptions& options) {
    Program program = load_program(options.firmware, options.symbols);
    for (const ImageFile& image : options.further_images) {
        merge_program(program, load_program(image));
    }
    return program;
}

/// A replay may run in another folder. A file that is missing keeps the name that the user gave, for the message.
std::filesystem::path anchored(const std::filesystem::path& path) {
    std::error_code absent;
    return std::filesystem::exists(path, absent) ? std::filesystem::absolute(path) : path;
}

BoardOptions board_options(const SessionOptions& options, const Program& program) {
    return {.target =
                lower_case(options.target).ends_with(".toml") ? anchored(options.target).string() : options.target,
            .clock = options.clock,
            .flash_wait = options.flash_wait,
            .engine = options.engine,
            .host_folder = options.host_folder,
            .strict = options.strict,
            .stubs = place_stubs(options.stubs, program),
            .svd = options.svd ? std::optional{anchored(*options.svd)} : std::nullopt};
}

Recipe replayable(const Run& run) {
    if (run.recipe.board.host_folder) {
        throw InputError("this run cannot be replayed, as its firmware could read and write files of the host");
    }
    return run.recipe;
}

std::vector<std::uint8_t> bytes_of(std::string_view text) { return {text.begin(), text.end()}; }

} // namespace

Session::Session(const SessionOptions& options) {
    Program program = load_all_images(options);
    Recipe recipe{.board = board_options(options, program), .workload = options.workload};
    state_ = std::make_unique<State>(std::move(program), std::move(recipe));
    state_->stubs = options.stubs;
    set_limit(options.limit);
    set_timeline(options.timeline);
}

Session::Session(const Run& run) : state_(std::make_unique<State>(*run.program, replayable(run))) {
    for (const Row& row : run.profile.ranges) {
        if (row.kind == RowKind::Code) {
            add_range({row.name, row.addresses});
        }
    }
}

Session::~Session() = default;

const std::shared_ptr<const Program>& Session::program() const { return state_->simulation->program(); }

Run Session::snapshot() {
    Simulation& simulation = state_->at_rest();
    const Stop stop = state_->runner->last_stop();
    return {.program = program(),
            .target = target(),
            .stop = stop,
            .call_stack = simulation.call_stack(stop.address),
            .profile = simulation.profile(stop.reason == StopReason::Exit || stop.reason == StopReason::Halted),
            .assumptions = simulation.assumptions(),
            .timeline = simulation.timeline(),
            .calls = simulation.profiler().tracker().call_log(cycles()),
            .region_passes = simulation.marks().log(),
            .recipe = simulation.recipe()};
}

TargetSummary Session::target() const {
    TargetSummary summary = state_->simulation->board().summary();
    summary.model = state_->simulation->machine().spec().core;
    return summary;
}

void Session::on_console(std::function<void(std::string_view)> listener) {
    state_->simulation->machine().console = std::move(listener);
}

void Session::on_itm(std::function<void(unsigned, std::string_view)> listener) {
    state_->simulation->machine().itm = std::move(listener);
}

void Session::type(std::string_view bytes) {
    state_->simulation->journal().act({.kind = JournalEntry::Kind::Typed, .bytes = bytes_of(bytes)});
}
void Session::on_input_wanted(std::function<std::string()> source) {
    state_->simulation->journal().input_source = std::move(source);
}

void Session::on_breakpoint(std::function<bool(Address)> listener) {
    state_->controls.on_breakpoint = std::move(listener);
}

void Session::on_progress(std::function<void()> listener) { state_->controls.on_progress = std::move(listener); }
Triggers& Session::triggers() { return state_->controls.triggers; }

Stop Session::go(std::optional<Address> until) {
    return go_to_any(until ? std::vector{*until} : std::vector<Address>{});
}
Stop Session::go_to_any(std::span<const Address> until) { return state_->ready_runner().go(until); }
Stop Session::step_into(StepSize size) { return state_->ready_runner().step(size, false); }
Stop Session::step_over(StepSize size) { return state_->ready_runner().step(size, true); }
Stop Session::step_out() { return state_->ready_runner().step_out(); }
Stop Session::go_to_cycle(Cycles cycle) { return state_->runner->go_to_cycle(cycle); }

Stop Session::go_to_slowest(const Row& row) {
    if (row.inclusive.passes == 0) {
        throw InputError(fmt::format("{} has finished no pass", row.name));
    }
    const Stop stop = go_to_cycle(row.slowest_start);
    // A handler's pass begins with the entry sequence, before its first instruction.
    const bool is_there = row.addresses == AddressRange{} || row.addresses.contains(pc());
    return stop.reason != StopReason::Until || is_there ? stop : step_into(StepSize::Instruction);
}

Stop Session::measure(CycleSpan span, TimelineOptions timeline) {
    if (Stop stop = go_to_cycle(span.start); stop.reason != StopReason::Until) {
        return stop;
    }
    reset_figures();
    set_timeline(std::move(timeline));
    return go_to_cycle(span.end);
}

void Session::interrupt() { state_->controls.interrupted = true; }

void Session::reset() {
    state_->at_rest().journal().act({.kind = JournalEntry::Kind::Reset});
    state_->runner->revive();
    state_->runner->set_limit(state_->limit);
}

bool Session::was_just_reset() const { return state_->simulation->journal().reset_at() == cycles(); }

void Session::set_limit(std::optional<Duration> limit) {
    state_->limit = limit;
    state_->runner->set_limit(limit);
}

Cycles Session::cycles() const { return state_->simulation->machine().now(); }
Picoseconds Session::time() const { return state_->simulation->machine().clock().now(); }
Hertz Session::clock() const { return state_->simulation->machine().clock().rate(); }

std::span<const NamedRange> Session::ranges() const { return state_->simulation->ranges(); }
void Session::add_range(NamedRange range) { state_->at_rest().profiler().add_range(std::move(range)); }
void Session::kill_ranges(std::span<const std::size_t> indexes) { state_->at_rest().profiler().kill_ranges(indexes); }
Probes& Session::probes() { return state_->at_rest().probes(); }
void Session::reset_figures() { state_->at_rest().reset_figures(); }
void Session::set_timeline(TimelineOptions options) { state_->at_rest().set_timeline(std::move(options)); }
const TimelineOptions& Session::timeline_options() const { return state_->simulation->timeline_options(); }

void Session::check_instruction_start(Address address) const {
    const Program& image = *program();
    Simulation& simulation = *state_->simulation;
    const auto around = instruction_around(image, simulation.lookup(), simulation.machine().spec().core, address);
    if (!around) {
        return;
    }
    // A debugger or the firmware may have written other code there.
    std::vector<std::uint8_t> present(around->size());
    if (simulation.core().peek(around->first, present) &&
        std::ranges::equal(present, image.bytes_at(around->first).first(present.size()))) {
        const auto text = [&](Address each) { return format_address(image.architecture, each); };
        throw InputError(fmt::format("{} is in the middle of the instruction at {}; the next one is at {}",
                                     text(address), text(around->first), text(around->last + 1)));
    }
}

std::span<const Address> Session::breakpoints() const { return state_->runner->breakpoints(); }
void Session::set_breakpoints(std::vector<Address> addresses) {
    state_->at_rest();
    state_->runner->set_breakpoints(std::move(addresses));
}

Address Session::pc() const { return state_->simulation->core().pc(); }
std::vector<Location> Session::call_stack() { return state_->at_rest().call_stack(pc()); }
std::vector<sim::RegisterValue> Session::registers() const { return state_->simulation->core().registers(); }

void Session::set_register(std::string_view name, std::uint32_t value) {
    const Address before = pc();
    state_->at_rest().journal().act({.kind = JournalEntry::Kind::Register, .value = value, .bytes = bytes_of(name)});
    if (pc() != before) {
        state_->runner->revive();
    }
}

void Session::read_memory(Address address, std::span<std::uint8_t> bytes) const {
    if (!state_->simulation->core().peek(address, bytes)) {
        throw InputError(fmt::format("there is no memory to read at {:#x}", address));
    }
}

void Session::write_memory(Address address, std::span<const std::uint8_t> bytes) {
    state_->simulation->journal().act(
        {.kind = JournalEntry::Kind::Memory, .value = address, .bytes = {bytes.begin(), bytes.end()}});
}

} // namespace everycycle::analyzer
