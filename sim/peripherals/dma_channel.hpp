#pragma once

#include "peripherals/block.hpp"

namespace everycycle::sim {

/// Moves items over the bus as requests come. It takes no cycles from the core.
class DmaChannel {
public:
    struct End {
        Address address = 0;
        Width width = Width::Byte;
        bool increments = false;
    };
    struct Transfer {
        End peripheral;
        End memory;
        bool to_peripheral = false;
        std::uint32_t items = 0;
        bool circular = false;
        /// From memory to memory: it waits for no request.
        bool unpaced = false;
    };
    enum class Notice : std::uint8_t { Half, Complete, Error };

    DmaChannel(Chip& chip, std::function<void(Notice)> notify);

    /// It is paced by `requests`, and by the block whose data register it reads or writes.
    void start(const Transfer& transfer, std::vector<Net*> requests);
    void stop();
    /// For the next round of a circular transfer.
    void set_memory(Address address) { transfer_.memory.address = address; }

    [[nodiscard]] bool is_active() const { return active_; }
    [[nodiscard]] std::uint32_t remaining() const { return transfer_.items - moved_; }

private:
    void request();
    void serve(Cycles due);
    void move_item();

    Chip& chip_;
    std::function<void(Notice)> notify_;
    Transfer transfer_;
    std::uint32_t moved_ = 0;
    bool active_ = false;
    Cycles free_at_ = 0;
    Input requests_;
    Event event_;
};

} // namespace everycycle::sim
