#include "mcs51/rehearsal.hpp"

#include "mcs51/address.hpp"
#include "mcs51/encoding.hpp"
#include "mcs51/execute.hpp"

namespace everycycle::sim::mcs51 {

Rehearsal::Rehearsal(Processor& processor) : processor_(processor), cpu_(std::make_unique<Cpu>(processor.cpu)) {}

void Rehearsal::suppose(Address address, std::uint8_t value) {
    if (sfr_space.contains(address)) {
        staged_.set(offset_of(address));
        cpu_->cells[direct_cell(offset_of(address))] = value;
    } else {
        cpu_->xdata[offset_of(address)] = value;
    }
}

Pass Rehearsal::run_pass() {
    constexpr std::size_t max_steps = 20'000;
    const Slot* const first = cpu_->slot;
    Pass pass;
    while (pass.steps < max_steps && !pass.came_back && !pass.trapped && processor_.decode(*cpu_->slot) &&
           !cpu_->slot->intercepted) {
        const Slot* const before = cpu_->slot;
        step(pass);
        pass.came_back = cpu_->slot == first;
        pass.trapped = cpu_->slot == before && forms[before->row].always_branches();
    }
    return pass;
}

void Rehearsal::step(Pass& pass) {
    Cpu& cpu = *cpu_;
    Slot* const place = cpu.slot;
    const Slot slot = *place;
    if (slot.sfr_read != 0 && processor_.peripheral_sfr(slot.sfr_read) != nullptr) {
        pass.sfrs_read.set(slot.sfr_read);
        if (!staged_[slot.sfr_read]) {
            suppose(direct_address(slot.sfr_read), processor_.chip.sfrs.peek(slot.sfr_read));
        }
    }
    if (const Operand source = forms[slot.row].operands[1]; source == Operand::AtDptr || source == Operand::AtPageRi) {
        const unsigned offset = source == Operand::AtDptr ? cpu.dptr() : cpu.xdata_page << 8 | cpu.r(slot.operands[1]);
        pass.external_read = {slot.address, static_cast<std::uint16_t>(offset)};
    }

    cpu.set_psw(cpu.psw());
    const std::uint8_t before = cpu.cells[direct_cell(slot.sfr_written)];
    TraceEvent dropped;
    cpu.trace = &dropped;
    cpu.stop_at = 0;
    handler_for(slot.row)(cpu, place, 0);
    cpu.trace = nullptr;
    // The slot's counts are the real run's.
    *place = slot;
    cpu.slot = cpu.slots + offset_of(cpu.slot->address);

    // JBC writes only what it has found set.
    const bool unchanged = slot.reads_latch && cpu.cells[direct_cell(slot.sfr_written)] == before;
    if (slot.sfr_written != 0 && processor_.peripheral_sfr(slot.sfr_written) != nullptr && !unchanged) {
        staged_.set(slot.sfr_written);
        pass.sfrs_written.set(slot.sfr_written);
    }
    ++pass.steps;
    pass.visited.insert(slot.address);
    pass.lowest_sp = std::min(pass.lowest_sp, cpu.sp());
}

} // namespace everycycle::sim::mcs51
