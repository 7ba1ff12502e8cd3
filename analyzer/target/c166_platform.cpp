#include "c166/core.hpp"
#include "machine/error.hpp"
#include "program/c166/image.hpp"
#include "program/text.hpp"
#include "report/units.hpp"
#include "target/c166_derivative.hpp"
#include "target/peripherals/models.hpp"
#include "target/platform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

namespace everycycle::analyzer {
namespace {

constexpr Address xc166_flash = 0xC0'0000;

/// The bytes of start-up code for the C166S V2, with `any` for those that vary.
bool has_v2_start_up(const Program& program) {
    constexpr int any = -1;
    // MOV SP,#top then MOV SPSEG,#segment; and MOV TCONCS0,Rn.
    const std::array<std::vector<int>, 2> idioms{
        {{0xE6, 0x09, any, any, 0xE6, 0x86, any, 0x00}, {0xF6, any, 0x10, 0xEE}}};
    const std::vector<c166::Vector> vectors = c166::vectors_of(program);
    std::span<const std::uint8_t> code = program.bytes_at(vectors.empty() ? 0 : vectors.front().handler);
    code = code.first(std::min<std::size_t>(code.size(), 512));
    return std::ranges::any_of(idioms, [&](const std::vector<int>& idiom) {
        return !std::ranges::search(code, idiom, [](int byte, int wanted) {
                    return wanted == any || byte == wanted;
                }).empty();
    });
}

class C166Platform final : public Platform {
public:
    explicit C166Platform(Program& program) : program_(program) {}

    std::optional<TargetChoice> recognise() override {
        place_binary();
        if (program_.architecture != Architecture::C166 && !c166::starts_like_c166(program_)) {
            return std::nullopt;
        }
        for (const std::string_view name : {"CPUCON1", "SPSEG", "VECSEG"}) {
            if (std::ranges::count(program_.symbols, name, &Symbol::name) > 0) {
                return TargetChoice{"xc164", fmt::format("the firmware names {}, which the C166S V2 has", name)};
            }
        }
        if (c166::vector_table_of(program_) >= xc166_flash) {
            return TargetChoice{"xc164", "its vectors lie in the flash of the XC166 family"};
        }
        if (has_v2_start_up(program_)) {
            return TargetChoice{"xc164", "its start-up code sets registers of the C166S V2"};
        }
        return TargetChoice{"c167", "it is C166 code, with no sign of the C166S V2"};
    }

    void prepare(Target& target, const BoardOptions& options) override {
        place_binary();
        program_.floating = false;
        require_within_space(target);
        if (program_.functions.empty()) {
            c166::name_routines(program_);
        }
        spec_ = read_c166_derivative(target);
        name_sfrs(target.settings.at("c166"));
        spec_.vectors = c166::vector_table_of(program_);
        spec_.follows_loader = spec_.vectors != 0 && (spec_.vectors != xc166_flash || !spec_.v2);
        spec_.variables = program_.ram;
        // The core attaches them itself, around the registers that it models.
        spec_.registers = std::exchange(target.spec.unmodelled.ranges, {});
        if (spec_.crystal) {
            target.spec.clock = {std::max<std::uint64_t>(spec_.crystal->value / 2, 1)};
        }
        assumes_crystal_ = spec_.crystal && !options.clock;
    }

    std::unique_ptr<sim::Core> make_core(sim::Machine& machine, sim::Terminals& terminals) override {
        std::unique_ptr<sim::c166::Core> core = sim::c166::make_core(machine, terminals, spec_);
        core_ = core.get();
        return core;
    }

    void populate(const Target& target, sim::Machine& machine, sim::Terminals& /*terminals*/) override {
        for (const Segment& segment : program_.segments) {
            core_->load(segment.address, segment.bytes);
        }
        attach_surroundings(core_->surroundings(), target.settings);
        if (assumes_crystal_) {
            machine.assume({.text = fmt::format("the crystal runs at {}; --clock sets another",
                                                format_frequency(*spec_.crystal))});
        }
        if (spec_.follows_loader) {
            machine.assume(
                {.text = fmt::format("a boot loader or a monitor stops the watchdog, and passes reset and the "
                                     "interrupts on to the vectors at 0x{:06X}",
                                     spec_.vectors)});
        }
        if (std::ranges::count(program_.symbols, "PLLCON0", &Symbol::name) > 0) {
            machine.assume(
                {.text = "the firmware is for an XE166 or XC2000, whose clocks and interrupts are not modelled"});
        }
        if (!spec_.external_bus) {
            machine.assume(
                {.text = "all memory is as fast as that on the chip; --target c167-romless times an external bus"});
        }
    }

    [[nodiscard]] std::string register_name(Address address) const override {
        const auto symbol = std::ranges::find(program_.symbols, address, &Symbol::address);
        return symbol != program_.symbols.end() ? symbol->name : std::string{};
    }
    [[nodiscard]] std::string exception_name(unsigned /*number*/) const override { return {}; }
    [[nodiscard]] std::optional<Address> handler_of(unsigned number) const override {
        const std::vector<c166::Vector> vectors = c166::vectors_of(program_);
        const auto number_of = [&](const c166::Vector& each) { return (each.jump.first - spec_.vectors) / 4; };
        // Firmware for the V2 may space its vectors out as it starts. One at an odd place shows that it does not.
        const bool is_dense =
            !spec_.v2 || std::ranges::any_of(vectors, [&](const auto& each) { return number_of(each) % 2 != 0; });
        const auto vector = std::ranges::find(vectors, number, number_of);
        return is_dense && vector != vectors.end() ? std::optional{vector->handler} : std::nullopt;
    }
    [[nodiscard]] std::string input_hint() const override {
        const std::string input = core_->awaited_input();
        return input.empty() ? input : fmt::format("The firmware has been waiting for {}.", input);
    }

private:
    /// A raw binary whose reset vector leads into the XC166 family's flash belongs there.
    void place_binary() {
        constexpr std::uint8_t far_jump = 0xFA;
        const std::span<const std::uint8_t> start = program_.bytes_at(0);
        if (program_.floating && start.size() >= 2 && start[0] == far_jump && start[1] >= xc166_flash >> 16) {
            program_.segments.front().address = xc166_flash;
        }
    }

    /// The program's own names come first.
    void name_sfrs(const Settings& table) {
        std::set<std::string> taken;
        for (const Symbol& symbol : program_.symbols) {
            taken.insert(lower_case(symbol.name));
        }
        for (const Function& function : program_.functions) {
            taken.insert(lower_case(function.name));
        }
        const auto add = [&](const std::string& name, std::optional<Address> address) {
            if (address && taken.insert(lower_case(name)).second) {
                program_.symbols.push_back({printable(name), *address, 2});
            }
        };
        for (const sim::c166::PortSpec& port : spec_.ports) {
            add(port.name, port.data);
            add("D" + port.name, port.direction);
        }
        for (const Settings& sfr : table.entries("sfrs")) {
            add(sfr.key(), sfr.number(0, 0xFFFE));
        }
        std::ranges::stable_sort(program_.symbols, {}, &Symbol::address);
    }

    void require_within_space(const Target& target) const {
        constexpr Address last = sim::c166::address_space.last;
        if (program_.segments.back().end() - 1 > last) {
            throw InputError(fmt::format("{}: the bytes at {:#x} lie outside the 16 MB of a C166",
                                         printable(program_.path.string()), program_.segments.back().address));
        }
        for (const std::string_view key : {"memory", "unmodelled"}) {
            for (const Settings& table : target.settings.entries(key)) {
                if (read_range(table).last > last) {
                    table.fail("lies outside the 16 MB of a C166");
                }
            }
        }
    }

    Program& program_;
    sim::c166::Spec spec_;
    bool assumes_crystal_ = false;
    sim::c166::Core* core_ = nullptr;
};

} // namespace

std::unique_ptr<Platform> make_c166_platform(Program& program) { return std::make_unique<C166Platform>(program); }

} // namespace everycycle::analyzer
