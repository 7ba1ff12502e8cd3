#include "peripherals/nordic/models.hpp"
#include "peripherals/nordic/task_block.hpp"

#include <fmt/format.h>

namespace everycycle::sim::nordic {
namespace {

class GpioPort final : public Block {
public:
    explicit GpioPort(Site site)
        : Block(std::move(site), RegisterList{{Out, "OUT"},
                                              {OutSet, "OUTSET"},
                                              {OutClear, "OUTCLR"},
                                              {In, "IN", 0, 0},
                                              {Direction, "DIR"},
                                              {DirectionSet, "DIRSET"},
                                              {DirectionClear, "DIRCLR"},
                                              {Latch, "LATCH", 0, 0, 0, ~0U},
                                              {DetectMode, "DETECTMODE"}}
                                     .array(32, {PinConfig, "PIN_CNF[{}]", 2})
                                     .take()),
          pins_(chip().terminals().ports[this->site().name]), detect_(&chip().net("GPIO.detect")) {
        pins_.changed.connect([this](std::uint32_t, std::uint32_t) { sense(); });
    }

    [[nodiscard]] PinPort& pins() const { return pins_; }
    [[nodiscard]] std::uint32_t sensed_pins() const { return sensing_high_ | sensing_low_; }

    /// GPIOTE drives these pins, whatever the port's own registers say.
    void take_over(PinPort::Drive drive) {
        taken_ = drive;
        drive_pins();
    }

private:
    enum : Address {
        Out = 0x04,
        OutSet = 0x08,
        OutClear = 0x0C,
        In = 0x10,
        Direction = 0x14,
        DirectionSet = 0x18,
        DirectionClear = 0x1C,
        Latch = 0x20,
        DetectMode = 0x24,
        PinConfig = 0x200
    };

    [[nodiscard]] std::uint32_t value(Address offset) const override {
        switch (offset) {
        case OutSet:
        case OutClear: return reg(Out);
        case In: return pins_.levels() & connected_;
        case DirectionSet:
        case DirectionClear: return reg(Direction);
        default:
            return offset < PinConfig ? reg(offset)
                                      : (reg(offset) & ~1U) | (reg(Direction) >> (offset - PinConfig) / 4 & 1);
        }
    }

    void on_reset() override {
        connected_ = pulled_up_ = sensing_high_ = sensing_low_ = 0;
        take_over({});
        sense();
    }

    void on_write(const Write& write) override {
        if (write.offset == OutSet || write.offset == OutClear) {
            set_bits(Out, write.bits, write.offset == OutSet);
        } else if (write.offset == DirectionSet || write.offset == DirectionClear) {
            set_bits(Direction, write.bits, write.offset == DirectionSet);
        } else if (write.offset >= PinConfig) {
            configure(bit((write.offset - PinConfig) / 4), write.after);
        } else if (write.offset == Latch && has(DetectMode, 1)) {
            // A latch that stays set gives a new edge.
            detect_.set(false);
        }
        drive_pins();
        sense();
    }

    void configure(std::uint32_t pin, std::uint32_t config) {
        const auto mark = [pin](std::uint32_t& mask, bool set) { mask = set ? mask | pin : mask & ~pin; };
        mark(reg(Direction), bits_of(config, 0, 0) == 1);
        mark(connected_, bits_of(config, 1, 1) == 0);
        mark(pulled_up_, bits_of(config, 3, 2) == 3);
        mark(sensing_high_, bits_of(config, 17, 16) == 2);
        mark(sensing_low_, bits_of(config, 17, 16) == 3);
    }

    void drive_pins() {
        pins_.set_outputs({reg(Direction) | taken_.pins, (reg(Out) & ~taken_.pins) | (taken_.levels & taken_.pins)},
                          pulled_up_);
    }

    void sense() {
        const std::uint32_t matching = (pins_.levels() & sensing_high_) | (~pins_.levels() & sensing_low_);
        reg(Latch) |= matching;
        detect_.set((has(DetectMode, 1) ? reg(Latch) : matching) != 0);
    }

    PinPort& pins_;
    Output detect_;
    PinPort::Drive taken_;
    std::uint32_t connected_ = 0;
    std::uint32_t pulled_up_ = 0;
    std::uint32_t sensing_high_ = 0;
    std::uint32_t sensing_low_ = 0;
};

class Gpiote final : public TaskBlock {
public:
    explicit Gpiote(Site site)
        : TaskBlock(std::move(site), RegisterList{{PortEvent, "EVENTS_PORT"}}
                                         .array(channels, {Out, "TASKS_OUT[{}]"})
                                         .array(channels, {Set, "TASKS_SET[{}]"})
                                         .array(channels, {Clear, "TASKS_CLR[{}]"})
                                         .array(channels, {In, "EVENTS_IN[{}]"})
                                         .array(channels, {Config, "CONFIG[{}]"})),
          detect_([this](bool level) {
              if (level) {
                  signal(PortEvent);
              }
          }) {
        detect_.listen(&chip().net("GPIO.detect"));
    }

    [[nodiscard]] std::string awaited_input() const override {
        std::vector<std::string> names;
        for (std::size_t port = 0; port < ports_.size(); ++port) {
            std::uint32_t pins = interrupts_on(PortEvent) ? ports_[port]->sensed_pins() : 0;
            for (unsigned index = 0; index < channels; ++index) {
                const Channel each = channel(index);
                pins |= each.mode == Mode::Event && each.port == port ? each.pin : 0;
            }
            for_each_bit(pins,
                         [&](unsigned pin) { names.push_back(fmt::format("{}.{}", ports_[port]->site().name, pin)); });
        }
        return names.empty() ? "" : fmt::format("a change on {}", fmt::join(names, ", "));
    }

private:
    enum : Address { Out = 0x000, Set = 0x030, Clear = 0x060, In = 0x100, PortEvent = 0x17C, Config = 0x510 };
    enum class Mode : std::uint8_t { Event = 1, Task = 3 };
    static constexpr unsigned channels = 8;
    static constexpr std::uint32_t starts_high = bit(20);

    struct Channel {
        Mode mode;
        std::uint32_t port;
        std::uint32_t pin;
        bool rises;
        bool falls;
    };

    [[nodiscard]] Channel channel(unsigned index) const {
        const std::uint32_t config = reg(Config + 4 * index);
        return {static_cast<Mode>(config & 3), bits_of(config, 13, 13), bit(bits_of(config, 12, 8)),
                (config & bit(16)) != 0, (config & bit(17)) != 0};
    }

    /// The first reset is the first moment at which all ports are on the chip.
    void on_reset() override {
        if (!ports_.empty()) {
            return;
        }
        for (Block* block : chip().blocks()) {
            if (auto* port = dynamic_cast<GpioPort*>(block)) {
                port->pins().changed.connect([this, index = ports_.size()](std::uint32_t before, std::uint32_t after) {
                    notice_edges(index, before, after);
                });
                ports_.push_back(port);
            }
        }
    }

    void notice_edges(std::size_t port, std::uint32_t before, std::uint32_t after) {
        for (unsigned index = 0; index < channels; ++index) {
            const Channel each = channel(index);
            if (each.mode == Mode::Event && each.port == port && ((before ^ after) & each.pin) != 0 &&
                ((after & each.pin) != 0 ? each.rises : each.falls)) {
                signal(In + 4 * index);
            }
        }
    }

    void on_task(Address task) override {
        if (const unsigned index = task % Set / 4; index < channels && task < Clear + 4 * channels) {
            const Channel each = channel(index);
            levels_[index] = task >= Set ? task < Clear : levels_[index] ? !each.falls : each.rises;
            drive_ports();
        }
    }

    void on_setting(const Write& write) override {
        if (write.offset >= Config) {
            levels_[(write.offset - Config) / 4] = (write.after & starts_high) != 0;
            drive_ports();
        }
    }

    void drive_ports() {
        for (std::size_t port = 0; port < ports_.size(); ++port) {
            PinPort::Drive drive;
            for (unsigned index = 0; index < channels; ++index) {
                if (const Channel each = channel(index); each.mode == Mode::Task && each.port == port) {
                    drive.pins |= each.pin;
                    drive.levels |= levels_[index] ? each.pin : 0;
                }
            }
            ports_[port]->take_over(drive);
        }
    }

    std::vector<GpioPort*> ports_;
    std::array<bool, channels> levels_{};
    Input detect_;
};

} // namespace

std::unique_ptr<Block> make_gpio(Site site) { return std::make_unique<GpioPort>(std::move(site)); }
std::unique_ptr<Block> make_gpiote(Site site) { return std::make_unique<Gpiote>(std::move(site)); }

} // namespace everycycle::sim::nordic
