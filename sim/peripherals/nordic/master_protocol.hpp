#pragma once

#include "peripherals/nordic/task_block.hpp"

#include <algorithm>

namespace everycycle::sim::nordic {

/// The registers that SPI, SPIM, TWI and TWIM share, and what their protocols have in common.
class MasterProtocol {
public:
    enum : Address {
        StartRx = 0x000,
        StartTx = 0x008,
        Start = 0x010,
        Stop = 0x014,
        Suspend = 0x01C,
        Resume = 0x020,
        Stopped = 0x104,
        Ready = 0x108,
        EndRx = 0x110,
        End = 0x118,
        Sent = 0x11C,
        EndTx = 0x120,
        Error = 0x124,
        ByteBoundary = 0x138,
        Suspended = 0x148,
        Started = 0x14C,
        TxStarted = 0x150,
        LastRx = 0x15C,
        LastTx = 0x160,
        ErrorSource = 0x4C4,
        Enable = 0x500,
        RxData = 0x518,
        TxData = 0x51C,
        Frequency = 0x524,
        RxBuffer = 0x534,
        RxAmount = 0x53C,
        TxBuffer = 0x544,
        TxAmount = 0x54C,
        DeviceAddress = 0x588,
        OverRead = 0x5C0,
    };

    MasterProtocol(TaskBlock& owner, PartBus& far_end, bool dma)
        : block(owner), bus(far_end), uses_dma(dma), done(owner.clock(), [this](Ticks) { finish_step(); }) {}
    virtual ~MasterProtocol() = default;

    virtual void reset() = 0;
    virtual void on_task(Address task) = 0;
    virtual void on_data_written(std::uint8_t byte) = 0;
    virtual void on_data_read() = 0;

protected:
    virtual void finish_step() = 0;

    /// FREQUENCY is added to a phase of 32 bits with each tick, apart from the two fastest settings of SPIM3.
    void take_bits(Ticks bits) {
        const std::uint32_t setting = block.reg(Frequency);
        const Ticks step = setting == 0x0A00'0000   ? Ticks{1} << 32U
                           : setting == 0x1400'0000 ? Ticks{2} << 32U
                                                    : std::max(setting, 1U);
        done.set_in(std::max<Ticks>((bits << 32U) / step, 1));
    }

    /// An array list moves on to the next buffer by itself.
    DmaBuffer open_buffer(Address pointer) {
        const DmaBuffer buffer{block, pointer};
        block.reg(pointer) += block.reg(pointer + 12) == 1 ? buffer.left() : 0;
        return buffer;
    }

    TaskBlock& block;
    PartBus& bus;
    const bool uses_dma;
    Alarm done;
    DmaBuffer rx;
    DmaBuffer tx;
};

std::unique_ptr<MasterProtocol> make_spi_protocol(TaskBlock& block, PartBus& bus, bool uses_dma);
std::unique_ptr<MasterProtocol> make_twi_protocol(TaskBlock& block, PartBus& bus, bool uses_dma);

} // namespace everycycle::sim::nordic
