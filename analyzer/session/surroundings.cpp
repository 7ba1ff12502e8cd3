// The part of the Session that stands for what lies around the chip.
#include "machine/error.hpp"
#include "session/interrupt_names.hpp"
#include "session/state.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

bool holds_bytes_of(const Program& program, const Program& image) {
    return !image.floating && std::ranges::all_of(image.segments, [&](const Segment& segment) {
        const std::span<const std::uint8_t> held = program.bytes_at(segment.address);
        return held.size() >= segment.bytes.size() &&
               std::equal(segment.bytes.begin(), segment.bytes.end(), held.begin());
    });
}

bool overlaps_bytes_of(const Program& program, const Program& image) {
    return std::ranges::any_of(image.segments, [&](const Segment& added) {
        return std::ranges::any_of(program.segments, [&](const Segment& held) {
            return added.address < held.end() && held.address < added.end();
        });
    });
}

bool names_more_than(const Program& program, const Program& image) {
    return std::ranges::any_of(image.functions, [&](const Function& function) {
        return !std::ranges::binary_search(program.functions, function.entry, {}, &Function::entry);
    });
}

/// Only what differs goes into the journal.
void write_image(Session& session, const Program& image) {
    if (image.floating) {
        throw InputError(fmt::format("{}: a raw binary needs its address: FILE@ADDRESS", image.path.string()));
    }
    std::vector<const Segment*> changed;
    for (const Segment& segment : image.segments) {
        std::vector<std::uint8_t> present(segment.bytes.size());
        session.read_memory(segment.address, present);
        if (present != segment.bytes) {
            changed.push_back(&segment);
        }
    }
    for (const Segment* segment : changed) {
        session.write_memory(segment->address, segment->bytes);
    }
}

} // namespace

std::span<const VirtualRegister> Session::virtual_registers() const {
    return state_->simulation->virtual_registers().all();
}

const VirtualRegister* Session::find_virtual(std::string_view name) const {
    return state_->simulation->virtual_registers().find(name);
}

double Session::read_virtual(std::string_view name) const {
    const VirtualRegisters& registers = state_->simulation->virtual_registers();
    return registers.read(registers.at(name));
}

void Session::write_virtual(std::string_view name, double value) {
    const VirtualRegister& which = state_->simulation->virtual_registers().at(name);
    const std::uint32_t bits = VirtualRegisters::bits_of(which, value);
    if (which.kind != VirtualRegister::Kind::Crystal) {
        return state_->simulation->journal().act(
            {.kind = JournalEntry::Kind::Virtual, .value = bits, .bytes = {which.name.begin(), which.name.end()}});
    }
    if (value < 1 || value > 0xFFFF'FFFF) {
        throw InputError(fmt::format("{} cannot be {} Hz", which.name, value));
    }
    if (state_->is_fresh()) {
        Recipe recipe = state_->simulation->recipe();
        recipe.board.clock = {bits};
        state_->rebuild(*program(), std::move(recipe), true);
    } else if (bits != read_virtual(name)) {
        throw InputError(fmt::format("{} cannot change once the target has run; set it before, or with --clock", name));
    }
}

unsigned Session::find_interrupt(std::string_view name) const {
    return analyzer::find_interrupt(state_->simulation->board(), *program(), name);
}

void Session::raise_interrupt(unsigned exception) {
    state_->simulation->journal().act({.kind = JournalEntry::Kind::Interrupt, .value = exception});
}

void Session::map_memory(AddressRange range) { state_->at_rest().journal().map(range); }

std::vector<sim::MemorySpec> Session::memory_map() const {
    std::vector<sim::MemorySpec> memories = state_->simulation->machine().spec().memories;
    for (const AddressRange range : state_->simulation->journal().mapped()) {
        memories.push_back({.name = mapped_name, .range = range});
    }
    return memories;
}

LoadOutcome Session::load(const ImageFile& image, LoadOptions options) {
    Simulation& simulation = state_->at_rest();
    Program loaded = load_program(image);
    const bool has_bytes = holds_bytes_of(*program(), loaded);
    const bool is_known = has_bytes && !names_more_than(*program(), loaded);
    if (!options.code) {
        loaded.segments.clear();
        loaded.vector_table.reset();
    }
    // An image without names patches the program, as it does in µVision.
    const bool replaces = !options.incremental && options.code && !loaded.functions.empty();
    if (is_known || !state_->is_fresh() || (!replaces && !has_bytes && overlaps_bytes_of(*program(), loaded))) {
        write_image(*this, loaded);
        return is_known ? LoadOutcome::Known : LoadOutcome::BytesOnly;
    }
    Recipe recipe = simulation.recipe();
    if (replaces) {
        recipe.board.stubs = place_stubs(state_->stubs, loaded);
        state_->rebuild(std::move(loaded), std::move(recipe), false);
    } else {
        Program joined = *program();
        merge_program(joined, std::move(loaded));
        state_->rebuild(std::move(joined), std::move(recipe), true);
    }
    return LoadOutcome::NewProgram;
}

} // namespace everycycle::analyzer
