#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"
#include "program/text.hpp"
#include "report/units.hpp"
#include "views/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace everycycle::analyzer::command {
namespace {

AddressRange range_of(Environment& environment, const Arguments& arguments) {
    const AddressRange range{environment.data_address(arguments["start"]), environment.data_address(arguments["end"])};
    // `D X:0, 0xFF` stays in the space of its start.
    constexpr Address offset_mask = 0xFFFF;
    const bool inherits =
        (environment.view.has_spaces() || TargetView::is_scratch(range.first)) && range.last <= offset_mask;
    const Address last = inherits ? (range.first & ~offset_mask) | range.last : range.last;
    if (last < range.first) {
        throw CommandError(arguments["end"].source, "the end lies before the start");
    }
    return {range.first, last};
}

std::vector<std::uint8_t> bytes_in(Environment& environment, AddressRange range, std::uint64_t most_mebibytes) {
    if (range.size() > most_mebibytes << 20) {
        throw InputError(fmt::format("this command takes {} MiB at most", most_mebibytes));
    }
    std::vector<std::uint8_t> bytes(range.size());
    environment.view.read_memory(range.first, bytes);
    return bytes;
}

void display(Environment& environment, const Arguments& arguments) {
    constexpr Address row_length = 16;
    const Address start = arguments.has("start") ? environment.data_address(arguments["start"])
                                                 : environment.next_dump.value_or(environment.session.pc());
    // Without an end, it stops short of the next 256 bytes, where a memory may end.
    const AddressRange range = arguments.has("end") ? range_of(environment, arguments)
                                                    : AddressRange{start, start + std::min(127U, ~start & 0xFF)};
    const std::vector<std::uint8_t> bytes = bytes_in(environment, range, 1);
    std::string text;
    for (std::size_t offset = 0; offset < bytes.size(); offset += row_length) {
        const auto row = std::span(bytes).subspan(offset, std::min<std::size_t>(row_length, bytes.size() - offset));
        std::string letters(row.begin(), row.end());
        std::ranges::replace_if(
            letters, [](unsigned char byte) { return byte < ' ' || byte > '~'; }, '.');
        text += fmt::format("{}  {:<{}} {}\n", environment.view.text(range.first + offset),
                            fmt::format("{:02X}", fmt::join(row, " ")), 3 * row_length, letters);
    }
    environment.print(text);
    environment.next_dump = range.last + 1;
}

void enter_values(Environment& environment, const Arguments& arguments) {
    const Type& type = environment.names.type(arguments.given[1].word);
    const Expression& first = arguments["address=value"];
    if (first.kind != Expression::Kind::Assignment || first.word != "=") {
        throw CommandError(first.source, "expected address = value");
    }
    std::vector<Expression> given = arguments.all("value");
    given.insert(given.begin(), first.operands[1]);
    std::vector<Number> numbers;
    for (const Expression& value : given) {
        if (value.kind != Expression::Kind::String) {
            numbers.push_back(environment.evaluate(value).number);
        } else if (arguments.has("CHAR")) {
            std::ranges::transform(value.word, std::back_inserter(numbers),
                                   [](char byte) { return std::int64_t{byte}; });
        } else {
            throw CommandError(value.source, "a text needs E CHAR");
        }
    }
    Address address = environment.data_address(first.operands[0]);
    for (const Number& number : numbers) {
        Object{&type, std::exchange(address, address + type.size)}.write(environment.view, number);
    }
}

void unassemble(Environment& environment, const Arguments& arguments) {
    constexpr std::size_t shown = 12;
    constexpr std::size_t longest_instruction = 6;
    const Program& program = *environment.session.program();
    const Address start = arguments.has("address") ? environment.code_address(arguments["address"])
                                                   : environment.next_disassembly.value_or(environment.session.pc());
    const std::size_t length = std::min(program.bytes_at(start).size(), (shown + 1) * longest_instruction);
    if (length == 0) {
        throw InputError(fmt::format("the firmware has no code at {}", environment.view.text(start)));
    }
    const auto list_from = [&](Address first) {
        const AddressRange range{first, static_cast<Address>(start + length - 1)};
        std::vector<ListedInstruction> all = list_code(program, environment.session.target().model, {&range, 1});
        std::erase_if(all, [&](const ListedInstruction& each) { return each.code.address < start; });
        return all;
    };
    // Literals are known by the loads before them.
    const Function* holder = environment.names.lookup().function_at(start);
    std::vector<ListedInstruction> listing = list_from(holder != nullptr ? std::min(holder->entry, start) : start);
    if (listing.empty() || listing.front().code.address != start) {
        listing = list_from(start);
    }
    listing.resize(std::min(listing.size(), shown));
    for (const ListedInstruction& each : listing) {
        const Function* function = environment.names.lookup().function_at(each.code.address);
        environment.print(fmt::format(
            "{}  {}  {}\n", function != nullptr && function->entry == each.code.address ? function->name + ":\n" : "",
            environment.view.text(each.code.address), each.code.text));
        environment.next_disassembly = each.code.address + each.code.length;
    }
}

/// Of the target's own memory that holds all of the range.
std::optional<sim::MemoryKind> kind_of_memory(const Environment& environment, AddressRange range) {
    if (environment.view.has_spaces()) {
        return environment.view.is_data_space(range.first) ? std::nullopt : std::optional{sim::MemoryKind::Flash};
    }
    for (const sim::MemorySpec& memory : environment.session.memory_map()) {
        const auto holds = [&](Address first) {
            return first <= range.first && range.last - first < memory.range.size();
        };
        if (memory.name != Session::mapped_name &&
            (holds(memory.range.first) || std::ranges::any_of(memory.aliases, holds))) {
            return memory.kind;
        }
    }
    return std::nullopt;
}

/// In µVision just those accesses work that are granted, and a script may count on that.
void warn_of_permissions(Environment& environment, const Arguments& arguments, AddressRange range) {
    const std::optional<sim::MemoryKind> kind = kind_of_memory(environment, range);
    const bool grants_any = arguments.has("READ") || arguments.has("WRITE") || arguments.has("EXEC");
    const bool bars_reads = !arguments.has("READ") && !arguments.has("EXEC");
    const bool bars_writes = !arguments.has("WRITE") && kind != sim::MemoryKind::Flash;
    if (arguments.has("EXEC") && !kind) {
        environment.warn(arguments.source, "memory that MAP adds can be read and written, but code cannot run from it; "
                                           "a target file can add memory for code");
    } else if (grants_any && (bars_reads || bars_writes)) {
        environment.warn(arguments.source,
                         fmt::format("MAP does not keep the firmware from {} here; BA {} {}, {} stops when it does",
                                     bars_reads ? "reading" : "writing", bars_reads ? "READ" : "WRITE",
                                     environment.view.text(range.first), range.size()));
    }
}

void map_range(Environment& environment, const Arguments& arguments) {
    const AddressRange range = range_of(environment, arguments);
    if (arguments.has("CLEAR") || arguments.has("VNM")) {
        environment.warn(arguments.source, "skipped, as MAP can only add memory to what the target has");
    } else if (!TargetView::is_scratch(range.first)) {
        environment.session.map_memory(range);
        warn_of_permissions(environment, arguments, range);
    }
}

void list_map(Environment& environment, const Arguments& /*arguments*/) {
    const Architecture architecture = environment.session.program()->architecture;
    std::size_t index = 0;
    for (const sim::MemorySpec& memory : environment.session.memory_map()) {
        environment.print(fmt::format("  {}: {} - {}  {}\n", index++, format_address(architecture, memory.range.first),
                                      format_address(architecture, memory.range.last), printable(memory.name)));
    }
}

std::string hex_record(std::uint8_t type, std::uint16_t offset, std::span<const std::uint8_t> data) {
    unsigned sum = data.size() + (offset >> 8) + offset + type;
    std::ranges::for_each(data, [&](std::uint8_t byte) { sum += byte; });
    return fmt::format(":{:02X}{:04X}{:02X}{:02X}{:02X}\n", data.size(), offset, type, fmt::join(data, ""),
                       -sum & 0xFF);
}

void save_as_hex(Environment& environment, const Arguments& arguments) {
    constexpr std::uint8_t end_of_file = 1;
    constexpr std::uint8_t upper_address = 4;
    const AddressRange range = range_of(environment, arguments);
    const std::filesystem::path path = output_path(environment, arguments["file"]);
    const std::vector<std::uint8_t> bytes = bytes_in(environment, range, 64);
    // A programmer expects an 8051's code at 0, and assumes as much of a file that does not say.
    Address upper = environment.view.in_code(0, false) >> 16;
    upper = range.first >> 16 == upper ? upper : ~0U;
    std::string text;
    for (std::span<const std::uint8_t> rest = bytes; !rest.empty();) {
        const Address address = range.last - (rest.size() - 1);
        if (std::exchange(upper, address >> 16) != address >> 16) {
            const std::array halves{static_cast<std::uint8_t>(upper >> 8), static_cast<std::uint8_t>(upper)};
            text += hex_record(upper_address, 0, halves);
        }
        const std::size_t length = std::min<std::size_t>(rest.size(), 16 - address % 16);
        text += hex_record(0, address, rest.first(length));
        rest = rest.subspan(length);
    }
    write_whole_file(path, text + hex_record(end_of_file, 0, {}));
    environment.spend(bytes.size() / 64);
}

void set_watches(Session& session, std::vector<Watch> watches) {
    TimelineOptions options = session.timeline_options();
    options.watches = std::move(watches);
    session.set_timeline(std::move(options));
}

void add_watch(Environment& environment, const Arguments& arguments) {
    const Expression& variable = arguments["variable"];
    const Formula formula = environment.compile(variable, environment.session.pc());
    const std::optional<Object> object = formula.term().object ? std::optional(formula.term().object()) : std::nullopt;
    if (!object || formula.uses_locals() || !object->type->is_scalar() || object->bit_count != 0 ||
        !std::has_single_bit(object->type->size)) {
        return environment.warn(variable.source, "skipped, as the timeline records only whole variables in memory");
    }
    std::vector<Watch> watches = environment.session.timeline_options().watches;
    std::erase_if(watches, [&](const Watch& watch) { return watch.name == variable.source; });
    watches.push_back({printable(variable.source), object->address(), static_cast<std::uint8_t>(object->type->size),
                       object->type->kind == Type::Kind::Float ? Watch::Type::Float
                       : object->type->is_signed               ? Watch::Type::Signed
                                                               : Watch::Type::Unsigned});
    set_watches(environment.session, std::move(watches));
}

void kill_watches(Environment& environment, const Arguments& arguments) {
    const std::vector<Watch>& watches = environment.session.timeline_options().watches;
    const std::vector<std::size_t> doomed = chosen_indexes(environment, arguments, watches.size());
    if (!doomed.empty() && std::ranges::max(doomed) >= watches.size()) {
        throw InputError(fmt::format("there is no variable {}; LA lists them", std::ranges::max(doomed)));
    }
    std::vector<Watch> kept;
    for (std::size_t index = 0; index < watches.size(); ++index) {
        if (std::ranges::count(doomed, index) == 0) {
            kept.push_back(watches[index]);
        }
    }
    set_watches(environment.session, std::move(kept));
}

void list_watches(Environment& environment, const Arguments& /*arguments*/) {
    std::string text;
    std::size_t index = 0;
    for (const Watch& watch : environment.session.timeline_options().watches) {
        text += fmt::format("  {}: {} at {}\n", index++, watch.name, environment.view.text(watch.address));
    }
    environment.print(text.empty() ? "No variable is recorded.\n" : text);
}

} // namespace

std::vector<Form> memory_forms() {
    return {{"D [start[, end]]", "Show memory in hex and ASCII", display},
            {"E CHAR|SHORT|INT|LONG|FLOAT|DOUBLE address=value[, value]...", "Write values to memory", enter_values},
            {"U [address]", "Disassemble", unassemble},
            {"MAP", "List the memories", list_map},
            {"MAP start, end [READ|WRITE|EXEC]...", "Add memory where the target has none", map_range},
            {"MAP start, end [[,] READ|WRITE|EXEC|VNM|CLEAR]...", "", map_range},
            {"SAVE file start, end", "Write memory as Intel HEX", save_as_hex},
            {"LA", "List the variables that the timeline records", list_watches},
            {"LA KILL *", "Record none of them", kill_watches},
            {"LA KILL n[, n]...", "Stop recording variables by index", kill_watches},
            {"LA variable", "Record a variable in the timeline", add_watch}};
}

} // namespace everycycle::analyzer::command
