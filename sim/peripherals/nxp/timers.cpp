#include "peripherals/nxp/models.hpp"
#include "peripherals/register_list.hpp"

#include <algorithm>
#include <array>
#include <ranges>

namespace everycycle::sim::nxp {
namespace {

using Count = Counter::Count;

/// The first count after `count` at which a 32-bit register that read 0 at `zero` reads `value`.
Count next_match(Count count, Count zero, std::uint32_t value) {
    return count + 1 + static_cast<std::uint32_t>(value - (count + 1 - zero));
}

/// While it goes round with nothing new to tell, it coasts, with no alarm. So a clock on a match pin costs nothing.
class Timer final : public Block {
public:
    explicit Timer(Site site)
        : Block(std::move(site), RegisterList{{Flags, "IR", 0, 0, 0, 0x73F},
                                              {Control, "TCR"},
                                              {Value, "TC"},
                                              {Prescale, "PR"},
                                              {PrescaleCount, "PC", 0, 0},
                                              {MatchControl, "MCR"},
                                              {0x28, "CCR"},
                                              {ExternalMatch, "EMR"},
                                              {Source, "CTCR"}}
                                     .array(matches, {Match, "MR{}"})
                                     .take()),
          counter_(clock(), [this](Count count) { reach(count); }), interrupt_(interrupt_output()) {
        for (unsigned index = 0; index < matches; ++index) {
            Net& match = net("match" + std::to_string(index));
            outputs_[index] = Output(&match);
            match.audience_changed.connect([this] { stop_coasting(); });
        }
    }

    void write(Address offset, Width width, std::uint32_t value) override {
        stop_coasting();
        Block::write(offset, width, value);
    }

private:
    enum : Address {
        Flags = 0x00,
        Control = 0x04,
        Value = 0x08,
        Prescale = 0x0C,
        PrescaleCount = 0x10,
        MatchControl = 0x14,
        Match = 0x18,
        ExternalMatch = 0x3C,
        Source = 0x70
    };
    enum : std::uint8_t { Interrupts = 1, Resets = 2, Stops = 4 };
    enum class PinAction : std::uint8_t { None, Clear, Set, Toggle };
    static constexpr unsigned matches = 4;
    static constexpr std::uint32_t enabled = bit(0);
    static constexpr std::uint32_t held_in_reset = bit(1);

    [[nodiscard]] std::uint32_t actions(unsigned index) const { return reg(MatchControl) >> 3 * index & 7; }
    [[nodiscard]] PinAction pin_action(unsigned index) const {
        return static_cast<PinAction>(reg(ExternalMatch) >> (4 + 2 * index) & 3);
    }
    [[nodiscard]] bool level_after_match(unsigned index) const {
        const bool high = has(ExternalMatch, bit(index));
        return std::array{high, false, true, !high}[static_cast<unsigned>(pin_action(index))];
    }
    /// How often it has coasted to that value by then.
    [[nodiscard]] Count times_reached(std::uint32_t value, Count count) const {
        return coasts_ ? (count + 1 - zero_ + matched_ - value) / (Count{matched_} + 1) : 0;
    }
    [[nodiscard]] Count zero_at(Count count) const {
        return zero_ + times_reached(matched_, count) * (Count{matched_} + 1);
    }
    /// After a match that resets it, the register keeps that value for the rest of the count.
    [[nodiscard]] std::uint32_t value_at(Count count) const {
        const Count zero = zero_at(count);
        return count + 1 == zero ? matched_ : static_cast<std::uint32_t>(count - zero);
    }
    [[nodiscard]] std::uint32_t external_match_at(Count count) const {
        std::uint32_t value = reg(ExternalMatch);
        for (unsigned index = 0; index < matches; ++index) {
            if (const std::uint32_t match = reg(Match + 4 * index);
                pin_action(index) == PinAction::Toggle && match <= matched_) {
                value ^= times_reached(match, count) % 2 << index;
            }
        }
        return value;
    }

    [[nodiscard]] bool steady(Address offset) const override {
        return offset == Value ? counter_.is_steady()
                               : offset != PrescaleCount && (offset != ExternalMatch || !coasts_);
    }
    void on_read(Address offset, Width /*width*/) override {
        if (offset == Value) {
            counter_.watch();
        } else if (offset == ExternalMatch) {
            stop_coasting();
        }
    }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        switch (offset) {
        case Value: return value_at(counter_.count());
        case PrescaleCount: return static_cast<std::uint32_t>(counter_.prescaler_count());
        case ExternalMatch: return external_match_at(counter_.count());
        default: return reg(offset);
        }
    }

    void on_reset() override {
        coasts_ = false;
        counter_.reset();
        load(0);
        update_outputs();
    }

    /// The endless count starts high, so that `zero_` never has to go below 0.
    void load(std::uint32_t value) {
        zero_ = Count{1} << 32U;
        counter_.restart(zero_ + value, Ticks{reg(Prescale)} + 1);
    }

    void on_write(const Write& write) override {
        if (write.offset == Value || write.offset == Prescale) {
            load(write.offset == Value ? write.after : value(Value));
        } else if (write.offset == Control && write.sets(held_in_reset)) {
            load(0);
        }
        // As a counter of edges on a pin, which is not modelled, it stands still.
        counter_.run((reg(Control) & (enabled | held_in_reset)) == enabled && !has(Source, 3));
        update_outputs();
        plan_after(counter_.count());
    }

    void plan_after(Count count) {
        Count next = never;
        for (unsigned index = 0; index < matches; ++index) {
            if (actions(index) != 0 || pin_action(index) != PinAction::None) {
                next = std::min(next, next_match(count, zero_, reg(Match + 4 * index)));
            }
        }
        counter_.set_alarm(next);
    }

    void reach(Count count) {
        matched_ = static_cast<std::uint32_t>(count - zero_);
        std::uint32_t all_actions = 0;
        for (unsigned index = 0; index < matches; ++index) {
            if (reg(Match + 4 * index) == matched_) {
                all_actions |= actions(index);
                reg(Flags) |= (actions(index) & Interrupts) << index;
                set_bits(ExternalMatch, bit(index), level_after_match(index));
            }
        }
        if ((all_actions & Stops) != 0) {
            set_bits(Control, enabled, false);
            counter_.run(false);
            load((all_actions & Resets) != 0 ? 0 : matched_);
            count = counter_.count();
        } else if ((all_actions & Resets) != 0) {
            zero_ = count + 1;
        }
        update_outputs();
        coasts_ =
            (all_actions & Resets) != 0 && counter_.running() &&
            std::ranges::none_of(std::views::iota(0U, matches), [this](unsigned index) { return has_news(index); });
        coasts_ ? counter_.set_alarm(never) : plan_after(count);
    }

    /// In the round that is about to begin, and ends at `matched_`.
    [[nodiscard]] bool has_news(unsigned index) const {
        const std::uint32_t match = reg(Match + 4 * index);
        const std::uint32_t usual = (match == matched_ ? Resets : 0) | (has(Flags, bit(index)) ? Interrupts : 0);
        const bool moves_pin = pin_action(index) == PinAction::Toggle
                                   ? outputs_[index].is_heard()
                                   : level_after_match(index) != has(ExternalMatch, bit(index));
        return match <= matched_ && ((actions(index) & ~usual) != 0 || moves_pin);
    }

    void stop_coasting() {
        if (coasts_) {
            const Count count = counter_.count();
            reg(ExternalMatch) = external_match_at(count);
            zero_ = zero_at(count);
            coasts_ = false;
            for (unsigned index = 0; index < matches; ++index) {
                outputs_[index].catch_up(has(ExternalMatch, bit(index)));
            }
            plan_after(count);
        }
    }

    void update_outputs() {
        interrupt_.set(reg(Flags) != 0);
        for (unsigned index = 0; index < matches; ++index) {
            outputs_[index].set(has(ExternalMatch, bit(index)));
        }
    }

    Counter counter_;
    /// The endless count at which TC reads 0.
    Count zero_ = 0;
    std::uint32_t matched_ = 0;
    /// Since `zero_`, in rounds that end at `matched_`.
    bool coasts_ = false;
    Output interrupt_;
    std::array<Output, matches> outputs_;
};

class RepetitiveTimer final : public Block {
public:
    explicit RepetitiveTimer(Site site)
        : Block(std::move(site),
                {{Compare, "COMPVAL", ~0U}, {0x4, "MASK"}, {Control, "CTRL", 0xC, 0xE, 0, flag}, {Value, "COUNTER"}}),
          counter_(clock(), [this](Count count) { reach(count); }), interrupt_(interrupt_output()) {}

private:
    enum : Address { Compare = 0x0, Control = 0x8, Value = 0xC };
    static constexpr std::uint32_t flag = bit(0);
    static constexpr std::uint32_t clears = bit(1);
    static constexpr std::uint32_t enabled = bit(3);

    [[nodiscard]] bool steady(Address offset) const override { return offset != Value; }
    [[nodiscard]] std::uint32_t value(Address offset) const override {
        return offset == Value ? static_cast<std::uint32_t>(std::max(counter_.count(), zero_) - zero_) : reg(offset);
    }

    void on_reset() override { on_write({.offset = Value}); }

    void on_write(const Write& write) override {
        if (write.offset == Value) {
            zero_ = 0;
            counter_.restart(write.after, 1);
        }
        counter_.run(has(Control, enabled));
        interrupt_.set(has(Control, flag));
        counter_.set_alarm(next_match(counter_.count(), zero_, reg(Compare)));
    }

    void reach(Count count) {
        reg(Control) |= flag;
        interrupt_.set(true);
        zero_ = has(Control, clears) ? count + 1 : zero_;
        counter_.set_alarm(next_match(count, zero_, reg(Compare)));
    }

    Counter counter_;
    Count zero_ = 0;
    Output interrupt_;
};

} // namespace

std::unique_ptr<Block> make_timer(Site site) { return std::make_unique<Timer>(std::move(site)); }
std::unique_ptr<Block> make_repetitive_timer(Site site) { return std::make_unique<RepetitiveTimer>(std::move(site)); }

} // namespace everycycle::sim::nxp
