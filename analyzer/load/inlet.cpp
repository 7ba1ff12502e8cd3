#include "load/inlet.hpp"

#include "load/responder.hpp"
#include "load/variable_inlet.hpp"
#include "machine/error.hpp"
#include "program/text.hpp"
#include "session/interrupt_names.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer {
namespace {

/// By µVision's name, or by that of the target file: "USART1", "GPIOA", "ADC1.3".
const VirtualRegister& find_terminal(const VirtualRegisters& registers, VirtualRegister::Kind kind,
                                     std::string_view what, std::string_view name) {
    std::vector<std::string> known;
    for (const VirtualRegister& each : registers.all()) {
        if (each.kind != kind || each.terminal.empty()) {
            continue;
        }
        const std::string own = each.is_real() ? fmt::format("{}.{}", each.terminal, each.channel) : each.terminal;
        if (equal_ignoring_case(own, name) || equal_ignoring_case(each.name, name)) {
            return each;
        }
        if (each.channel == 0 && std::ranges::count(known, own) == 0) {
            known.push_back(own);
        }
    }
    if (known.empty()) {
        throw InputError(fmt::format("this target models no {}; --target names a chip", what));
    }
    throw InputError(fmt::format("this target has no {} '{}', but {}{}", what, name, fmt::join(known, ", "),
                                 kind == VirtualRegister::Kind::Analog ? " and their further channels" : ""));
}

/// A message has arrived with its last byte, and is lost with any.
class UartInlet final : public Inlet {
public:
    UartInlet(const Stimulus& stimulus, sim::Machine& machine, sim::SerialLine& line)
        : stimulus_(stimulus), machine_(machine), line_(line) {
        line_.arrived.connect([this](std::uint8_t, bool had_room) { on_byte(had_room); });
    }

    void put(const Request& request) override {
        if (line_.waiting() >= Responder::most_open) {
            return on_outcome({request.serial, no_time});
        }
        const std::vector<std::uint8_t>& bytes = stimulus_.messages[request.index % stimulus_.messages.size()];
        const std::uint64_t first = bytes_arrived_ + line_.waiting();
        on_the_line_.push_back({request.serial, first, first + bytes.size() - 1});
        line_.send({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    }

private:
    /// Its bytes are counted among all that the line has carried.
    struct Message {
        std::uint64_t serial = 0;
        std::uint64_t first = 0;
        std::uint64_t last = 0;
        bool is_whole = true;
    };

    void on_byte(bool had_room) {
        const std::uint64_t position = bytes_arrived_++;
        if (on_the_line_.empty() || position < on_the_line_.front().first) {
            return;
        }
        Message& message = on_the_line_.front();
        message.is_whole = message.is_whole && had_room;
        if (position == message.last) {
            const ClockSetting clock{machine_.now(), machine_.clock().now(), machine_.clock().rate()};
            const Picoseconds time = clock.time_at(machine_.scheduler().cause_time());
            on_outcome({message.serial, message.is_whole ? time : no_time});
            on_the_line_.pop_front();
        }
    }

    const Stimulus& stimulus_;
    sim::Machine& machine_;
    sim::SerialLine& line_;
    std::uint64_t bytes_arrived_ = 0;
    std::deque<Message> on_the_line_;
};

class PinInlet final : public Inlet {
public:
    PinInlet(const Stimulus& stimulus, sim::Machine& machine, sim::PinPort& port, std::uint32_t pin)
        : stimulus_(stimulus), port_(port), pin_(pin), pulse_end_(machine, [this] { drive(is_high_at_rest()); }) {
        if (!stimulus.response.empty()) {
            interrupts_.emplace(machine);
        }
        drive(is_high_at_rest());
    }

    void put(const Request& request) override {
        if (stimulus_.kind == Stimulus::Kind::BothEdges) {
            return on_outcome({request.serial, request.time, make_edge()});
        }
        // Within the pulse before, there can be no edge.
        if (request.index != 0 && request.time < pulse_ends_at_) {
            return on_outcome({request.serial, no_time});
        }
        drive(is_high_at_rest());
        const Raising raising = make_edge();
        pulse_ends_at_ = stimulus_.pulse_width          ? later_by(request.time, *stimulus_.pulse_width)
                         : request.next_time != no_time ? request.time + (request.next_time - request.time) / 2
                                                        : no_time;
        pulse_end_.schedule_at(pulse_ends_at_);
        on_outcome({request.serial, request.time, raising});
    }

private:
    [[nodiscard]] bool is_high_at_rest() const {
        return stimulus_.kind == Stimulus::Kind::BothEdges ? (port_.levels() & pin_) != 0
                                                           : stimulus_.kind == Stimulus::Kind::FallingEdge;
    }
    Raising make_edge() {
        const auto toggle = [this] { drive(!is_high_); };
        if (!interrupts_) {
            toggle();
            return Raising::None;
        }
        return interrupts_->observe(toggle);
    }
    void drive(bool high) {
        is_high_ = high;
        port_.drive(pin_, high ? pin_ : 0);
    }

    const Stimulus& stimulus_;
    sim::PinPort& port_;
    std::uint32_t pin_;
    bool is_high_ = false;
    Picoseconds pulse_ends_at_{0};
    TimedEvent pulse_end_;
    /// Only a response needs it.
    std::optional<InterruptWatch> interrupts_;
};

/// Takes "GPIOA.5", "PORTA.5", "P3.2" or "PA5".
std::unique_ptr<Inlet> make_pin_inlet(const Stimulus& stimulus, Board& board, const VirtualRegisters& registers) {
    const std::string_view text = stimulus.target;
    const std::size_t digits = text.find_last_not_of("0123456789") + 1;
    const std::optional<std::uint32_t> number = parse_digits(text.substr(digits), 10);
    const bool has_dot = text.substr(0, digits).ends_with('.');
    if (!number || (!has_dot && digits != 2)) {
        throw InputError(fmt::format("'{}' is no pin: give a port and a number, such as GPIOA.5 or P3.2", text));
    }
    const std::string name = has_dot ? std::string(text.substr(0, digits - 1)) : fmt::format("PORT{}", text[1]);
    const VirtualRegister& found = find_terminal(registers, VirtualRegister::Kind::Port, "port", name);
    sim::PinPort& port = board.terminals().ports.at(found.terminal);
    if (*number >= 32 || (port.pins >> *number & 1U) == 0) {
        throw InputError(fmt::format("{} has no pin {}", found.terminal, *number));
    }
    return std::make_unique<PinInlet>(stimulus, board.machine(), port, 1U << *number);
}

class AdcInlet final : public Inlet {
public:
    AdcInlet(const Stimulus& stimulus, std::optional<double>& volts) : stimulus_(stimulus), volts_(volts) {
        volts_ = volts_.value_or(stimulus.values.front());
    }

    void put(const Request& request) override {
        volts_ = stimulus_.values[request.index % stimulus_.values.size()];
        on_outcome({request.serial, request.time});
    }

private:
    const Stimulus& stimulus_;
    std::optional<double>& volts_;
};

class InterruptInlet final : public Inlet {
public:
    InterruptInlet(sim::Core& core, unsigned exception) : core_(core), exception_(exception) {}

    void put(const Request& request) override {
        const bool merges = core_.is_pending(exception_) == true;
        if (!merges) {
            core_.set_pending(exception_);
        }
        on_outcome({request.serial, merges ? no_time : request.time});
    }

private:
    sim::Core& core_;
    unsigned exception_;
};

} // namespace

TimedEvent::TimedEvent(sim::Machine& machine, std::function<void()> action)
    : clock_(machine.clock()), event_(machine.scheduler(), [this, act = std::move(action)](Cycles) {
          time_ = no_time;
          act();
      }) {
    clock_.on_change([this] { schedule_at(time_); });
}

void TimedEvent::schedule_at(Picoseconds time) {
    time_ = time;
    event_.schedule_at(time != no_time ? clock_.cycle_at(time) : never);
}

std::unique_ptr<Inlet> make_inlet(const Stimulus& stimulus, Board& board, const Program& program,
                                  const VirtualRegisters& registers) {
    switch (stimulus.kind) {
    case Stimulus::Kind::Uart: {
        const VirtualRegister& line =
            find_terminal(registers, VirtualRegister::Kind::SerialIn, "UART", stimulus.target);
        return std::make_unique<UartInlet>(stimulus, board.machine(), board.terminals().serial.at(line.terminal));
    }
    case Stimulus::Kind::RisingEdge:
    case Stimulus::Kind::FallingEdge:
    case Stimulus::Kind::BothEdges: return make_pin_inlet(stimulus, board, registers);
    case Stimulus::Kind::Adc: {
        const VirtualRegister& input =
            find_terminal(registers, VirtualRegister::Kind::Analog, "ADC channel", stimulus.target);
        return std::make_unique<AdcInlet>(stimulus, board.terminals().analog.at(input.terminal)[input.channel]);
    }
    case Stimulus::Kind::Interrupt:
        return std::make_unique<InterruptInlet>(board.machine().core(),
                                                find_interrupt(board, program, stimulus.target));
    case Stimulus::Kind::Assignment:
    case Stimulus::Kind::Addition: break;
    }
    return make_variable_inlet(stimulus, board.machine().core(), program);
}

} // namespace everycycle::analyzer
