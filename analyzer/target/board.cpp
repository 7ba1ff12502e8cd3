#include "target/board.hpp"

#include "machine/error.hpp"
#include "report/units.hpp"
#include "target/catalogue.hpp"
#include "target/platform.hpp"
#include "target/svd.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace everycycle::analyzer {
namespace {

struct PlatformKind {
    Architecture architecture;
    std::string_view name;
    /// Null where the architecture's files can be read but not run.
    std::unique_ptr<Platform> (*make)(Program&);
};

/// An image that does not say what it is for is offered to each in turn.
constexpr std::array platform_kinds{
    PlatformKind{Architecture::CortexM, "Cortex-M", make_cortex_m_platform},
    PlatformKind{Architecture::C166, "C166", make_c166_platform},
    PlatformKind{Architecture::Mcs51, "8051", make_mcs51_platform},
    PlatformKind{Architecture::Mcs251, "251", make_mcs51_platform},
    PlatformKind{Architecture::Arm7, "ARM7", make_arm7_platform},
};

const PlatformKind& platform_kind(Architecture architecture) {
    return *std::ranges::find(platform_kinds, architecture, &PlatformKind::architecture);
}

} // namespace

struct Board::State {
    void choose(Program& program, const std::string& name) {
        std::string recognised;
        const Recogniser recogniser = [&] { return recognised = recognise(program); };
        target = load_target(name.empty() ? recogniser() : name, recogniser);
        if (recognised.empty()) {
            reason = "as asked for";
        } else {
            reason = name.empty() ? reason : fmt::format("it extends {}, since {}", recognised, reason);
            // Parts that share a target differ in their memories, and the image knows best which one it is for.
            target.fits_image = true;
        }
        const PlatformKind& kind = platform_kind(target.architecture);
        const bool is_successor =
            program.architecture == Architecture::Mcs51 && target.architecture == Architecture::Mcs251;
        if (program.architecture != Architecture::Unknown && program.architecture != target.architecture &&
            !is_successor) {
            throw InputError(fmt::format("{}: the firmware is for the {} architecture, and the target {} is of the {}",
                                         program.path.string(), platform_kind(program.architecture).name, target.name,
                                         kind.name));
        }
        if (platform_architecture != target.architecture) {
            platform = kind.make(program);
        }
    }

    std::string recognise(Program& program) {
        for (const PlatformKind& kind : platform_kinds) {
            if (kind.make == nullptr && program.architecture == kind.architecture) {
                throw InputError(fmt::format("{}: the firmware is for the {} architecture, which is not simulated",
                                             program.path.string(), kind.name));
            }
            if (kind.make == nullptr ||
                (program.architecture != kind.architecture && program.architecture != Architecture::Unknown)) {
                continue;
            }
            platform = kind.make(program);
            if (auto choice = platform->recognise()) {
                platform_architecture = kind.architecture;
                reason = std::move(choice->reason);
                return choice->name;
            }
        }
        throw InputError(fmt::format("{}: cannot tell which processor this is for, since it starts with no vector "
                                     "table; name one with --target",
                                     program.path.string()));
    }

    void apply(const BoardOptions& options) {
        sim::MachineSpec& spec = target.spec;
        if (options.clock && target.crystal) {
            target.crystal = options.clock;
        } else if (options.clock) {
            spec.clock = *options.clock;
        }
        spec.forced_flash_wait = options.flash_wait;
        spec.flash.wait_states = options.flash_wait.value_or(spec.flash.wait_states);
        spec.engine = options.engine;
        spec.host_folder = options.host_folder;
        spec.unmodelled.strict = options.strict;
        spec.stubs = options.stubs;
        if (options.svd && target.architecture != Architecture::CortexM && target.architecture != Architecture::Arm7) {
            throw InputError("--svd is for Cortex-M and ARM7 chips");
        }
        if (options.svd) {
            described = read_svd(read_input_file(*options.svd));
            described.apply(spec.unmodelled);
        }
    }

    Target target;
    std::string reason;
    RegisterDescription described;
    // The machine's devices refer to these two, and the platform's own events to the machine's scheduler.
    sim::Terminals terminals;
    std::optional<sim::Machine> machine;
    std::unique_ptr<Platform> platform;
    Architecture platform_architecture = Architecture::Unknown;
};

Board::Board(Program& program, const BoardOptions& options) : state_(std::make_unique<State>()) {
    State& state = *state_;
    state.choose(program, options.target);
    Target& target = state.target;
    program.architecture = target.architecture;
    state.apply(options);
    const Hertz clock = target.spec.clock;
    state.terminals.crystal = target.crystal.value_or(clock).value;
    state.platform->prepare(target, options);

    sim::Machine& machine = state.machine.emplace(
        target.spec, [&state](sim::Machine& made) { return state.platform->make_core(made, state.terminals); });
    machine.console_input = [&line = state.terminals.console] {
        return line.has_input() ? std::optional{line.take()} : std::nullopt;
    };
    if (!options.clock && !target.crystal) {
        machine.assume({.text = fmt::format("the clock runs at {}; --clock sets another", format_frequency(clock))});
    }
    state.platform->populate(target, machine, state.terminals);
    target.settings.reject_unknown_keys();
    machine.reset();
}

Board::~Board() = default;

sim::Machine& Board::machine() { return *state_->machine; }

sim::Terminals& Board::terminals() { return state_->terminals; }

TargetSummary Board::summary() const {
    const Target& target = state_->target;
    const auto capacity = [&target](sim::MemoryKind kind) {
        std::uint64_t bytes = 0;
        for (const sim::MemorySpec& memory : target.spec.memories) {
            bytes += memory.kind == kind && !target.fits_image ? memory.range.size() : 0;
        }
        return bytes;
    };
    return {.name = target.name,
            .core = target.core,
            .timing = target.timing,
            .reason = state_->reason,
            .clock = state_->machine->clock().rate(),
            .flash_bytes = capacity(sim::MemoryKind::Flash),
            .ram_bytes = capacity(sim::MemoryKind::Ram)};
}

std::string Board::register_name(Address address) const {
    const std::string name = state_->platform->register_name(address);
    return name.empty() ? state_->described.register_name(address) : name;
}

std::string Board::exception_name(unsigned number) const {
    std::string name = state_->platform->exception_name(number);
    name = name.empty() ? state_->described.exception_name(number) : name;
    return name.empty() ? state_->machine->core().exception_name(number) : name;
}

std::optional<Address> Board::handler_of(unsigned number) const { return state_->platform->handler_of(number); }

std::string Board::input_hint() const { return state_->platform->input_hint(); }

std::vector<TargetListing> list_targets() {
    std::vector<TargetListing> listings;
    for (const std::string_view name : target_names()) {
        const Target target = load_target(std::string(name));
        listings.push_back({target.name, target.core, target.timing, target.description});
    }
    return listings;
}

} // namespace everycycle::analyzer
