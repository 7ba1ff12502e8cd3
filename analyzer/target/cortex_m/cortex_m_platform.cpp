#include "cortex_m/core.hpp"
#include "target/cortex_m/boot_rom.hpp"
#include "target/cortex_m/chip_choice.hpp"
#include "target/cortex_m/clock_follower.hpp"
#include "target/cortex_m/core_choice.hpp"
#include "target/cortex_m/crystal.hpp"
#include "target/cortex_m/memory_fit.hpp"
#include "target/cortex_m/priority_bits.hpp"
#include "target/cortex_m/softdevice.hpp"
#include "target/peripherals/assembly.hpp"

#include <algorithm>

namespace everycycle::analyzer {
namespace {

sim::CortexMSpec read_cortex_m(const Settings& table, sim::CoreModel core) {
    using enum sim::CoreModel;
    using Fpu = sim::CortexMSpec::Fpu;
    const bool armv6m = core == CortexM0 || core == CortexM0Plus;
    const unsigned most_bits = armv6m || core == CortexM23 ? 2 : 8;
    const unsigned most_interrupts = armv6m ? 32 : 240;
    sim::CortexMSpec spec{
        .priority_bits = static_cast<std::uint8_t>(table.number_or("priority_bits", most_bits, 2, most_bits)),
        .interrupts = static_cast<std::uint16_t>(table.number_or("interrupts", most_interrupts, 1, most_interrupts)),
        .bit_banding = table.flag_or("bit_banding", false)};
    spec.systick_divider = static_cast<std::uint8_t>(table.number_or("systick_divider", 0, 0, 255));
    spec.revision = static_cast<std::uint8_t>(table.number_or("revision", spec.revision, 0, 2));
    spec.slow_multiplier = table.flag_or("slow_multiplier", false);
    spec.one_code_port = table.flag_or("one_code_port", false);
    if (const Settings* fpu = table.find("fpu")) {
        spec.fpu = static_cast<Fpu>(fpu->choice({"none", "single", "double"}));
        const Fpu most = core == CortexM7                        ? Fpu::Double
                         : core == CortexM4 || core == CortexM33 ? Fpu::Single
                                                                 : Fpu::None;
        if (spec.fpu > most) {
            fpu->fail("this core cannot have such an FPU");
        }
    }
    return spec;
}

class CortexMPlatform final : public Platform {
public:
    explicit CortexMPlatform(Program& program) : program_(program), image_(program) {}

    std::optional<TargetChoice> recognise() override {
        if (image_.program().architecture != Architecture::CortexM && !image_.has_vector_table()) {
            return std::nullopt;
        }
        image_.place(std::nullopt);
        const TargetChoice core = choose_core(image_);
        return choose_chip(image_, core.name).value_or(core);
    }

    void prepare(Target& target, const BoardOptions& options) override {
        crystal_is_given_ = options.clock.has_value();
        sim::MachineSpec& spec = target.spec;
        const Settings* table = target.settings.find("cortex_m");
        const Settings none;
        spec.cortex_m = read_cortex_m(table != nullptr ? *table : none, spec.core);
        if (table == nullptr || table->find("priority_bits") == nullptr) {
            const std::uint8_t most = spec.cortex_m.priority_bits;
            spec.cortex_m.priority_bits = std::min(most, priority_bits_of_freertos(program_).value_or(most));
        }

        const auto flash = std::ranges::find(spec.memories, sim::MemoryKind::Flash, &sim::MemorySpec::kind);
        image_.place(flash != spec.memories.end() ? std::optional(flash->range.first) : std::nullopt);
        spec.cortex_m.vector_table = image_.vector_table();
        if (target.fits_image) {
            fit_memory(spec, image_);
        } else {
            check_fit(target, image_);
        }
        if (const Settings* rom = target.settings.find("boot_rom");
            rom != nullptr && rom->choice({"none", "rp2040"}) == 1) {
            add_rp2040_boot_rom(program_);
        }
    }

    std::unique_ptr<sim::Core> make_core(sim::Machine& machine, sim::Terminals& /*terminals*/) override {
        return sim::cortex_m::make_core(machine);
    }

    void populate(const Target& target, sim::Machine& machine, sim::Terminals& terminals) override {
        const CrystalFinder finder = [this](std::span<const Hertz> oscillators) {
            return find_crystal(image_, oscillators);
        };
        assemble_chip(chip_.emplace(machine, terminals), target, crystal_is_given_ ? nullptr : finder);
        if (target.fits_image && !crystal_is_given_ && target.settings.find("peripherals") == nullptr) {
            follow_system_core_clock(machine, image_.program());
        }
        for (const Segment& segment : image_.program().segments) {
            machine.bus().load(segment.address, segment.bytes);
        }
        stand_in_for_softdevice(image_.program(), machine);
    }

    [[nodiscard]] std::string register_name(Address address) const override { return name_register(*chip_, address); }
    [[nodiscard]] std::string exception_name(unsigned number) const override {
        constexpr unsigned first_interrupt = 16;
        return number < first_interrupt ? std::string{} : name_interrupt(*chip_, number - first_interrupt);
    }
    [[nodiscard]] std::optional<Address> handler_of(unsigned number) const override {
        const auto vector = program_.word_at(chip_->machine().spec().cortex_m.vector_table + 4 * number);
        return vector ? std::optional{*vector & ~1U} : std::nullopt;
    }
    [[nodiscard]] std::string input_hint() const override { return describe_awaited_input(*chip_); }

private:
    Program& program_;
    CortexMImage image_;
    bool crystal_is_given_ = false;
    std::optional<sim::Chip> chip_;
};

} // namespace

std::unique_ptr<Platform> make_cortex_m_platform(Program& program) {
    return std::make_unique<CortexMPlatform>(program);
}

} // namespace everycycle::analyzer
