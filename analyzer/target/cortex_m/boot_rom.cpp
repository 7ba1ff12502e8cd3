#include "target/cortex_m/boot_rom.hpp"

#include "program/elf/elf.hpp"
#include "program/loader.hpp"

asm(".pushsection .rodata\n"
    "everycycle_rp2040_rom: .incbin \"" RP2040_ROM "\"\n"
    "everycycle_rp2040_rom_end:\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) const char everycycle_rp2040_rom[], everycycle_rp2040_rom_end[];

namespace everycycle::analyzer {

void add_rp2040_boot_rom(Program& program) {
    Program rom = read_elf({"", {everycycle_rp2040_rom, everycycle_rp2040_rom_end}});
    if (!program.bytes_at(rom.segments.front().address).empty()) {
        return;
    }
    rom.vector_table.reset();
    rom.symbols.clear();
    for (Module& module : rom.modules) {
        module.name = "<boot ROM>";
    }
    rom.notes = {
        "the boot ROM is a stand-in: its rom_ functions give the same results, but take other times than the chip's"};
    merge_program(program, std::move(rom));
}

} // namespace everycycle::analyzer
