#include "peripherals/nordic/master_protocol.hpp"
#include "peripherals/nordic/models.hpp"

namespace everycycle::sim::nordic {
namespace {

class SerialMaster final : public TaskBlock {
public:
    SerialMaster(Site site, const std::string& spi, const std::string& twi)
        : TaskBlock(std::move(site), list_registers(),
                    {{0, P::ByteBoundary, P::Suspend},
                     {1, P::ByteBoundary, P::Stop},
                     {7, P::LastTx, P::StartRx},
                     {8, P::LastTx, P::Suspend},
                     {9, P::LastTx, P::Stop},
                     {10, P::LastRx, P::StartTx},
                     {11, P::LastRx, P::Suspend},
                     {12, P::LastRx, P::Stop},
                     {17, P::End, P::Start}}) {
        PartBus& spi_bus = chip().part_bus(spi, PartBus::Kind::Spi);
        protocols_[1] = make_spi_protocol(*this, spi_bus, false);
        protocols_[7] = make_spi_protocol(*this, spi_bus, true);
        if (!twi.empty()) {
            PartBus& twi_bus = chip().part_bus(twi, PartBus::Kind::I2c);
            protocols_[5] = make_twi_protocol(*this, twi_bus, false);
            protocols_[6] = make_twi_protocol(*this, twi_bus, true);
        }
    }

private:
    using P = MasterProtocol;

    static RegisterList list_registers() {
        return {{P::StartRx, "TASKS_STARTRX"},
                {P::StartTx, "TASKS_STARTTX"},
                {P::Start, "TASKS_START"},
                {P::Stop, "TASKS_STOP"},
                {P::Suspend, "TASKS_SUSPEND"},
                {P::Resume, "TASKS_RESUME"},
                {P::Stopped, "EVENTS_STOPPED"},
                {P::Ready, "EVENTS_READY"},
                {P::EndRx, "EVENTS_ENDRX"},
                {P::End, "EVENTS_END"},
                {P::Sent, "EVENTS_TXDSENT"},
                {P::EndTx, "EVENTS_ENDTX"},
                {P::Error, "EVENTS_ERROR"},
                {P::ByteBoundary, "EVENTS_BB"},
                {P::Suspended, "EVENTS_SUSPENDED"},
                {P::Started, "EVENTS_STARTED"},
                {P::TxStarted, "EVENTS_TXSTARTED"},
                {P::LastRx, "EVENTS_LASTRX"},
                {P::LastTx, "EVENTS_LASTTX"},
                {P::ErrorSource, "ERRORSRC", 0, 0, 0, 7},
                {P::Enable, "ENABLE", 0, 0xF},
                {0x508, "PSEL.SCK", ~0U},
                {0x50C, "PSEL.MOSI", ~0U},
                {0x510, "PSEL.MISO", ~0U},
                {P::RxData, "RXD", 0, 0},
                {P::TxData, "TXD"},
                {P::Frequency, "FREQUENCY", 0x0400'0000},
                {P::RxBuffer, "RXD.PTR"},
                {P::RxBuffer + 4, "RXD.MAXCNT", 0, 0xFFFF},
                {P::RxAmount, "RXD.AMOUNT", 0, 0},
                {P::TxBuffer, "TXD.PTR"},
                {P::TxBuffer + 4, "TXD.MAXCNT", 0, 0xFFFF},
                {P::TxAmount, "TXD.AMOUNT", 0, 0},
                {P::DeviceAddress, "ADDRESS"},
                {P::OverRead, "ORC"}};
    }

    [[nodiscard]] MasterProtocol* active() const { return protocols_[reg(P::Enable)].get(); }

    void on_reset() override {
        for (const auto& protocol : protocols_) {
            if (protocol) {
                protocol->reset();
            }
        }
    }

    void on_task(Address task) override {
        if (active() != nullptr) {
            active()->on_task(task);
        }
    }

    void on_setting(const Write& write) override {
        if (write.offset == P::Enable && write.before != write.after) {
            on_reset();
        } else if (write.offset == P::TxData && active() != nullptr) {
            active()->on_data_written(static_cast<std::uint8_t>(write.bits));
        }
    }

    [[nodiscard]] bool steady(Address offset) const override { return offset != P::RxData; }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == P::RxData && active() != nullptr) {
            active()->on_data_read();
        }
    }

    /// By the value of ENABLE.
    std::array<std::unique_ptr<MasterProtocol>, 16> protocols_;
};

} // namespace

std::unique_ptr<Block> make_serial_master(Site site, const std::string& spi, const std::string& twi) {
    return std::make_unique<SerialMaster>(std::move(site), spi, twi);
}

} // namespace everycycle::sim::nordic
