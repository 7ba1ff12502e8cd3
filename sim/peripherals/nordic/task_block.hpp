#pragma once

#include "peripherals/chip.hpp"
#include "peripherals/register_list.hpp"

#include <array>

namespace everycycle::sim::nordic {

/// The interface that all of Nordic's peripherals share: tasks from offset 0, events from 0x100, shortcuts from events
/// to tasks, and an interrupt enable for each event. Tasks and events are known by their offsets.
class TaskBlock : public Block {
public:
    static constexpr Address first_event = 0x100;
    static constexpr Address shorts = 0x200;
    static constexpr Address inten = 0x300;

    struct Shortcut {
        unsigned bit;
        Address event;
        Address task;
    };

    TaskBlock(Site site, RegisterList registers, std::vector<Shortcut> shortcuts = {});

    void reset() override;

    /// As if 1 were written to the register, if it is a task.
    void trigger(Address offset);
    /// Pulses with the event there; null if there can be none.
    [[nodiscard]] Net* event_net(Address offset);

    // For the protocols that share one block.
    using Block::chip;
    using Block::reg;
    /// Only a `routed` event reaches the PPI.
    void signal(Address event, bool routed = true);

    /// EasyDMA, which reaches only RAM.
    [[nodiscard]] std::uint8_t dma_read(Address address) const;
    void dma_write(Address address, Width width, std::uint32_t value) const;

protected:
    static constexpr std::uint32_t event_bit(Address event) { return bit((event - first_event) / 4); }

    virtual void on_task(Address task) = 0;
    /// For a write to a register that is no task, event or enable.
    virtual void on_setting(const Write& /*write*/) {}
    /// `matters` may have changed its answer.
    virtual void on_interest() {}

    /// False if signalling it again would change nothing.
    [[nodiscard]] bool matters(Address event) const;
    [[nodiscard]] bool interrupts_on(Address event) const { return has(inten, event_bit(event)); }
    /// Makes the two words after `offset` set and clear its bits, and read as it does. True if the write was to one of
    /// the three.
    bool set_or_clear(const Write& write, Address offset);

private:
    static constexpr unsigned event_count = 32;

    void on_write(const Write& write) final;

    std::vector<Shortcut> shortcuts_;
    std::array<Net, event_count> event_nets_;
    std::array<Output, event_count> event_outputs_;
    std::uint32_t raised_ = 0;
    Output interrupt_;
};

/// A buffer of EasyDMA, as the registers PTR and MAXCNT described it when the transfer started.
class DmaBuffer {
public:
    DmaBuffer() = default;
    DmaBuffer(const TaskBlock& block, Address pointer) : start_(block.reg(pointer)), count_(block.reg(pointer + 4)) {}

    [[nodiscard]] std::uint32_t done() const { return done_; }
    [[nodiscard]] std::uint32_t left() const { return count_ - done_; }
    /// Takes the address of the next item.
    Address next(Width width = Width::Byte) { return start_ + done_++ * static_cast<Address>(width); }

private:
    Address start_ = 0;
    std::uint32_t count_ = 0;
    std::uint32_t done_ = 0;
};

} // namespace everycycle::sim::nordic
