#include "session.hpp"

#include "machine/error.hpp"
#include "session/runner.hpp"
#include "session/simulation.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer {
namespace {

Program load_all_images(const SessionOptions& options) {
    Program program = load_program(options.firmware, options.symbols);
    for (const ImageFile& image : options.further_images) {
        merge_program(program, load_program(image));
    }
    return program;
}

BoardOptions board_options(const SessionOptions& options, const Program& program) {
    std::vector<sim::Stub> stubs;
    for (const StubOption& stub : options.stubs) {
        stubs.push_back({Lookup{program}.function(stub.function).entry, stub.result, stub.cycles});
    }
    return {.target = options.target,
            .clock = options.clock,
            .flash_wait = options.flash_wait,
            .engine = options.engine,
            .host_folder = options.host_folder,
            .strict = options.strict,
            .stubs = std::move(stubs),
            .svd = options.svd};
}

} // namespace

struct Session::State {
    State(const SessionOptions& options, Program program)
        : board(board_options(options, program)), simulation(std::move(program), board), runner(simulation),
          limit(options.limit) {
        runner.set_limit(limit);
    }

    BoardOptions board;
    Simulation simulation;
    Runner runner;
    std::optional<Duration> limit;
    std::function<std::string()> input_source;
};

Session::Session(const SessionOptions& options) : state_(std::make_unique<State>(options, load_all_images(options))) {
    state_->simulation.board().terminals().console.wanted.connect([this] {
        if (const std::string bytes = state_->input_source ? state_->input_source() : ""; !bytes.empty()) {
            type(bytes);
        }
    });
}

Session::~Session() = default;

const std::shared_ptr<const Program>& Session::program() const { return state_->simulation.program(); }

Run Session::snapshot() {
    Simulation& simulation = state_->simulation;
    const Stop stop = state_->runner.last_stop();
    return {.program = program(),
            .target = target(),
            .stop = stop,
            .call_stack = simulation.call_stack(stop.address),
            .profile = simulation.profile(),
            .assumptions = simulation.assumptions()};
}

TargetSummary Session::target() const {
    TargetSummary summary = state_->simulation.board().summary();
    summary.model = state_->simulation.machine().spec().core;
    return summary;
}

void Session::on_console(std::function<void(std::string_view)> listener) {
    state_->simulation.machine().console = std::move(listener);
}

void Session::type(std::string_view bytes) { state_->simulation.board().terminals().console.send(bytes); }
void Session::on_input_wanted(std::function<std::string()> source) { state_->input_source = std::move(source); }

void Session::on_breakpoint(std::function<bool(Address)> listener) {
    state_->runner.on_breakpoint = std::move(listener);
}

void Session::on_progress(std::function<void()> listener) { state_->runner.on_progress = std::move(listener); }

Stop Session::go(std::optional<Address> until) { return state_->runner.go(until); }
Stop Session::step_into(StepSize size) { return state_->runner.step(size, false); }
Stop Session::step_over(StepSize size) { return state_->runner.step(size, true); }
Stop Session::step_out() { return state_->runner.step_out(); }
void Session::interrupt() { state_->runner.interrupt(); }

void Session::reset() {
    state_->simulation.machine().reset();
    state_->runner.revive();
    state_->runner.set_limit(state_->limit);
}

void Session::set_limit(std::optional<Duration> limit) {
    state_->limit = limit;
    state_->runner.set_limit(limit);
}

Cycles Session::cycles() const { return state_->simulation.machine().now(); }
Seconds Session::seconds() const { return state_->simulation.machine().clock().now(); }

std::span<const NamedRange> Session::ranges() const { return state_->simulation.ranges(); }
void Session::add_range(NamedRange range) { state_->simulation.profiler().add_range(std::move(range)); }
void Session::kill_ranges(std::span<const std::size_t> indexes) { state_->simulation.profiler().kill_ranges(indexes); }
void Session::reset_figures() { state_->simulation.reset_figures(); }

std::span<const Address> Session::breakpoints() const { return state_->runner.breakpoints(); }
void Session::set_breakpoints(std::vector<Address> addresses) { state_->runner.set_breakpoints(std::move(addresses)); }

Address Session::pc() const { return state_->simulation.core().pc(); }
std::vector<sim::RegisterValue> Session::registers() const { return state_->simulation.core().registers(); }

void Session::set_register(std::string_view name, std::uint32_t value) {
    const Address before = pc();
    if (!state_->simulation.core().set_register(name, value)) {
        throw InputError(fmt::format("this core has no register '{}'", name));
    }
    if (pc() != before) {
        state_->runner.revive();
    }
}

void Session::read_memory(Address address, std::span<std::uint8_t> bytes) const {
    if (!state_->simulation.core().peek(address, bytes)) {
        throw InputError(fmt::format("there is no memory to read at {:#x}", address));
    }
}

void Session::write_memory(Address address, std::span<const std::uint8_t> bytes) {
    if (!state_->simulation.core().poke(address, bytes)) {
        throw InputError(fmt::format("there is no memory to write at {:#x}", address));
    }
}

} // namespace everycycle::analyzer
