#include "mcs51/processor.hpp"

#include "mcs51/address.hpp"

#include <utility>

namespace everycycle::sim::mcs51 {

namespace {

constexpr std::array<std::string_view, 8> register_names{"R0", "R1", "R2", "R3", "R4", "R5", "R6", "R7"};

/// Whether the bytes lie within one of the address spaces.
bool is_mapped(Address address, std::size_t size) {
    return std::ranges::any_of(
        std::array{idata_space, xdata_space, bank_space, code_space, sfr_space, bit_space},
        [&](AddressRange space) { return space.contains(address) && size <= space.last - address + 1; });
}

} // namespace

Processor::Processor(Machine& machine, Terminals& terminals, Spec derivative)
    : spec(std::move(derivative)), code(machine, spec), chip(machine, terminals, spec),
      xdata_page_(chip.sfrs, spec.xdata_page, [this] { cpu.xdata_page = *xdata_page_; }),
      data_pointer_(chip.sfrs, spec.data_pointer, [this] { select_data_pointer(); }),
      code_bank_(chip.sfrs, spec.code_bank.value_or(0), [this] { select_banks(); }),
      constant_bank_(chip.sfrs, spec.constant_bank.value_or(0), [this] { select_banks(); }),
      movx_stretch_(chip.sfrs, spec.movx_stretch, [this] { code.set_movx_stretch(*movx_stretch_ & 0x7F); }) {
    cpu.taken_cycles = spec.taken_cycles;
}

void Processor::reset() {
    chip.sfrs.reset();
    std::fill(cpu.cells.begin() + direct_cell(0x80), cpu.cells.end(), 0);
    cpu.set_psw(0);
    cpu.sp() = 7;
    cpu.data_pointer = dpl_cell;
    other_data_pointer_ = 0;
    cpu.xdata_page = *xdata_page_;
    code.set_movx_stretch(*movx_stretch_ & 0x7F);
    select_banks();
    jump(0);
}

void Processor::select_banks() { select_bank(*code_bank_ % bank_count); }

void Processor::select_bank(unsigned bank) {
    view_ = &code.view(bank);
    cpu.slots = view_->slots.data();
    cpu.constants = (spec.constant_bank ? code.view(*constant_bank_ % bank_count) : *view_).bytes.data();
    jump(cpu.slot != nullptr ? offset_of(pc()) : 0);
}

bool Processor::has_code_at_pc() const { return view_->loaded[offset_of(pc())]; }

void Processor::select_data_pointer() {
    if (spec.second_data_pointer) {
        cpu.data_pointer = data_pointer_ ? direct_cell(*spec.second_data_pointer) : dpl_cell;
    } else {
        cpu.set_dptr(std::exchange(other_data_pointer_, cpu.dptr()));
    }
}

Register* Processor::peripheral_sfr(std::uint8_t address) {
    return direct_cell(address) == psw_cell || code.is_plain_cell(address) ? nullptr : &chip.sfrs.at(address);
}

void Processor::load_sfr(std::uint8_t address, bool latch) {
    if (Register* sfr = peripheral_sfr(address)) {
        cpu.cells[direct_cell(address)] = latch && sfr->latch ? *sfr->latch : Sfrs::read(*sfr);
    } else {
        cpu.cells[psw_cell] = cpu.psw();
    }
}

void Processor::store_sfr(std::uint8_t address) {
    if (Register* sfr = peripheral_sfr(address)) {
        chip.sfrs.write(*sfr, cpu.cells[direct_cell(address)]);
    } else {
        cpu.set_psw(cpu.cells[psw_cell]);
    }
}

std::uint8_t Processor::peek_direct(std::uint8_t address) {
    if (peripheral_sfr(address) != nullptr) {
        return chip.sfrs.peek(address);
    }
    return direct_cell(address) == psw_cell ? cpu.psw() : cpu.cells[direct_cell(address)];
}

void Processor::poke_direct(std::uint8_t address, std::uint8_t value) {
    cpu.cells[direct_cell(address)] = value;
    store_sfr(address);
}

std::vector<RegisterValue> Processor::registers() const {
    std::vector<RegisterValue> values;
    for (std::size_t number = 0; number < register_names.size(); ++number) {
        values.push_back({register_names[number], cpu.cells[cpu.register_bank + number]});
    }
    values.insert(values.end(), {{"A", cpu.cells[acc_cell]},
                                 {"B", cpu.cells[b_cell]},
                                 {"SP", cpu.cells[sp_cell]},
                                 {"DPTR", cpu.dptr()},
                                 {"PC", pc()},
                                 {"PSW", cpu.psw()}});
    return values;
}

bool Processor::set_register(std::string_view name, std::uint32_t value) {
    const auto byte = static_cast<std::uint8_t>(value);
    if (const auto found = std::ranges::find(register_names, name); found != register_names.end()) {
        cpu.r(found - register_names.begin()) = byte;
    } else if (name == "A" || name == "B" || name == "SP") {
        cpu.cells[name == "A" ? acc_cell : (name == "B" ? b_cell : sp_cell)] = byte;
    } else if (name == "DPTR") {
        cpu.set_dptr(value);
    } else if (name == "PSW") {
        cpu.set_psw(byte);
    } else {
        return false;
    }
    return true;
}

bool Processor::peek(Address address, std::span<std::uint8_t> bytes) {
    if (!is_mapped(address, bytes.size())) {
        return false;
    }
    for (std::uint8_t& byte : bytes) {
        const auto low = static_cast<std::uint8_t>(address);
        if (is_code(address)) {
            byte = code.read(address);
        } else if (bit_space.contains(address)) {
            byte = peek_direct(byte_of_bit(low)) >> low % 8 & 1;
        } else if (sfr_space.contains(address)) {
            byte = peek_direct(low);
        } else {
            byte = xdata_space.contains(address) ? cpu.xdata[offset_of(address)] : cpu.cells[low];
        }
        ++address;
    }
    return true;
}

bool Processor::poke(Address address, std::span<const std::uint8_t> bytes) {
    if (!is_mapped(address, bytes.size())) {
        return false;
    }
    if (is_code(address)) {
        code.write(address, bytes);
        return true;
    }
    for (const std::uint8_t byte : bytes) {
        const auto low = static_cast<std::uint8_t>(address);
        if (bit_space.contains(address)) {
            const std::uint8_t holder = byte_of_bit(low);
            const Register* sfr = peripheral_sfr(holder);
            const std::uint8_t others =
                (sfr != nullptr && sfr->latch ? *sfr->latch : peek_direct(holder)) & ~(1U << low % 8);
            poke_direct(holder, others | (byte & 1) << low % 8);
        } else if (sfr_space.contains(address)) {
            poke_direct(low, byte);
        } else {
            (xdata_space.contains(address) ? cpu.xdata[offset_of(address)] : cpu.cells[low]) = byte;
        }
        ++address;
    }
    return true;
}

} // namespace everycycle::sim::mcs51
