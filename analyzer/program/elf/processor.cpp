#include "program/elf/processor.hpp"

#include "program/arm7_image.hpp"
#include "program/builder.hpp"
#include "program/elf/cursor.hpp"
#include "program/text.hpp"
#include "program/vector_table.hpp"

#include <algorithm>
#include <array>

namespace everycycle::analyzer::elf {
namespace {

/// Tags of "Addenda to, and Errata in, the ABI for the Arm Architecture", section 3.3.
enum AttributeTag : std::uint8_t {
    FileScope = 1,
    CpuRawName = 4,
    CpuName = 5,
    CpuArch = 6,
    CpuArchProfile = 7,
    FpArch = 10,
    Compatibility = 32
};

struct BuildAttributes {
    std::string_view cpu_name;
    std::uint32_t arch = 0;
    std::uint32_t profile = 0;
    std::uint32_t fp_arch = 0;
};

BuildAttributes read_file_attributes(Cursor tags) {
    BuildAttributes attributes;
    while (!tags.empty()) {
        const std::uint32_t tag = tags.varying();
        const bool is_text = tag == CpuRawName || tag == CpuName || (tag > Compatibility && tag % 2 == 1);
        const std::uint32_t number = is_text ? 0 : tags.varying();
        const std::string_view text = is_text || tag == Compatibility ? tags.text() : "";
        switch (tag) {
        case CpuName: attributes.cpu_name = text; break;
        case CpuArch: attributes.arch = number; break;
        case CpuArchProfile: attributes.profile = number; break;
        case FpArch: attributes.fp_arch = number; break;
        default: break;
        }
    }
    return attributes;
}

BuildAttributes read_build_attributes(std::string_view bytes) {
    Cursor section{bytes, "the section .ARM.attributes"};
    if (section.empty() || section.byte() != 'A') {
        return {};
    }
    while (!section.empty()) {
        Cursor vendor = section.take(section.fixed(4) - 4);
        if (vendor.text() == "aeabi" && !vendor.empty() && vendor.byte() == FileScope) {
            return read_file_attributes(vendor.take(vendor.fixed(4) - 5));
        }
    }
    return {};
}

std::string_view architecture_name(const BuildAttributes& attributes) {
    switch (attributes.arch) {
    case 2: return "armv4t";
    case 10: return attributes.profile == 'M' ? "armv7-m" : "";
    case 11:
    case 12: return "armv6-m";
    case 13: return "armv7e-m";
    case 16: return "armv8-m.base";
    case 17: return "armv8-m.main";
    case 21: return "armv8.1-m.main";
    default: return "";
    }
}

/// What follows an option in a recorded command line, in lower case.
std::string option_value(std::string_view command, std::string_view option) {
    const std::size_t found = command.find(option);
    command.remove_prefix(found == std::string_view::npos ? command.size() : found + option.size());
    return lower_case(take_until(command, {" \n\0", 3}));
}

/// "cortex-m4.fp.sp" and "cortex-m4+nofp" become "cortex-m4". Empty for what names no processor.
std::string processor_name(std::string name) {
    if (name.starts_with("cortex-m0+")) {
        return "cortex-m0plus";
    }
    name.resize(std::min(name.find_first_of(".+"), name.size()));
    if (name.starts_with("cortex-m") && name.ends_with('f')) {
        name.pop_back();
    }
    return name.starts_with("cortex-") || name.starts_with("arm7") ? printable(name) : "";
}

/// For a program linked with the toolchain's default script, which expects a debugger to start it at its entry.
void supply_vector_table(const ElfFile& file, Program& program) {
    constexpr Address stack_top = 0x2100'0000;
    constexpr Address vectors = 256;
    // Such a program takes the FPU to be on: ldr r0, =CPACR; ldr r1, =0xF00000; str r1, [r0]; ldr r0, =entry; bx r0.
    const std::array<std::uint32_t, 6> enable_fpu{0x4903'4802, 0x4803'6001, 0x4700,
                                                  0xE000'ED88, 0xF0'0000,   file.entry()};
    // Where the program itself is at 0, far from both its heap and its stack.
    const Address table =
        program.segments.front().address >= 4 * (vectors + enable_fpu.size()) ? 0 : stack_top - (8 << 20);

    std::vector<std::uint32_t> words{stack_top, program.uses_fpu ? table + 4 * vectors + 1 : file.entry()};
    words.resize(vectors);
    words.insert(words.end(), enable_fpu.begin(), enable_fpu.end());
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(words.data());
    program.segments.push_back({table, {bytes, bytes + 4 * words.size()}});
    program.segments = join_segments(std::move(program.segments));
    program.vector_table = table;
    for (const auto& section : file.sections()) {
        if (section && section->writable) {
            program.ram.push_back(section->range);
        }
    }
    program.notes.emplace_back(
        "the file has no vector table, so it starts at its entry point, with no handler for any exception");
}

/// From each $t to the next $a, or to the end of its section.
void mark_thumb_code(std::span<const ElfSymbol> symbols, Program& program) {
    std::vector<const ElfSymbol*> marks;
    for (const ElfSymbol& symbol : symbols) {
        if (symbol.is_mapping() && symbol.section != nullptr && symbol.section->range.contains(symbol.address) &&
            (symbol.name.starts_with("$t") || symbol.name.starts_with("$a"))) {
            marks.push_back(&symbol);
        }
    }
    std::ranges::stable_sort(marks, {}, &ElfSymbol::address);
    for (auto mark = marks.begin(); mark != marks.end(); ++mark) {
        const std::uint64_t section_end = std::uint64_t{(*mark)->section->range.last} + 1;
        const std::uint64_t end =
            mark + 1 == marks.end() ? section_end : std::min<std::uint64_t>(mark[1]->address, section_end);
        if ((*mark)->name.starts_with("$t") && end > (*mark)->address) {
            add_thumb_code(program, {(*mark)->address, static_cast<Address>(end - 1)});
        }
    }
}

} // namespace

void identify_processor(const ElfFile& file, std::span<const ElfSymbol> symbols, std::string_view producer,
                        Program& program) {
    const BuildAttributes attributes = read_build_attributes(file.section_bytes(".ARM.attributes"));
    for (const std::string& name :
         {processor_name(option_value(producer, "-mcpu=")),
          processor_name(option_value(file.section_bytes(".comment"), "--cpu=")),
          processor_name(lower_case(attributes.cpu_name)), std::string{architecture_name(attributes)}}) {
        program.cpu = program.cpu.empty() ? name : program.cpu;
    }
    if (attributes.profile == 'A' || attributes.profile == 'R' || program.cpu.starts_with("cortex-a") ||
        program.cpu.starts_with("cortex-r")) {
        throw InputError{"it is built for a Cortex-A or Cortex-R, not for a Cortex-M"};
    }
    // Keil's linker writes its attributes as the name of a symbol.
    program.uses_fpu =
        attributes.fp_arch != 0 || std::ranges::any_of(symbols, [](const ElfSymbol& symbol) {
            return symbol.name.starts_with("BuildAttributes$$") && symbol.name.find("$VFP") != std::string_view::npos;
        });

    const std::optional<Address> vectors = find_vector_table(program);
    const bool has_arm_code = std::ranges::any_of(symbols, [](const ElfSymbol& symbol) { return symbol.name == "$a"; });
    const bool starts_with_arm =
        !program.segments.empty() && has_arm7_vectors(program, program.segments.front().address);
    const bool may_be_arm7 =
        starts_with_arm || (!vectors && file.entry() % 2 == 0 && (has_arm_code || !program.cpu.empty()));
    const bool is_arm7 = program.cpu.find("-m") == std::string::npos && may_be_arm7;
    program.architecture = is_arm7 ? Architecture::Arm7 : Architecture::CortexM;
    if (is_arm7 && !program.segments.empty()) {
        mark_thumb_code(symbols, program);
        const bool has_entry = !starts_with_arm && !program.bytes_at(file.entry() & ~1U).empty();
        program.vector_table = has_entry ? file.entry() : program.segments.front().address;
    }
    if (program.architecture == Architecture::CortexM && !program.segments.empty()) {
        // A table with a mistake in it is still the one that the chip would start from.
        program.vector_table = vectors.value_or(program.segments.front().address);
        const Address reset = program.word_at(*program.vector_table + 4).value_or(0);
        const bool starts_with_code = std::ranges::any_of(symbols, [&](const ElfSymbol& symbol) {
            return symbol.name == "$t" && symbol.address == program.vector_table;
        });
        if (!vectors && (starts_with_code || program.bytes_at(reset & ~1U).empty()) && file.entry() % 2 == 1 &&
            !program.bytes_at(file.entry()).empty()) {
            supply_vector_table(file, program);
        }
    }
}

} // namespace everycycle::analyzer::elf
