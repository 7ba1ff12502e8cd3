#include "peripherals/nordic/task_block.hpp"

#include <algorithm>

namespace everycycle::sim::nordic {
namespace {

std::vector<Register> with_common_registers(std::vector<Register> registers) {
    registers.insert(registers.end(), {{TaskBlock::shorts, "SHORTS"},
                                       {TaskBlock::inten, "INTEN"},
                                       {TaskBlock::inten + 4, "INTENSET"},
                                       {TaskBlock::inten + 8, "INTENCLR"}});
    return registers;
}

} // namespace

TaskBlock::TaskBlock(Site site, RegisterList registers, std::vector<Shortcut> shortcuts)
    : Block(std::move(site), with_common_registers(registers.take())), shortcuts_(std::move(shortcuts)),
      interrupt_(interrupt_output()) {
    for (unsigned index = 0; index < event_count; ++index) {
        event_outputs_[index] = Output(&event_nets_[index]);
        event_nets_[index].audience_changed.connect([this] { on_interest(); });
    }
}

void TaskBlock::reset() {
    raised_ = 0;
    interrupt_.set(false);
    Block::reset();
}

void TaskBlock::trigger(Address offset) {
    if (offset < first_event) {
        on_task(offset);
    }
}

Net* TaskBlock::event_net(Address offset) {
    const Address index = (offset - first_event) / 4;
    return index < event_count ? &event_nets_[index] : nullptr;
}

void TaskBlock::signal(Address event, bool routed) {
    reg(event) = 1;
    raised_ |= event_bit(event);
    interrupt_.set(has(inten, raised_));
    for (const Shortcut& shortcut : shortcuts_) {
        if (shortcut.event == event && has(shorts, bit(shortcut.bit))) {
            on_task(shortcut.task);
        }
    }
    if (routed) {
        event_outputs_[(event - first_event) / 4].pulse();
    }
}

bool TaskBlock::matters(Address event) const {
    return reg(event) == 0 || event_nets_[(event - first_event) / 4].is_heard() ||
           std::ranges::any_of(shortcuts_,
                               [&](const Shortcut& each) { return each.event == event && has(shorts, bit(each.bit)); });
}

std::uint8_t TaskBlock::dma_read(Address address) const {
    const Memory* memory = chip().machine().bus().memory_at(address);
    return memory != nullptr && memory->kind == MemoryKind::Ram ? *memory->at(address) : 0;
}

void TaskBlock::dma_write(Address address, Width width, std::uint32_t value) const {
    Bus& bus = chip().machine().bus();
    if (const Memory* memory = bus.memory_at(address); memory != nullptr && memory->kind == MemoryKind::Ram) {
        bus.write(address, width, value);
    }
}

bool TaskBlock::set_or_clear(const Write& write, Address offset) {
    if (write.offset < offset || write.offset > offset + 8) {
        return false;
    }
    if (write.offset != offset) {
        set_bits(offset, write.bits, write.offset == offset + 4);
    }
    reg(offset + 4) = reg(offset + 8) = reg(offset);
    return true;
}

void TaskBlock::on_write(const Write& write) {
    if (write.offset < first_event) {
        reg(write.offset) = 0;
        if (write.sets(1)) {
            on_task(write.offset);
        }
        return;
    }
    if (event_net(write.offset) != nullptr) {
        reg(write.offset) &= 1;
        raised_ = (raised_ & ~event_bit(write.offset)) | (write.sets(1) ? event_bit(write.offset) : 0);
    } else if (!set_or_clear(write, inten) && write.offset != shorts) {
        on_setting(write);
        return;
    }
    interrupt_.set(has(inten, raised_));
    on_interest();
}

} // namespace everycycle::sim::nordic
