#include "program/loader.hpp"

#include "machine/error.hpp"
#include "program/architecture.hpp"
#include "program/arm7_image.hpp"
#include "program/builder.hpp"
#include "program/formats.hpp"
#include "program/mcs51/image.hpp"
#include "program/mcs51/sdcc_marks.hpp"
#include "program/text.hpp"
#include "program/vector_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace everycycle::analyzer {
namespace {

using namespace std::string_view_literals;

/// What people open by mistake, by its first bytes.
constexpr auto mistaken_files = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"!<arch>\n", "a library of unlinked objects; give the linker's output"},
    {"MZ\x90", "a Windows program, not firmware"},
    {"PK\x03\x04", "a ZIP archive; unpack it first"},
    {"\x1F\x8B\x08", "compressed with gzip; unpack it first"},
    {"SQLite format 3", "a database, not firmware; `everycycle report` opens a saved run"},
    {"version https://git-lfs", "a Git LFS pointer; fetch the file itself with `git lfs pull`"},
    {"UF2\nWQ]\x9E", "a UF2 file; give the ELF file that it was made from"},
    {"S00", "in Motorola's S-record format; convert it with `objcopy -I srec -O ihex`"},
    {"\xFF\xFE:\0"sv, "an Intel HEX file saved as UTF-16; save it as ASCII or UTF-8"},
    {"\xFE\xFF\0:"sv, "an Intel HEX file saved as UTF-16; save it as ASCII or UTF-8"},
});

template <typename Format> const Format* format_of(std::span<const Format> formats, const InputFile& file) {
    const auto found = std::ranges::find_if(formats, [&](const Format& each) { return each.recognises(file.content); });
    return found != formats.end() ? &*found : nullptr;
}

/// Runs a reader, and puts the file's name before its complaint.
template <typename Reader> Program naming_file(const std::filesystem::path& path, Reader read) {
    try {
        return read();
    } catch (const InputError& error) {
        throw InputError{fmt::format("{}: {}", printable(path.string()), error.what())};
    }
}

Program read_raw_binary(const InputFile& file, bool has_address) {
    for (const auto& [signature, description] : mistaken_files) {
        if (file.content.starts_with(signature)) {
            throw InputError{fmt::format("it is {}", description)};
        }
    }
    if (format_of(symbol_formats(), file) != nullptr) {
        throw InputError{"it holds names but no code; give the HEX or binary image, and this file with --symbols"};
    }
    Program program{.segments = {{0, {file.content.begin(), file.content.end()}}}};
    const std::optional<Address> address = linked_address(program);
    const bool is_text = std::ranges::all_of(file.content, [](unsigned char c) { return c >= '\t' && c != 0xFF; });
    if (!address && !has_address && (is_text || lower_case(file.path.extension().string()) != ".bin")) {
        throw InputError{"it is not in a known firmware format (ELF, Intel HEX, OMF) and starts with no vector table; "
                         "if it is a raw binary, give its address as FILE@ADDRESS"};
    }
    // Until a file with its names has had its say.
    program.floating = true;
    program.segments.front().address = address.value_or(0);
    return program;
}

void move_image(Program& program, Address address) {
    const Address distance = address - program.segments.front().address;
    for (Segment& segment : program.segments) {
        segment.address += distance;
    }
    program.segments = join_segments(std::move(program.segments));
    program.floating = false;
}

Program read_image(const InputFile& file, std::optional<Address> address) {
    if (file.content.empty()) {
        throw InputError{"the file is empty"};
    }
    const ImageFormat* format = format_of(image_formats(), file);
    Program program = format != nullptr ? format->read(file) : read_raw_binary(file, address.has_value());
    if (program.segments.empty()) {
        throw InputError{"it holds no code to load"};
    }
    const bool only_bytes = format == nullptr || !format->has_names;
    if (address && !only_bytes) {
        throw InputError{"it says itself where it belongs; @ADDRESS is for raw binaries and HEX files"};
    }
    if (address) {
        move_image(program, *address);
    }
    if (only_bytes && program.architecture == Architecture::Unknown && !recognise_arm7_image(program)) {
        program.vector_table = find_vector_table(program);
        // Keil's HEX files have many pieces, one of which may by chance begin like a table.
        if (program.vector_table > program.segments.front().address &&
            (starts_like_mcs251(program) || starts_like_mcs51(program))) {
            program.vector_table.reset();
        }
        program.architecture = program.vector_table ? Architecture::CortexM : Architecture::Unknown;
    }
    return program;
}

/// Tools patch a checksum or a version into a finished image, so a few bytes may differ.
bool same_build(const Program& image, const Program& described) {
    std::size_t total = 0;
    std::size_t different = 0;
    for (const Segment& segment : described.segments) {
        total += segment.bytes.size();
        Address address = segment.address;
        for (const std::uint8_t byte : segment.bytes) {
            const auto held = image.bytes_at(address++);
            // Zeros and ones may be padding, which HEX files leave out or fill otherwise.
            const bool padding = byte == 0 || byte == 0xFF;
            different += !padding && (held.empty() || held.front() != byte) ? 1 : 0;
        }
    }
    return different <= 4 + total / 200;
}

Program with_names(Program image, const InputFile& file) {
    const ImageFormat* format = format_of(image_formats(), file);
    if (format != nullptr && format->has_names) {
        Program described = format->read(file);
        if (traits_of(described.architecture).has_spaces) {
            place_mcs51_image(image);
        }
        if (image.floating && !described.segments.empty()) {
            move_image(image, described.segments.front().address);
        }
        if (!same_build(image, described)) {
            throw InputError{"its code differs from the image's, so it is from another build"};
        }
        described.vector_table = described.vector_table ? described.vector_table : image.vector_table;
        described.segments = std::move(image.segments);
        described.floating = image.floating;
        return described;
    }
    const SymbolFormat* symbols = format_of(symbol_formats(), file);
    if (symbols == nullptr) {
        throw InputError{"it is not a map or debug file in a known format"};
    }
    symbols->read(file, image);
    return image;
}

std::vector<std::filesystem::path> symbol_files_beside(const std::filesystem::path& image) {
    const auto extensions = symbol_file_extensions();
    const std::string stem = lower_case(image.stem().string());
    std::vector<std::pair<std::ptrdiff_t, std::filesystem::path>> ranked;
    std::error_code ignored;
    for (const auto& entry :
         std::filesystem::directory_iterator{image.has_parent_path() ? image.parent_path() : ".", ignored}) {
        const std::string name = lower_case(entry.path().filename().string());
        if (name.starts_with(stem) && entry.path().filename() != image.filename() && entry.is_regular_file(ignored)) {
            if (const auto found = std::ranges::find(extensions, name.substr(stem.size())); found != extensions.end()) {
                ranked.emplace_back(found - extensions.begin(), entry.path());
            }
        }
    }
    std::ranges::sort(ranked);
    std::vector<std::filesystem::path> paths(ranked.size());
    std::ranges::transform(ranked, paths.begin(), [](const auto& each) { return each.second; });
    return paths;
}

Program with_names_from_beside(Program image, const std::filesystem::path& path) {
    for (const auto& candidate : symbol_files_beside(path)) {
        const std::string name = printable(candidate.filename().string());
        try {
            Program named = with_names(image, read_input_file(candidate));
            if (!named.functions.empty()) {
                named.notes.push_back(fmt::format("names are taken from {}, found beside the image", name));
                return named;
            }
        } catch (const InputError& error) {
            image.notes.push_back(fmt::format("{}, beside the image, is not used: {}", name, error.what()));
        }
    }
    return image;
}

void add_names_of(Program further, ProgramBuilder& builder) {
    const auto renumbered = [&](std::optional<SourceLine> source) {
        return source ? std::optional{SourceLine{builder.file(further.files[source->file]), source->line}} : source;
    };
    for (Function& each : further.functions) {
        builder.add_function({std::move(each.name), std::move(each.aliases), each.entry, std::move(each.extents),
                              FunctionDraft::Rank::Strong, further.modules[each.module].name, renumbered(each.source)});
    }
    for (const LineRow& row : further.lines) {
        builder.add_line({row.range, *renumbered(row.source)});
    }
    for (Symbol& symbol : further.symbols) {
        builder.add_symbol(std::move(symbol));
    }
    Program& program = builder.program();
    for (const LineStart& start : further.statements) {
        program.statements.emplace_back(start).source = *renumbered(start.source);
    }
    for (const auto& [range, function] : further.inlined) {
        program.inlined.push_back({range, static_cast<std::uint32_t>(function + program.inlined_functions.size())});
    }
    for (InlinedFunction& function : further.inlined_functions) {
        program.inlined_functions.push_back({std::move(function.name), renumbered(function.source)});
    }
    std::ranges::move(further.debug_files, std::back_inserter(program.debug_files));
    std::ranges::move(further.marks, std::back_inserter(program.marks));
    std::ranges::move(further.notes, std::back_inserter(program.notes));
}

} // namespace

ImageFile ImageFile::parse(std::string_view text) {
    const std::size_t at = text.rfind('@');
    std::error_code ignored;
    if (at == std::string_view::npos || text.find('/', at) != std::string_view::npos ||
        std::filesystem::exists(text, ignored)) {
        return {text, std::nullopt};
    }
    const std::optional<Address> address = parse_address(text.substr(at + 1));
    if (!address) {
        throw InputError{fmt::format("'{}' is not an address; write it like firmware.bin@0x08000000",
                                     printable(text.substr(at + 1)))};
    }
    return {text.substr(0, at), address};
}

Program load_program(const ImageFile& image, const std::optional<std::filesystem::path>& symbols) {
    const InputFile file = read_input_file(image.path);
    Program program = naming_file(image.path, [&] { return read_image(file, image.address); });
    if (symbols) {
        const InputFile names = read_input_file(*symbols);
        // The names that the user gives replace any that the image has.
        Program bytes{.architecture = program.architecture,
                      .floating = program.floating,
                      .segments = std::move(program.segments),
                      .ram = program.ram,
                      .vector_table = program.vector_table,
                      .cpu = program.cpu,
                      .uses_fpu = program.uses_fpu};
        program = naming_file(*symbols, [&] { return with_names(std::move(bytes), names); });
    } else if (program.functions.empty()) {
        program = with_names_from_beside(std::move(program), image.path);
    }
    if (program.architecture == Architecture::Mcs51) {
        program.marks = mcs51::read_sdcc_marks(symbols.value_or(image.path), program);
    }
    program.floating = program.floating && !program.vector_table;
    program.path = image.path;
    return completed_for_arm7(std::move(program));
}

void merge_program(Program& program, Program further) {
    if (program.floating || further.floating) {
        throw InputError{fmt::format("{}: with several images, a raw binary needs its address: FILE@ADDRESS",
                                     printable((further.floating ? further : program).path.string()))};
    }
    program = naming_file(std::filesystem::path{further.path}, [&] {
        if (further.architecture != Architecture::Unknown && program.architecture != Architecture::Unknown &&
            further.architecture != program.architecture) {
            throw InputError{"it is for another architecture than the firmware"};
        }
        ProgramBuilder builder{program};
        Program& merged = builder.program();
        merged.architecture = std::max(merged.architecture, further.architecture);
        std::ranges::move(further.segments, std::back_inserter(merged.segments));
        std::ranges::copy(further.ram, std::back_inserter(merged.ram));
        if (further.vector_table) {
            merged.vector_table = std::min(*further.vector_table, merged.vector_table.value_or(*further.vector_table));
        }
        merged.cpu = merged.cpu.empty() ? further.cpu : merged.cpu;
        merged.uses_fpu |= further.uses_fpu;
        add_names_of(std::move(further), builder);
        return std::move(builder).finish();
    });
}

} // namespace everycycle::analyzer
