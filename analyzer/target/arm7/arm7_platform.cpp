#include "arm7/encoding.hpp"
#include "program/arm7_image.hpp"
#include "program/text.hpp"
#include "target/arm7/image.hpp"
#include "target/catalogue.hpp"
#include "target/memory_map.hpp"
#include "target/peripherals/assembly.hpp"
#include "target/platform.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// The names of the source files with their folders, and of the firmware's own file, in lower case.
std::string names_in(const Program& program) {
    std::string names = program.path.filename().string();
    for (const std::string& file : program.files) {
        names += '\n' + file;
    }
    return lower_case(names);
}

TargetChoice choose_arm7_variant(const Settings& family, const Program& program, Address accessed) {
    const std::string names = names_in(program);
    const std::string reason = fmt::format("the code uses this family's register at {:#010x}", accessed);
    for (const Settings& variant : family.entries("variants")) {
        for (const Settings& word : variant.items()) {
            if (names.find(word.text()) != std::string::npos) {
                return {variant.key(), fmt::format("{}, and the file names {}", reason, word.text())};
            }
        }
    }
    return {family.key(), reason};
}

/// With the words of the image that lie in the LPC2000's system control block, which no instruction looks like.
std::set<Address> registers_used(const Program& program, const Audition& heard) {
    constexpr AddressRange system_control{0xE01F'C000, 0xE01F'C1FF};
    std::set<Address> used = heard.accesses;
    for (const Segment& segment : program.segments) {
        for (std::size_t offset = 0; offset < segment.bytes.size(); offset += 4) {
            if (const Address word = sim::arm7::word_in(std::span{segment.bytes}.subspan(offset));
                system_control.contains(word)) {
                used.insert(word);
            }
        }
    }
    return used;
}

TargetChoice choose_arm7_chip(const Program& program, const Audition& heard) {
    const std::set<Address> used = registers_used(program, heard);
    const Settings rules = std::ranges::find(built_in_files(), "recognition/arm7", &BuiltInFile::name)->parse();
    for (const Settings& family : rules.entries()) {
        if (heard.irq_vector == family.at("irq_vector").number()) {
            return choose_arm7_variant(family, program, *heard.irq_vector);
        }
        for (const Settings& place : family.items("registers")) {
            const auto found = used.lower_bound(place.items().front().number());
            if (found != used.end() && *found <= place.items().back().number()) {
                return choose_arm7_variant(family, program, *found);
            }
        }
    }
    return {"arm7tdmi", "the file holds ARM code, and its start-up uses no known chip's registers"};
}

std::vector<sim::arm7::MemoryBus> read_buses(const Settings& file) {
    std::vector<sim::arm7::MemoryBus> buses;
    for (const Settings& table : file.entries("memory")) {
        sim::arm7::MemoryBus& bus = buses.emplace_back();
        const std::uint32_t bits = table.number_or("bus_bits", 32);
        if (bits != 8 && bits != 16 && bits != 32) {
            table.at("bus_bits").fail("must be 8, 16 or 32");
        }
        bus.width = static_cast<sim::Width>(bits / 8);
        bus.reads_ahead = table.flag_or("reads_ahead", false);
        if (const Settings* waits = table.find("sequential_wait_states")) {
            bus.sequential_wait_states = waits->number(0, 63);
        }
    }
    return buses;
}

class Arm7Platform final : public Platform {
public:
    explicit Arm7Platform(Program& program) : program_(program) {}

    std::optional<TargetChoice> recognise() override {
        if (program_.architecture != Architecture::Arm7) {
            return std::nullopt;
        }
        return choose_arm7_chip(program_, heard());
    }

    void prepare(Target& target, const BoardOptions& options) override {
        crystal_is_given_ = options.clock.has_value();
        sim::MachineSpec& spec = target.spec;
        if (program_.floating) {
            const auto flash = std::ranges::find(spec.memories, sim::MemoryKind::Flash, &sim::MemorySpec::kind);
            program_.vector_table = program_.segments.front().address =
                flash != spec.memories.end() ? flash->range.first : 0;
            program_.floating = false;
        }
        if (target.fits_image) {
            fit_arm7_memory(spec, program_, heard().stacks);
        } else {
            check_image_fits(target, program_);
        }
        spec_ = plan_start_up(spec, program_);
        spec_.buses = read_buses(target.settings);
    }

    std::unique_ptr<sim::Core> make_core(sim::Machine& machine, sim::Terminals& /*terminals*/) override {
        auto core = sim::arm7::make_core(machine, spec_);
        core_ = core.get();
        return core;
    }

    void populate(const Target& target, sim::Machine& machine, sim::Terminals& terminals) override {
        const CrystalFinder finder = [](std::span<const Hertz> /*oscillators*/) { return std::nullopt; };
        assemble_chip(chip_.emplace(machine, terminals), target, crystal_is_given_ ? nullptr : finder);
        for (const Settings& bridge : target.settings.entries("bridges")) {
            add_bridge(bridge);
        }
        for (const Segment& segment : program_.segments) {
            machine.bus().load(segment.address, segment.bytes);
        }
        const sim::Memory* at_zero = machine.bus().memory_at(0);
        if (spec_.boot_window != 0 &&
            (at_zero == nullptr || at_zero->at(0) != machine.bus().memory_at(spec_.start)->at(spec_.start))) {
            machine.assume({.text = fmt::format("the core starts at the image's vectors at {:#010x}, and sees them at "
                                                "address 0 too",
                                                spec_.start)});
        }
    }

    [[nodiscard]] std::string register_name(Address address) const override { return name_register(*chip_, address); }
    [[nodiscard]] std::string exception_name(unsigned number) const override {
        return number < sim::arm7::first_line_number ? std::string{}
                                                     : name_interrupt(*chip_, number - sim::arm7::first_line_number);
    }
    [[nodiscard]] std::optional<Address> handler_of(unsigned number) const override {
        // The lines of a controller get their handlers as the firmware runs.
        return number < sim::arm7::first_line_number && program_.vector_table
                   ? arm7_vector_target(program_, *program_.vector_table + 4 * number)
                   : std::nullopt;
    }
    [[nodiscard]] std::string input_hint() const override { return describe_awaited_input(*chip_); }

private:
    const Audition& heard() { return heard_ ? *heard_ : heard_.emplace(audition(program_)); }

    /// An access across it takes some cycles of the core, and some ticks of the clock on its far side.
    void add_bridge(const Settings& table) {
        const AddressRange range = read_range(table);
        const unsigned fixed = table.number_or("wait_states", 0, 0, 63);
        const unsigned ticks = table.number_or("ticks", 0, 0, 15);
        const auto names = chip_->clock_names();
        const Settings* clock = table.find("clock");
        sim::ClockDomain& far = chip_->clock(clock != nullptr ? names[clock->choice(names)] : "core");
        const auto update = [this, range, fixed, ticks, &far] {
            const std::uint64_t rate = chip_->machine().clock().rate().value;
            const std::uint64_t divider = far.rate().value == 0 ? 1 : (rate + far.rate().value / 2) / far.rate().value;
            core_->set_device_waits(range, fixed + ticks * divider);
        };
        far.changed.connect(update);
        update();
    }

    Program& program_;
    std::optional<Audition> heard_;
    sim::arm7::Spec spec_;
    sim::arm7::Core* core_ = nullptr;
    bool crystal_is_given_ = false;
    std::optional<sim::Chip> chip_;
};

} // namespace

std::unique_ptr<Platform> make_arm7_platform(Program& program) { return std::make_unique<Arm7Platform>(program); }

} // namespace everycycle::analyzer
