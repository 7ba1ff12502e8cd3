#include "mcs51/code.hpp"

#include "mcs51/encoding.hpp"
#include "mcs51/execute.hpp"
#include "mcs51/port_shortcut.hpp"
#include "mcs51/traffic.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim::mcs51 {

std::optional<Instruction> Code::instruction_at(Address address) const {
    std::array<std::uint8_t, longest_instruction> bytes{};
    std::ranges::generate(bytes, [this, next = address]() mutable { return memory_.read(next++); });
    return mcs51::decode(address, bytes, spec_.mode);
}

bool Code::decode_anew(Slot& slot) {
    const bool stubbed = std::ranges::count(machine_.spec().stubs, slot.address, &Stub::entry) > 0;
    const std::optional<Instruction> instruction =
        stubbed ? return_of_function(slot.address)
                : mcs51::decode(slot.address, memory_.fetch(slot.address), spec_.mode);
    if (!instruction || !memory_.holds_code(slot.address)) {
        return false;
    }
    slot.decoded = true;
    slot.row = instruction->row;
    slot.length = instruction->length;
    slot.breakpoint = machine_.breakpoints().contains(slot.address);
    slot.marked = machine_.mark_at(slot.address) != nullptr;
    slot.intercepted =
        stubbed || (code_space.contains(slot.address) && spec_.bank_switches.contains(offset_of(slot.address)));
    set_cycles(slot, *instruction);
    bind_operands(slot, *instruction);
    mark_crossings(slot, *instruction);
    slot.watched = !machine_.watchpoints().empty() && may_be_watched(machine_, slot, direct_, spec_.is_251());
    slot.handler = choose_handler(slot);
    uses_xdata_page_ = uses_xdata_page_ || instruction->form().has(Operand::AtPageRi);
    decoded_.push_back(&slot);
    return true;
}

/// A 251's function is either near or far, which its first return tells.
Instruction Code::return_of_function(Address entry) const {
    constexpr Address longest_function = 0x4000;
    for (Address address = entry; spec_.is_251() && address - entry < longest_function;) {
        const std::optional<Instruction> instruction = instruction_at(address);
        if (instruction && instruction->form().operation == Operation::Eret) {
            return *instruction;
        }
        if (!instruction || instruction->form().is_return()) {
            break;
        }
        address += instruction->length;
    }
    constexpr std::uint8_t ret = 0x22;
    return {.row = *rows_by_opcode[ret], .length = 1};
}

void Code::set_cycles(Slot& slot, const Instruction& instruction) const {
    const Form& form = instruction.form();
    const std::size_t pointer = is_far(form.operands[0]) ? 0 : 1;
    if (form.operation == Operation::Movx) {
        slot.stretch = movx_stretch_;
    } else if (is_far(form.operands[pointer]) && !form.always_branches() && instruction.values[pointer] == dpx_cell) {
        slot.stretch = movx_stretch_ + spec_.mcs251.dpx_cycles;
    }
    const unsigned prefix = instruction.length > form.length() ? spec_.mcs251.prefix_cycles : 0;
    slot.cycles = spec_.cycles[slot.row] + prefix + slot.stretch + fetch_wait_;
    slot.taken_cycles = form.is_conditional() ? spec_.taken_cycles[slot.row] : 0;
}

void Code::bind_operands(Slot& slot, const Instruction& instruction) const {
    const Form& form = instruction.form();
    slot.always_branches = form.always_branches();
    slot.loads = form.pops() || form.data_use_of(0).reads || form.data_use_of(1).reads;
    slot.stores = form.pushes() || form.data_use_of(0).writes || form.data_use_of(1).writes;
    slot.reaches_far =
        spec_.is_251() && !form.always_branches() && (is_far(form.operands[0]) || is_far(form.operands[1]));
    slot.loads_stack_pointer = form.operands[0] == Operand::DRk && instruction.values[0] == spx_cell &&
                               (form.operation == Operation::Mov || form.operation == Operation::Pop);
    slot.extra = instruction.displacement;
    for (std::size_t index = 0; index < slot.operands.size(); ++index) {
        const std::uint16_t value = slot.operands[index] = instruction.values[index];
        if (is_bit(form.operands[index])) {
            slot.extra = 1U << value % 8;
            bind_direct(slot, index, byte_of_bit(value), slot.extra);
        } else if (form.operands[index] == Operand::Direct) {
            bind_direct(slot, index, value, 0xFF);
        }
    }
}

void Code::bind_direct(Slot& slot, std::size_t index, std::uint8_t address, std::uint8_t bits) const {
    const Form& form = forms[slot.row];
    const Use use = form.use_of(index);
    // A word of SFRs is gathered from its bytes, which need not be neighbours among the cells.
    const bool is_gathered = address >= 0x80 && form.width() > 1;
    const Cell cell = slot.operands[index] = is_gathered ? address : direct_.cell(address);
    const bool is_flag = cell == psw_cell && (bits & (psw::bank_select | psw::parity)) == 0;
    if (is_gathered || (!direct_.is_plain(address) && !is_flag)) {
        slot.sfr_read = use.reads ? address : slot.sfr_read;
        slot.reads_latch = slot.reads_latch || (use.reads && use.writes && index == 0);
        slot.sfr_written = use.writes ? address : slot.sfr_written;
    }
    const bool adjusts = use.reads && index == 0;
    slot.loads_stack_pointer =
        slot.loads_stack_pointer || ((cell == sp_cell || cell == sph_cell) && use.writes && !adjusts);
}

void Code::mark_crossings(Slot& slot, const Instruction& instruction) const {
    const Form& form = instruction.form();
    const AddressRange cell = machine_.partition().cell_at(slot.address);
    slot.fall_crosses = !form.always_branches() && !cell.contains((&slot)[slot.length].address);
    if (instruction.target) {
        slot.target = memory_.slot_at(*instruction.target);
        slot.jump_crosses = !cell.contains(slot.target->address);
    } else if (form.always_branches()) {
        const Address region = region_start(slot.address);
        slot.operands[1] = offset_of(std::max(cell.first, region));
        slot.extra = offset_of(std::min(cell.last, region + 0xFFFF));
    }
}

/// Only the core follows a change of bank, which a port might cause.
bool Code::can_use_in_burst(std::uint8_t sfr) const {
    const auto is_that_port = [sfr](const SfrSpec& each) { return each.is_port && (each.sfr & 0xFF) == sfr; };
    const auto follows_it = [sfr](const std::optional<Formula>& bank) {
        return bank && std::ranges::any_of(bank->inputs(), [sfr](Bits bits) { return (bits.sfr & 0xFF) == sfr; });
    };
    return sfr == 0 || sfr == psw_cell ||
           (std::ranges::any_of(spec_.sfrs, is_that_port) && !follows_it(spec_.code_bank));
}

/// The core executes an instruction by itself if there is more to it than a handler does.
Handler Code::choose_handler(const Slot& slot) const {
    const Form& form = forms[slot.row];
    const bool loops = slot.target == &slot;
    if (slot.loads_stack_pointer || slot.fall_crosses || slot.breakpoint || slot.marked || slot.watched ||
        slot.intercepted || (loops && form.operation != Operation::Djnz) || form.operation == Operation::Reti ||
        form.operation == Operation::Trap || offset_of(slot.address) + slot.length >= CodeMemory::region_size) {
        return leave;
    }
    if (slot.sfr_read != 0 || slot.sfr_written != 0) {
        const bool is_quick =
            form.width() == 1 && can_use_in_burst(slot.sfr_read) && can_use_in_burst(slot.sfr_written);
        return is_quick ? PortShortcut::handler(spec_.is_251()) : leave;
    }
    return loops && form.operands[0] == Operand::Rn ? count_down(spec_.is_251())
                                                    : handler_for(slot.row, spec_.is_251());
}

void Code::forget() {
    settle_counts();
    for (Slot* slot : std::exchange(decoded_, {})) {
        *slot = {.handler = leave, .address = slot->address};
    }
}

void Code::set_waits(std::uint8_t movx_stretch, std::uint8_t fetch_wait) {
    if (movx_stretch != movx_stretch_ || fetch_wait != fetch_wait_) {
        forget();
        movx_stretch_ = movx_stretch;
        fetch_wait_ = fetch_wait;
    }
}

void Code::settle_counts() {
    for (Slot* slot : decoded_) {
        if (slot->executions != 0) {
            Counters counted;
            count(counted, *slot, std::exchange(slot->executions, 0), std::exchange(slot->taken, 0));
            settled_.add(slot->address, counted);
        }
    }
}

void Code::add_cycles(Address address, Cause cause, Cycles cycles) {
    settled_.add(address, cause, cycles);
    counters.cycles[cause] += cycles;
}

SettledCosts& Code::costs() {
    settle_counts();
    return settled_;
}

} // namespace everycycle::sim::mcs51
