#include "mcs51/code.hpp"

#include "mcs51/address.hpp"
#include "mcs51/encoding.hpp"
#include "mcs51/execute.hpp"

#include <algorithm>
#include <utility>

namespace everycycle::sim::mcs51 {

namespace {

/// The key of the view without a bank, which is what a bank that holds no code shows.
constexpr unsigned no_bank = bank_count;

struct OperandUse {
    bool read = false;
    bool written = false;
    bool latch = false;
};

/// What an instruction does with the byte that a direct or bit operand names.
OperandUse use_of(const Form& form, std::size_t index) {
    using enum Operation;
    if (form.operation == Xch) {
        return {.read = true, .written = true};
    }
    if (index > 0 || form.operation == Push || form.operation == Jb || form.operation == Jnb) {
        return {.read = true};
    }
    const bool replaces = form.operands[0] == Operand::Direct && (form.operation == Mov || form.operation == Pop);
    return {.read = !replaces, .written = true, .latch = !replaces};
}

/// Whether the core must execute it one at a time, since there is more to it than its handler does.
bool needs_care(const Slot& slot, const Instruction& instruction) {
    const Form& form = instruction.form();
    const bool may_wait = instruction.target == offset_of(slot.address) && form.operation != Operation::Djnz;
    return slot.sfr_read != 0 || slot.sfr_written != 0 || slot.fall_crosses || slot.breakpoint || slot.intercepted ||
           may_wait || form.operation == Operation::Reti || offset_of(slot.address) + form.length() >= Code::space_size;
}

Handler choose_handler(const Slot& slot, const Instruction& instruction) {
    if (needs_care(slot, instruction)) {
        return leave;
    }
    const bool counts_down =
        instruction.target == offset_of(slot.address) && instruction.form().operands[0] == Operand::Rn;
    return counts_down ? count_down : handler_for(slot.row);
}

} // namespace

Code::Code(const Machine& machine, const Spec& spec) : machine_(machine), spec_(spec) {}

std::uint8_t Code::read(Address address) const {
    const auto bank = bank_space.contains(address) ? banks_.find(bank_of(address)) : banks_.end();
    const bool banked = bank != banks_.end() && bank->second.loaded[offset_of(address)];
    return (banked ? bank->second : common_).bytes[offset_of(address)];
}

void Code::write(Address address, std::span<const std::uint8_t> bytes) {
    forget();
    for (const std::uint8_t byte : bytes) {
        Image& image = bank_space.contains(address) ? banks_[bank_of(address)] : common_;
        image.bytes[offset_of(address)] = byte;
        image.loaded.set(offset_of(address++));
    }
    for (auto& [bank, view] : views_) {
        refresh(bank, view);
    }
}

std::optional<Instruction> Code::instruction_at(Address address) const {
    const std::array bytes{read(address), read(address + 1), read(address + 2)};
    return mcs51::decode(offset_of(address), bytes);
}

Code::View& Code::view(unsigned bank) {
    const auto [entry, is_new] = views_.try_emplace(banks_.contains(bank) ? bank : no_bank);
    if (is_new) {
        entry->second.slots.resize(space_size + longest_instruction, {.handler = leave});
        refresh(entry->first, entry->second);
    }
    return entry->second;
}

void Code::refresh(unsigned bank, View& view) const {
    const Image* own = bank == no_bank ? nullptr : &banks_.at(bank);
    for (Address index = 0; index < view.slots.size(); ++index) {
        const std::uint16_t offset = offset_of(index);
        const bool banked = own != nullptr && own->loaded[offset];
        view.bytes[offset] = (banked ? *own : common_).bytes[offset];
        view.slots[index].address = banked ? bank_address(bank, offset) : code_address(offset);
    }
    view.loaded = own != nullptr ? own->loaded | common_.loaded : common_.loaded;
}

bool Code::decode(View& view, Slot& slot) {
    const std::uint16_t pc = offset_of(slot.address);
    const bool stubbed = std::ranges::count(machine_.spec().stubs, slot.address, &Stub::entry) > 0;
    constexpr std::uint8_t ret = 0x22;
    const std::array bytes{stubbed ? ret : view.bytes[pc], view.bytes[offset_of(pc + 1)],
                           view.bytes[offset_of(pc + 2)]};
    const std::optional<Instruction> instruction = view.loaded[pc] ? mcs51::decode(pc, bytes) : std::nullopt;
    if (!instruction) {
        return false;
    }
    slot.decoded = true;
    slot.row = instruction->row;
    slot.cycles = spec_.cycles[slot.row] + (instruction->form().operation == Operation::Movx ? movx_stretch_ : 0);
    slot.breakpoint = machine_.breakpoints().contains(slot.address);
    slot.intercepted = stubbed || (code_space.contains(slot.address) && spec_.bank_switches.contains(pc));
    bind_operands(slot, *instruction);
    mark_crossings(view, slot, *instruction);
    slot.handler = choose_handler(slot, *instruction);
    decoded_.push_back(&slot);
    return true;
}

bool Code::is_plain_cell(std::uint8_t address) const {
    const Cell cell = direct_cell(address);
    const std::optional<std::uint8_t> second = spec_.second_data_pointer;
    return address < 0x80 || cell == acc_cell || cell == b_cell || cell == sp_cell || cell == dpl_cell ||
           cell == dph_cell || (second && (address == *second || address == *second + 1));
}

void Code::bind_operands(Slot& slot, const Instruction& instruction) const {
    const Form& form = instruction.form();
    for (std::size_t index = 0; index < slot.operands.size(); ++index) {
        slot.operands[index] = instruction.values[index];
        auto address = static_cast<std::uint8_t>(instruction.values[index]);
        std::uint8_t bits = 0xFF;
        if (is_bit(form.operands[index])) {
            bits = slot.bit_mask = 1U << address % 8;
            address = byte_of_bit(address);
        } else if (form.operands[index] != Operand::Direct) {
            continue;
        }
        const Cell cell = slot.operands[index] = direct_cell(address);
        const bool plain =
            is_plain_cell(address) || (cell == psw_cell && (bits & (psw::bank_select | psw::parity)) == 0);
        const OperandUse use = use_of(form, index);
        if (use.read && !plain) {
            slot.sfr_read = address;
            slot.reads_latch = use.latch;
        }
        const bool loads_stack_pointer = cell == sp_cell && !use.latch;
        if (use.written && (!plain || loads_stack_pointer)) {
            slot.sfr_written = address;
        }
    }
}

void Code::mark_crossings(const View& view, Slot& slot, const Instruction& instruction) const {
    const Form& form = instruction.form();
    const AddressRange cell = machine_.partition().cell_at(slot.address);
    slot.fall_crosses = !form.always_branches() && !cell.contains((&slot)[form.length()].address);
    if (instruction.target) {
        slot.target = *instruction.target;
        slot.jump_crosses = !cell.contains(view.slots[slot.target].address);
    } else if (form.operation == Operation::Jmp) {
        const Address space = slot.address - offset_of(slot.address);
        slot.operands = {offset_of(std::max(cell.first, space)), offset_of(std::min(cell.last, space + 0xFFFF))};
    }
}

void Code::forget() {
    settle_counts();
    for (Slot* slot : std::exchange(decoded_, {})) {
        *slot = {.handler = leave, .address = slot->address};
    }
}

void Code::set_movx_stretch(std::uint8_t cycles) {
    if (std::exchange(movx_stretch_, cycles) != cycles) {
        forget();
    }
}

void Code::settle_counts() {
    for (Slot* slot : decoded_) {
        const std::uint64_t executions = std::exchange(slot->executions, 0);
        const std::uint64_t taken = std::exchange(slot->taken, 0);
        if (executions == 0) {
            continue;
        }
        InstructionCost& cost = settled_[slot->address];
        cost.executions += executions;
        cost.taken += forms[slot->row].always_branches() ? executions : taken;
        const std::uint8_t base = spec_.cycles[slot->row];
        cost.cycles[Cause::Execution] += executions * base;
        cost.cycles[Cause::LoadStore] += executions * (slot->cycles - base);
        cost.cycles[Cause::BranchRefill] += taken * spec_.taken_cycles;
    }
}

void Code::add_cycles(Address address, Cause cause, Cycles cycles) { settled_[address].cycles[cause] += cycles; }

std::vector<InstructionCost> Code::costs() {
    settle_counts();
    std::vector<InstructionCost> costs;
    costs.reserve(settled_.size());
    for (const auto& [address, cost] : settled_) {
        costs.emplace_back(cost).address = address;
    }
    return costs;
}

void Code::clear_costs() {
    settle_counts();
    settled_.clear();
}

} // namespace everycycle::sim::mcs51
