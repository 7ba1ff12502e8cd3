#include "peripherals/dma_channel.hpp"

#include "peripherals/chip.hpp"

namespace everycycle::sim {

DmaChannel::DmaChannel(Chip& chip, std::function<void(Notice)> notify)
    : chip_(chip), notify_(std::move(notify)), requests_([this](bool level) {
          if (level) {
              request();
          }
      }),
      event_(chip.machine().scheduler(), [this](Cycles due) { serve(due); }) {}

void DmaChannel::start(const Transfer& transfer, std::vector<Net*> requests) {
    stop();
    transfer_ = transfer;
    moved_ = 0;
    active_ = transfer.items != 0;
    if (!active_) {
        return;
    }
    if (const Block* block = chip_.block_at(transfer.peripheral.address)) {
        requests.push_back(
            block->dma_request(transfer.peripheral.address - block->site().base, transfer.to_peripheral));
    }
    if (!transfer.unpaced) {
        requests_.listen(requests);
    }
    if (transfer.unpaced || requests_.level()) {
        request();
    }
}

void DmaChannel::stop() {
    active_ = false;
    event_.cancel();
    requests_.listen(std::span<Net* const>{});
}

void DmaChannel::request() {
    if (event_.due() == never) {
        event_.schedule_at(std::max(free_at_, chip_.machine().scheduler().cause_time()));
    }
}

void DmaChannel::serve(Cycles due) {
    // Arbitration, a read, a write and the acknowledgement.
    constexpr Cycles cycles_per_item = 5;
    free_at_ = due + cycles_per_item;
    move_item();
    if (active_ && (transfer_.unpaced || requests_.level())) {
        request();
    }
}

void DmaChannel::move_item() {
    const auto place = [this](const End& end) {
        const auto size = static_cast<Address>(end.width);
        return (end.address & ~(size - 1)) + (end.increments ? moved_ * size : 0);
    };
    const End from = transfer_.to_peripheral ? transfer_.memory : transfer_.peripheral;
    const End to = transfer_.to_peripheral ? transfer_.peripheral : transfer_.memory;
    Bus& bus = chip_.machine().bus();
    const auto item = bus.read(place(from), from.width);
    if (!item || !bus.write(place(to), to.width, *item & mask_of(to.width))) {
        stop();
        notify_(Notice::Error);
        return;
    }
    // The item may have been written to this channel's own registers.
    if (!active_) {
        return;
    }
    if (++moved_ == (transfer_.items + 1) / 2) {
        notify_(Notice::Half);
    }
    if (moved_ == transfer_.items) {
        if (transfer_.circular) {
            moved_ = 0;
        } else {
            stop();
        }
        notify_(Notice::Complete);
    }
}

} // namespace everycycle::sim
