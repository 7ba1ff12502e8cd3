#pragma once

#include "cortex_m/timing/memory_waits.hpp"

#include <algorithm>
#include <bit>

namespace everycycle::sim::cortex_m::m3_m4 {

/// Below it, a Cortex-M3 or M4 has separate buses for code and data.
inline constexpr Address system_bus_start = 0x2000'0000;

/// The prefetch unit of a Cortex-M3 or M4, cycle by cycle. A word that is asked for in one cycle is on the bus in
/// the next, and can be decoded in the one after. Sizes are in halfwords.
class FetchQueue {
public:
    static constexpr int capacity = 6;
    static constexpr int word = 2;
    static constexpr unsigned saved_bits = 16;

    /// Restores what `saved` gave. `head` is the address of the instruction that decodes next.
    FetchQueue(const MemoryWaits& waits, FlashPort& flash, std::uint16_t saved, Address head)
        : waits_(waits), flash_(flash), memory_(&waits.memory_at(head)) {
        const auto state = std::bit_cast<Saved>(saved);
        queued_ = state.queued;
        transfer_ = static_cast<Transfer>(state.transfer);
        wait_ = state.wait;
        next_word_ = head + 2 * static_cast<Address>(queued_ + (transfer_ == Transfer::Wanted ? word : 0));
    }

    /// A word that is sure to arrive before it can matter counts as queued, so that states converge.
    [[nodiscard]] std::uint16_t saved() const {
        Saved state{.queued = static_cast<std::uint16_t>(queued_)};
        if (wait_ > 0 || (transfer_ == Transfer::Wanted && queued_ < word)) {
            state.transfer = static_cast<std::uint16_t>(transfer_);
            state.wait = static_cast<std::uint16_t>(std::min(wait_, longest_wait));
        } else if (transfer_ == Transfer::Wanted) {
            state.queued += word;
        }
        return std::bit_cast<std::uint16_t>(state);
    }

    [[nodiscard]] const Memory& memory() const { return *memory_; }
    [[nodiscard]] bool on_system_bus() const { return memory_->range.first >= system_bus_start; }
    [[nodiscard]] bool holds(int halfwords) const { return queued_ >= halfwords; }
    /// A fetch leaves the register for the system bus in this cycle.
    [[nodiscard]] bool claims_system_bus() const { return wait_ > 0 && on_system_bus(); }
    [[nodiscard]] bool reads_slow_flash() const {
        return memory_->kind == MemoryKind::Flash && waits_.flash().wait_states > 0;
    }
    [[nodiscard]] bool waits_for_flash() const { return wait_ > 0 && reads_slow_flash(); }

    /// Is there room for another word once `leaving` halfwords have gone? The decoder's own word is never shared.
    [[nodiscard]] bool has_room(int leaving = 0) const {
        const int in_decoder_and_queue = queued_ == 1 ? word : std::max(queued_, 0);
        return in_decoder_and_queue + arriving() - (queued_ == 1 && leaving > 0 ? word : leaving) <= capacity - word;
    }
    /// A branch that was taken in decode keeps the decoder's word until it has executed.
    [[nodiscard]] bool has_room_behind_branch() const {
        return word + std::max(queued_, 0) + arriving() <= capacity - word;
    }

    void take(int halfwords) { queued_ -= halfwords; }

    void jump(Address target) {
        const bool was_registered = on_system_bus() && transfer_ != Transfer::None;
        memory_ = &waits_.memory_at(target);
        // The first request for another bus still passes through the register.
        wait_ += was_registered && !on_system_bus() ? 1 : 0;
        next_word_ = target & ~3U;
        queued_ = target == next_word_ ? 0 : -1;
        if (transfer_ == Transfer::Wanted) {
            transfer_ = Transfer::Discarded;
        }
    }

    /// Each of these ends a cycle. `data_first` if a data transfer keeps fetches from their bus.
    void idle(bool data_first) {
        finish_transfer(data_first);
        flash_.elapse(1);
    }
    void fetch(bool data_first) {
        if (request(next_word_, Transfer::Wanted, data_first)) {
            next_word_ += 4;
        }
    }
    /// For the target of a branch that turns out not to be taken.
    void fetch_in_vain(Address address, bool data_first) { request(address, Transfer::Discarded, data_first); }

private:
    enum class Transfer : std::uint8_t { None, Wanted, Discarded };
    struct Saved {
        std::uint16_t queued : 4 = 0;
        std::uint16_t transfer : 2 = 0;
        std::uint16_t wait : 10 = 0;
    };
    static constexpr unsigned longest_wait = 1023;

    [[nodiscard]] int arriving() const { return transfer_ == Transfer::Wanted ? word : 0; }

    void finish_transfer(bool data_first) {
        if (wait_ == 0) {
            queued_ += arriving();
            transfer_ = Transfer::None;
        } else if (!data_first || !on_system_bus()) {
            --wait_;
        }
    }

    /// A request for the system bus spends a cycle in a register, and meets data transfers only after that.
    bool request(Address address, Transfer kind, bool data_first) {
        finish_transfer(data_first);

        const bool accepted = transfer_ == Transfer::None && (!data_first || on_system_bus());
        if (accepted) {
            transfer_ = kind;
            wait_ = (memory_->kind == MemoryKind::Flash ? flash_.fetch(address) : memory_->wait_states) +
                    (on_system_bus() ? 1 : 0);
        }
        flash_.elapse(1);
        return accepted;
    }

    const MemoryWaits& waits_;
    FlashPort& flash_;
    const Memory* memory_;
    Address next_word_;
    /// From the instruction in decode on. After a jump into the middle of a word it starts at -1.
    int queued_;
    Transfer transfer_;
    unsigned wait_;
};

} // namespace everycycle::sim::cortex_m::m3_m4
