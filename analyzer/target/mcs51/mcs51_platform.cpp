#include "machine/error.hpp"
#include "mcs51/address.hpp"
#include "mcs51/core.hpp"
#include "program/mcs51/flow.hpp"
#include "program/mcs51/image.hpp"
#include "program/text.hpp"
#include "report/units.hpp"
#include "target/catalogue.hpp"
#include "target/mcs51/derivative.hpp"
#include "target/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace everycycle::analyzer {
namespace {

namespace mcs51 = sim::mcs51;

/// The SFRs that a program names, in lower case, with their addresses.
using SfrNames = std::set<std::pair<std::string, std::uint16_t>>;

SfrNames sfr_names_of(const Program& program) {
    SfrNames names;
    for (const std::vector<Symbol>* symbols : {&program.symbols, &program.register_names}) {
        for (const Symbol& symbol : *symbols) {
            if (mcs51::sfr_space.contains(symbol.address)) {
                names.emplace(lower_case(symbol.name), mcs51::offset_of(symbol.address));
            }
        }
    }
    return names;
}

std::vector<std::string_view> signs_among(const Settings& table, const SfrNames& names) {
    std::vector<std::string_view> found;
    for (const Settings& sign : table.entries("signs")) {
        if (names.contains({lower_case(sign.key()), sign.number(0x80, 0xFF)})) {
            found.push_back(sign.key());
        }
    }
    return found;
}

std::vector<std::string_view> idioms_in(const Settings& table, const Program& program) {
    std::vector<std::string_view> found;
    for (const Settings& idiom : table.entries("idioms")) {
        std::vector<std::uint8_t> code;
        std::ranges::transform(idiom.items(), std::back_inserter(code),
                               [](const Settings& byte) { return byte.number(0, 0xFF); });
        if (std::ranges::any_of(program.segments, [&](const Segment& segment) {
                return !std::ranges::search(segment.bytes, code).empty();
            })) {
            found.push_back(idiom.key());
        }
    }
    return found;
}

/// The target for which its own file's table finds the most evidence.
template <typename Find>
std::optional<TargetChoice> best_supported(bool is_251, std::string_view phrase, Find find_evidence) {
    std::optional<TargetChoice> best;
    std::size_t most = 0;
    for (const BuiltInFile& file : built_in_files()) {
        const auto has = [&](std::string_view table) { return file.text.find(table) != std::string_view::npos; };
        if (!has("[mcs51]") || has("[mcs251]") != is_251) {
            continue;
        }
        const Settings settings = file.parse();
        std::vector<std::string_view> found = find_evidence(settings.at("mcs51"));
        if (found.size() > most) {
            most = found.size();
            found.resize(std::min<std::size_t>(most, 3));
            best = {std::string{file.name}, fmt::format("the firmware {} {}", phrase, fmt::join(found, ", "))};
        }
    }
    return best;
}

/// The part of external memory that is taken to hold devices, not variables: its top, and what lies far above the
/// last variable.
AddressRange external_devices(const Program& program) {
    constexpr Address top = 0xF000;
    constexpr Address room_for_variables = 0x2000;
    Address last_variable = program.symbols.empty() ? top : 0;
    for (const Symbol& symbol : program.symbols) {
        last_variable = mcs51::xdata_space.contains(symbol.address) ? mcs51::offset_of(symbol.address) : last_variable;
    }
    return {mcs51::xdata_space.first + std::min(top, last_variable + room_for_variables), mcs51::xdata_space.last};
}

/// Of the two, only Keil's stores the high byte first. A bare image names no file and no symbol.
mcs51::Compiler compiler_of(const Program& program) {
    if (program.big_endian) {
        return mcs51::Compiler::Keil;
    }
    const bool is_bare = program.files.empty() && program.symbols.empty() && program.register_names.empty();
    return is_bare ? mcs51::Compiler::Unknown : mcs51::Compiler::Sdcc;
}

class Mcs51Platform final : public Platform {
public:
    explicit Mcs51Platform(Program& program) : program_(program), declared_(program.architecture) {}

    std::optional<TargetChoice> recognise() override {
        const bool is_bare = declared_ == Architecture::Unknown;
        const bool is_251 = is_bare ? starts_like_mcs251(program_) : declared_ == Architecture::Mcs251;
        if (is_bare && !is_251 && !starts_like_mcs51(program_)) {
            return std::nullopt;
        }
        const SfrNames names = sfr_names_of(program_);
        if (auto named =
                best_supported(is_251, "names", [&](const Settings& table) { return signs_among(table, names); })) {
            return named;
        }
        if (auto shown = best_supported(is_251, "has code that",
                                        [this](const Settings& table) { return idioms_in(table, program_); })) {
            return shown;
        }
        if (is_251) {
            return TargetChoice{"80251", "it is 251 code, with no sign of a maker"};
        }
        const bool has_timer_2 =
            std::ranges::any_of(names, [](const auto& name) { return name.second >= 0xC8 && name.second <= 0xCD; });
        if (names.empty() || has_timer_2) {
            return TargetChoice{"8052", names.empty() ? "it is 8051 code, with no sign of a maker"
                                                      : "the firmware names timer 2, and no maker's SFR"};
        }
        return TargetChoice{"8051", "the firmware names neither timer 2 nor a maker's SFR"};
    }

    void prepare(Target& target, const BoardOptions& options) override {
        place_mcs51_image(program_);
        // Recognition is over, but these tables must still be sound.
        signs_among(target.settings.at("mcs51"), {});
        idioms_in(target.settings.at("mcs51"), {});
        spec_ = read_mcs51_derivative(target, target.architecture == Architecture::Mcs251 ? built_for() : Dialect{});
        if (spec_.is_251()) {
            set_dialect(program_, {spec_.mode, spec_.mcs251.long_frames});
            target.timing +=
                fmt::format("; {} mode, {}-byte interrupt frames",
                            spec_.mode == mcs51::Mode::Source ? "source" : "binary", spec_.mcs251.long_frames ? 4 : 2);
        }
        if (program_.functions.empty()) {
            name_mcs51_routines(program_);
        }
        spec_.compiler = spec_.mode == mcs51::Mode::Source ? mcs51::Compiler::Keil : compiler_of(program_);
        add_named_ports();
        if (!spec_.code_bank && !spec_.is_251()) {
            find_bank_switching();
        }
        if (target.crystal && !options.clock) {
            assumed_crystal_ = target.crystal;
        }
        if (spec_.clocks_per_cycle > 1) {
            target.timing += fmt::format("; a cycle is {} clocks", spec_.clocks_per_cycle);
        }
        target.spec.unmodelled.ranges = {external_devices(program_)};
        target.spec.clock = {spec_.reset_rate()};
    }

    std::unique_ptr<sim::Core> make_core(sim::Machine& machine, sim::Terminals& terminals) override {
        std::unique_ptr<mcs51::Core> core = mcs51::make_core(machine, terminals, spec_);
        core_ = core.get();
        return core;
    }

    void populate(const Target& /*target*/, sim::Machine& machine, sim::Terminals& /*terminals*/) override {
        for (const Segment& segment : program_.segments) {
            if (!core_->poke(segment.address, segment.bytes)) {
                throw InputError(fmt::format("{}: the bytes at {:#x} lie outside an 8051's code space",
                                             printable(program_.path.string()), segment.address));
            }
        }
        if (assumed_crystal_) {
            machine.assume(
                {.text = fmt::format("an external clock, if the firmware selects one, runs at {}; --clock sets another",
                                     format_frequency(*assumed_crystal_))});
        }
    }

    [[nodiscard]] std::string register_name(Address address) const override {
        const auto symbol = std::ranges::find(program_.symbols, address, &Symbol::address);
        return symbol != program_.symbols.end() ? symbol->name : format_address(program_.architecture, address);
    }
    [[nodiscard]] std::string exception_name(unsigned /*number*/) const override { return {}; }
    [[nodiscard]] std::optional<Address> handler_of(unsigned number) const override {
        // A short handler may stand at the vector itself.
        const Address vector = mcs51::code_address(static_cast<std::uint16_t>(8 * number + 3));
        return analyzer::mcs51::jump_target(program_, vector).value_or(vector);
    }
    [[nodiscard]] std::string input_hint() const override {
        const std::string input = core_->awaited_input();
        return input.empty() ? input : fmt::format("The firmware has been waiting for {}.", input);
    }

private:
    /// A 251 runs the 8051's code as it is in binary mode.
    [[nodiscard]] Dialect built_for() const {
        if (declared_ == Architecture::Mcs51) {
            return {mcs51::Mode::Binary, false};
        }
        return declared_ == Architecture::Mcs251 ? dialect_of(program_) : Dialect{likely_251_mode(program_)};
    }

    /// The SFR that the program calls so, made a modelled one. Empty if the target has something else there.
    std::optional<mcs51::Sfr> adopt_sfr(std::string_view name, bool is_port) {
        const auto symbol = std::ranges::find(program_.symbols, name, &Symbol::name);
        if (symbol == program_.symbols.end() || !mcs51::sfr_space.contains(symbol->address) || spec_.page_register) {
            return std::nullopt;
        }
        const mcs51::Sfr sfr = mcs51::offset_of(symbol->address);
        if (std::ranges::count(spec_.sfrs, sfr, &mcs51::SfrSpec::sfr) +
                std::ranges::count(spec_.sfrs, name, &mcs51::SfrSpec::name) >
            0) {
            return std::nullopt;
        }
        spec_.sfrs.push_back({.name = symbol->name,
                              .sfr = sfr,
                              .reset_value = static_cast<std::uint8_t>(is_port ? 0xFF : 0),
                              .is_port = is_port});
        return sfr;
    }

    /// So that a wait for one of their pins stays a wait.
    void add_named_ports() {
        for (const std::string_view name : {"P4", "P5", "P6", "P7"}) {
            adopt_sfr(name, true);
        }
    }

    /// How a board selects a bank is not in the file, but the routines that do it are: Keil's ?B_SWITCHn, or SDCC's,
    /// which write the SFR that the program calls PSBANK.
    void find_bank_switching() {
        for (unsigned bank = 0; bank < mcs51::bank_count; ++bank) {
            const std::string name = fmt::format("?B_SWITCH{}", bank);
            const auto routine = std::ranges::find_if(program_.functions, [&](const Function& function) {
                return function.name == name || std::ranges::count(function.aliases, name) > 0;
            });
            if (routine != program_.functions.end()) {
                spec_.bank_switches[mcs51::offset_of(routine->entry)] = bank;
            }
        }
        if (const std::optional<mcs51::Sfr> selector =
                spec_.bank_switches.empty() ? adopt_sfr("PSBANK", false) : std::nullopt) {
            spec_.code_bank = mcs51::Formula{mcs51::Bits{*selector, 0x0F}};
        }
    }

    Program& program_;
    /// What the file said, before the target was chosen.
    Architecture declared_;
    mcs51::Spec spec_;
    std::optional<Hertz> assumed_crystal_;
    mcs51::Core* core_ = nullptr;
};

} // namespace

std::unique_ptr<Platform> make_mcs51_platform(Program& program) { return std::make_unique<Mcs51Platform>(program); }

} // namespace everycycle::analyzer
