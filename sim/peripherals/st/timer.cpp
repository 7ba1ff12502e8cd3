#include "peripherals/st/blocks.hpp"
#include "peripherals/st/waveform.hpp"

#include <utility>

namespace everycycle::sim::st {
namespace {

/// It asks for an alarm only for what would change something: a flag that is clear, a preload that is waiting, or an
/// output that is heard. So PWM costs nothing once its flags are set.
class Timer final : public Block {
public:
    Timer(Site site, TimerConfig config) : Block(std::move(site), registers(config)), config_(std::move(config)) {
        for (unsigned channel = 0; channel < config_.channels; ++channel) {
            channels_.push_back({.request = heard_output("ch" + std::to_string(channel + 1)),
                                 .event = heard_output("cc" + std::to_string(channel + 1))});
        }
    }

    [[nodiscard]] std::string awaited_input() const override {
        bool listens = has(SMCR, ECE) ||
                       (slave_mode() != Slave::Off && (slave_mode() < Slave::Reset || bits_of(reg(SMCR), 6, 4) >= 4));
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            listens = listens || (captures(channel) && has(CCER, bit(4 * channel)));
        }
        return listens && has(CR1, CEN) ? "an edge on an input of " + site().name + " (which is not modelled)"
                                        : std::string{};
    }

private:
    using Step = Waveform::Step;
    enum : Address {
        CR1 = 0x00,
        CR2 = 0x04,
        SMCR = 0x08,
        DIER = 0x0C,
        SR = 0x10,
        EGR = 0x14,
        CCMR1 = 0x18,
        CCER = 0x20,
        CNT = 0x24,
        PSC = 0x28,
        ARR = 0x2C,
        RCR = 0x30,
        CCR1 = 0x34,
    };
    enum : std::uint32_t {
        CEN = bit(0),
        UDIS = bit(1),
        URS = bit(2),
        OPM = bit(3),
        DIR = bit(4),
        CMS = 3U << 5U,
        ARPE = bit(7),
        ECE = bit(14),
        // SR, with the same places in EGR and DIER. The DMA enables lie eight bits higher.
        UIF = bit(0),
        CCIF = 0x1E,
        COMIF = bit(5),
        TIF = bit(6),
    };
    enum class Slave : std::uint8_t { Off = 0, Reset = 4, Gated, Trigger, Clock };
    /// What MMS and MMS2 put on the trigger outputs. The references of the channels follow.
    enum Master : std::uint32_t { on_generate, on_enable, on_update, on_compare_1, on_reference_1 };

    struct Channel {
        std::uint32_t compare = 0;
        Output request;
        Output event;
    };

    static std::vector<Register> registers(const TimerConfig& config) {
        const std::uint32_t largest = low_bits(config.bits);
        return {{CR1, "CR1", 0, 0xBFF},
                {CR2, "CR2"},
                {SMCR, "SMCR"},
                {DIER, "DIER", 0, 0x7FFF},
                {SR, "SR", 0, 0, ~0U},
                {EGR, "EGR", 0, 0},
                {CCMR1, "CCMR1"},
                {CCMR1 + 4, "CCMR2"},
                {CCER, "CCER"},
                {CNT, "CNT", 0, largest},
                {PSC, "PSC", 0, 0xFFFF},
                {ARR, "ARR", largest, largest},
                {RCR, "RCR", 0, config.repetition_counter ? 0xFFFFU : 0},
                {CCR1, "CCR1", 0, largest},
                {CCR1 + 4, "CCR2", 0, largest},
                {CCR1 + 8, "CCR3", 0, largest},
                {CCR1 + 12, "CCR4", 0, largest},
                {0x44, "BDTR"},
                {0x48, "DCR"},
                {0x4C, "DMAR"}};
    }

    Output heard_output(std::string_view signal) {
        net(signal).audience_changed.connect([this] { plan(counter_.count()); });
        return Output(&net(signal));
    }

    [[nodiscard]] Slave slave_mode() const { return static_cast<Slave>(bits_of(reg(SMCR), 2, 0)); }
    [[nodiscard]] std::uint32_t channel_mode(unsigned channel) const {
        return reg(CCMR1 + channel / 2 * 4) >> (channel % 2 * 8);
    }
    [[nodiscard]] bool captures(unsigned channel) const { return bits_of(channel_mode(channel), 1, 0) != 0; }
    [[nodiscard]] bool preloads(unsigned channel) const { return (channel_mode(channel) & bit(3)) != 0; }
    [[nodiscard]] std::uint32_t master_mode() const { return bits_of(reg(CR2), 6, 4); }
    /// Its upper modes follow channels 5 and 6, which are not modelled. They too fire once a period.
    [[nodiscard]] std::uint32_t second_master_mode() const {
        return has(CR2, bit(23)) ? on_update : bits_of(reg(CR2), 22, 20);
    }
    [[nodiscard]] bool is_centred() const { return has(CR1, CMS); }

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        if (offset == CNT) {
            return wave_.at(counter_.count()).count;
        }
        if (offset == CR1 && is_centred()) {
            return (reg(CR1) & ~DIR) | (wave_.at(counter_.count()).falling ? DIR : 0U);
        }
        return reg(offset);
    }

    [[nodiscard]] bool steady(Address offset) const override {
        return counter_.is_steady() || (offset != CNT && (offset != CR1 || !is_centred()));
    }

    void on_read(Address offset, Width /*width*/) override {
        if (offset == CNT) {
            counter_.watch();
        }
    }

    void on_write(const Write& write) override {
        const Step now = counter_.count();
        if (write.offset == CNT) {
            reshape(now, {write.after, wave_.at(now).falling});
        } else if (write.offset == ARR && !has(CR1, ARPE)) {
            top_ = write.after;
            reshape(now, wave_.at(now));
        } else if (write.offset == CR1 && ((write.before ^ write.after) & (DIR | CMS)) != 0) {
            reshape(now, {wave_.at(now).count, has(CR1, DIR)});
        } else if (write.offset == SMCR) {
            trigger_.listen(slave_mode() >= Slave::Reset ? config_.triggers[bits_of(write.after, 6, 4)] : nullptr);
        } else if (write.offset == EGR) {
            generate(write.bits);
        } else if (const unsigned channel = (write.offset - CCR1) / 4;
                   channel < channels_.size() && !preloads(channel)) {
            channels_[channel].compare = write.after;
        }
        refresh(now);
    }

    void on_reset() override {
        counter_.reset();
        trigger_.listen(nullptr);
        prescaler_ = 1;
        load_preloads(0, {});
        refresh(0);
    }

    void on_trigger(bool level) {
        if (level) {
            reg(SR) |= TIF;
            if (slave_mode() == Slave::Reset) {
                generate(UIF);
            } else if (slave_mode() == Slave::Trigger) {
                reg(CR1) |= CEN;
            } else if (slave_mode() == Slave::Clock && has(CR1, CEN)) {
                counter_.tick();
                if (counter_.prescaler_count() == 0) {
                    on_alarm(counter_.count());
                }
            }
        }
        refresh(counter_.count());
    }

    /// Keeps the repetitions that are left.
    void reshape(Step step, Waveform::Point point) {
        const Step left = (next_update(step) - wave_.next_overflow(step)) / wave_.span();
        shape(step, point, left);
    }

    void shape(Step step, Waveform::Point point, Step repetitions_left) {
        using enum Waveform::Shape;
        wave_ = Waveform(is_centred() ? Centred : has(CR1, DIR) ? Down : Up, top_, low_bits(config_.bits), step, point);
        first_update_ = wave_.next_overflow(step) + repetitions_left * wave_.span();
    }

    /// A new period starts at `step`, downwards from the top if `falling`.
    void load_preloads(Step step, bool falling) {
        top_ = reg(ARR);
        repetitions_ = reg(RCR);
        if (std::exchange(prescaler_, reg(PSC) + 1) != prescaler_) {
            counter_.change_prescaler_at(step, prescaler_);
        }
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            channels_[channel].compare = reg(CCR1 + 4 * channel);
        }
        shape(step, {falling ? top_ : 0, falling}, repetitions_);
    }

    void generate(std::uint32_t events) {
        if ((events & UIF) != 0) {
            const Step now = counter_.count();
            const bool falling = !is_centred() && has(CR1, DIR);
            counter_.restart(now, prescaler_);
            if (has(CR1, UDIS)) {
                shape(now, {falling ? top_ : 0, falling}, repetitions_);
            } else {
                load_preloads(now, falling);
                announce_update(!has(CR1, URS));
            }
            pulse_triggers(on_generate);
        }
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            if ((events & bit(channel + 1)) != 0) {
                announce_match(channel);
            }
        }
        reg(SR) |= events & (COMIF | TIF);
    }

    void pulse_triggers(std::uint32_t cause) {
        if (master_mode() == cause) {
            trgo_.pulse();
        }
        if (second_master_mode() == cause) {
            trgo2_.pulse();
        }
    }

    [[nodiscard]] bool triggers_heard(std::uint32_t cause) const {
        return (master_mode() == cause && trgo_.is_heard()) || (second_master_mode() == cause && trgo2_.is_heard());
    }

    void announce_update(bool with_flag) {
        set_bits(SR, with_flag ? UIF : 0U, true);
        if (with_flag && has(DIER, UIF << 8U)) {
            update_request_.pulse();
        }
        pulse_triggers(on_update);
    }

    void announce_match(unsigned channel) {
        reg(SR) |= bit(channel + 1);
        if (has(DIER, bit(channel + 9))) {
            channels_[channel].request.pulse();
        }
        channels_[channel].event.pulse();
        pulse_triggers(on_reference_1 + channel);
        if (channel == 0) {
            pulse_triggers(on_compare_1);
        }
    }

    [[nodiscard]] Step next_update(Step after) const {
        const Step every = wave_.span() * (repetitions_ + Step{1});
        return first_update_ > after ? first_update_ : first_update_ + ((after - first_update_) / every + 1) * every;
    }

    [[nodiscard]] Step next_match(unsigned channel, Step after) const {
        if (captures(channel)) {
            return never;
        }
        // CMS says in which directions a centred counter compares.
        const bool rising = is_centred() ? has(CR1, bit(6)) : !has(CR1, DIR);
        const bool falling = is_centred() ? has(CR1, bit(5)) : has(CR1, DIR);
        const std::uint32_t compare = channels_[channel].compare;
        return std::min(rising ? wave_.next_match(after, {compare, false}) : never,
                        falling ? wave_.next_match(after, {compare, true}) : never);
    }

    [[nodiscard]] bool update_matters() const {
        bool preload_waits = top_ != reg(ARR) || prescaler_ != reg(PSC) + 1 || repetitions_ != reg(RCR);
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            preload_waits = preload_waits || channels_[channel].compare != reg(CCR1 + 4 * channel);
        }
        return !has(CR1, UDIS) && (!has(SR, UIF) || has(CR1, OPM) || preload_waits || triggers_heard(on_update) ||
                                   (has(DIER, UIF << 8U) && update_request_.is_heard()));
    }

    [[nodiscard]] bool match_matters(unsigned channel) const {
        return !has(SR, bit(channel + 1)) || channels_[channel].event.is_heard() ||
               triggers_heard(on_reference_1 + channel) || (channel == 0 && triggers_heard(on_compare_1)) ||
               (has(DIER, bit(channel + 9)) && channels_[channel].request.is_heard());
    }

    void plan(Step after) {
        Step next = update_matters() ? next_update(after) : never;
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            next = match_matters(channel) ? std::min(next, next_match(channel, after)) : next;
        }
        counter_.set_alarm(next);
    }

    void on_alarm(Step step) {
        if (!has(CR1, UDIS) && next_update(step - 1) == step) {
            if (has(CR1, OPM)) {
                reg(CR1) &= ~CEN;
                counter_.run(false);
                counter_.restart(step, prescaler_);
            }
            load_preloads(step, wave_.at(step).falling);
            announce_update(true);
        }
        for (unsigned channel = 0; channel < channels_.size(); ++channel) {
            const bool overflowed =
                channels_[channel].compare > top_ && wave_.at(step).count == (wave_.at(step).falling ? top_ : 0);
            if (!captures(channel) && (overflowed || next_match(channel, step - 1) == step)) {
                announce_match(channel);
            }
        }
        refresh(step);
    }

    void refresh(Step step) {
        const Slave slave = slave_mode();
        const bool own_clock =
            !has(SMCR, ECE) && (slave == Slave::Off || slave == Slave::Reset || slave == Slave::Trigger ||
                                (slave == Slave::Gated && trigger_.level()));
        if (const bool runs = has(CR1, CEN) && own_clock && top_ != 0; runs != counter_.running()) {
            counter_.run(runs);
        }
        plan(step);
        trgo_.set(master_mode() == on_enable && has(CR1, CEN));
        const std::uint32_t requests = reg(SR) & reg(DIER);
        update_interrupt_.set((requests & UIF) != 0);
        compare_interrupt_.set((requests & CCIF) != 0);
        trigger_interrupt_.set((requests & (COMIF | TIF)) != 0);
    }

    TimerConfig config_;
    Counter counter_{clock(), [this](Step step) { on_alarm(step); }};
    /// The shadow registers.
    std::uint32_t top_ = 0;
    std::uint32_t repetitions_ = 0;
    Ticks prescaler_ = 1;
    std::vector<Channel> channels_;
    Waveform wave_{Waveform::Shape::Up, 0, 0, 0, {}};
    Step first_update_ = 0;

    Input trigger_{[this](bool level) { on_trigger(level); }};
    Output update_request_ = heard_output("up");
    Output trgo_ = heard_output("trgo");
    Output trgo2_ = heard_output("trgo2");
    Output update_interrupt_ = interrupt_output(0);
    Output compare_interrupt_ = interrupt_output(1);
    Output trigger_interrupt_ = interrupt_output(2);
};

} // namespace

Made make_timer(Site site, TimerConfig config) { return std::make_unique<Timer>(std::move(site), std::move(config)); }

} // namespace everycycle::sim::st
