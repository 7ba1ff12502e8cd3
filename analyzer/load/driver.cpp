#include "load/driver.hpp"

#include "load/arrivals.hpp"
#include "load/inlet.hpp"
#include "machine/error.hpp"
#include "program/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace everycycle::analyzer {
namespace {

ClockSetting setting_of(sim::Machine& machine) {
    return {machine.now(), machine.clock().now(), machine.clock().rate()};
}

/// What a file cannot say, a damaged saved run may.
void check_stimulus(const Stimulus& stimulus) {
    using Kind = Stimulus::Kind;
    const auto is_negative = [](std::optional<Picoseconds> time) { return time && time->count() < 0; };
    const bool needs_values = stimulus.kind == Kind::Adc || stimulus.kind >= Kind::Assignment;
    const auto is_empty = [](const auto& list) { return list.empty(); };
    if ((stimulus.timing != Stimulus::Timing::Fixed && stimulus.interval < Stimulus::shortest_interval) ||
        is_negative(stimulus.start) || is_negative(stimulus.pulse_width) ||
        std::ranges::any_of(stimulus.times, is_negative) || !std::ranges::is_sorted(stimulus.times) ||
        (needs_values && stimulus.values.empty()) ||
        !std::ranges::all_of(stimulus.values, [](double value) { return std::isfinite(value); }) ||
        (stimulus.kind == Kind::Uart && stimulus.messages.empty()) ||
        std::ranges::any_of(stimulus.messages, is_empty)) {
        throw InputError("the stimulus is damaged");
    }
}

InputError blamed_on(const Workload& workload, const Stimulus& stimulus, const InputError& error) {
    return InputError(
        printable(fmt::format("{}:{}: {}: {}", workload.file, stimulus.line, stimulus.name, error.what())));
}

} // namespace

/// Makes the requests of one stimulus.
class LoadDriver::Source {
public:
    Source(LoadDriver& driver, const Stimulus& stimulus, std::unique_ptr<Inlet> inlet, Responder* responder)
        : driver_(driver), machine_(driver.board_.machine()), stimulus_(stimulus), inlet_(std::move(inlet)),
          responder_(responder), number_(responder != nullptr ? responder->serve(stimulus) : 0),
          arrivals_(stimulus, driver.workload_.seed), event_(machine_, [this] { put(); }) {
        inlet_->on_outcome = [this](Inlet::Outcome outcome) { deliver(outcome); };
        restart();
        began_ = later_by(origin_, stimulus.start.value_or(Picoseconds{0}));
    }

    [[nodiscard]] std::uint32_t number() const { return number_; }

    void restart() {
        arrivals_ = Arrivals{stimulus_, driver_.workload_.seed};
        origin_ = machine_.clock().now();
        index_ = 0;
        advance();
    }

    void reset_figures() {
        first_counted_ = serial_;
        delivered_ = 0;
        lost_ = 0;
        began_ = std::max(began_, machine_.clock().now());
    }

    [[nodiscard]] StimulusFigures figures() const {
        const Picoseconds now = machine_.clock().now();
        StimulusFigures figures{.name = stimulus_.name,
                                .response = stimulus_.response,
                                .deadline = stimulus_.deadline,
                                .requests = serial_ - first_counted_,
                                .answered = delivered_,
                                .lost = lost_};
        Picoseconds ended = last_activity_;
        if (responder_ != nullptr) {
            responder_->fill(number_, now, figures);
            ended = std::max(ended, responder_->last_answer(number_));
        }
        figures.span =
            std::max((next_ != no_time || figures.open() != 0 ? now : std::min(ended, now)) - began_, Picoseconds{0});
        return figures;
    }

private:
    void advance() {
        next_ = later_by(origin_, arrivals_.next());
        event_.schedule_at(next_);
    }

    void put() {
        const Picoseconds time = next_;
        advance();
        // The last of a steady stream stands for a whole interval, as the others do.
        last_activity_ = later_by(time, stimulus_.start ? stimulus_.interval : Picoseconds{0});
        inlet_->put({index_++, time, next_, serial_++});
    }

    void deliver(Inlet::Outcome outcome) {
        const auto [serial, time, raising] = outcome;
        const bool counts = serial >= first_counted_;
        if (time == no_time) {
            lost_ += counts ? 1 : 0;
            return;
        }
        delivered_ += counts ? 1 : 0;
        last_activity_ = std::max(last_activity_, time);
        if (responder_ != nullptr) {
            driver_.mail_.requests.emplace_back(responder_,
                                                Responder::Request{number_, machine_.now(), time, counts, raising});
            ++driver_.unsettled_;
        }
    }

    LoadDriver& driver_;
    sim::Machine& machine_;
    const Stimulus& stimulus_;
    std::unique_ptr<Inlet> inlet_;
    Responder* responder_;
    std::uint32_t number_;

    Arrivals arrivals_;
    Picoseconds origin_{0};
    Picoseconds next_ = no_time;
    TimedEvent event_;
    std::uint64_t index_ = 0;
    std::uint64_t serial_ = 0;

    std::uint64_t first_counted_ = 0;
    std::uint64_t delivered_ = 0;
    std::uint64_t lost_ = 0;
    Picoseconds began_{0};
    Picoseconds last_activity_{0};
};

LoadDriver::LoadDriver(Workload workload, Board& board, const Program& program, const VirtualRegisters& registers,
                       const WatchPasses& watch_passes)
    : workload_(std::move(workload)), board_(board) {
    sim::Machine& machine = board.machine();
    const auto responder_for = [&](const std::string& name) {
        std::unique_ptr<Responder>& held = responders_[name];
        if (!held) {
            Responder* responder = (held = std::make_unique<Responder>(setting_of(machine))).get();
            watch_passes(name, [responder](CycleSpan pass) { responder->on_pass(pass); });
            machine.clock().on_change([this, responder, &machine] {
                mail_.clocks.emplace_back(responder, setting_of(machine));
                ++unsettled_;
            });
        }
        return held.get();
    };
    for (const Stimulus& stimulus : workload_.stimuli) {
        try {
            check_stimulus(stimulus);
            Responder* responder = stimulus.response.empty() ? nullptr : responder_for(stimulus.response);
            sources_.push_back(
                std::make_unique<Source>(*this, stimulus, make_inlet(stimulus, board, program, registers), responder));
            if (responder != nullptr && !stimulus.drop.empty()) {
                watch_passes(stimulus.drop, [responder, source = sources_.back()->number()](CycleSpan pass) {
                    responder->on_drop(source, pass);
                });
            }
        } catch (const InputError& error) {
            throw blamed_on(workload_, stimulus, error);
        }
    }
}

LoadDriver::~LoadDriver() = default;

void LoadDriver::check_names(const std::function<void(const std::string&)>& check) const {
    for (const Stimulus& stimulus : workload_.stimuli) {
        try {
            for (const std::string* name : {&stimulus.response, &stimulus.drop}) {
                if (!name->empty()) {
                    check(*name);
                }
            }
        } catch (const InputError& error) {
            throw blamed_on(workload_, stimulus, error);
        }
    }
}

void LoadDriver::Mail::deliver() const {
    for (const auto& [responder, request] : requests) {
        responder->post(request);
    }
    for (const auto& [responder, clock] : clocks) {
        responder->post(clock);
    }
}

std::function<void()> LoadDriver::collect_mail() {
    if (mail_.requests.empty() && mail_.clocks.empty()) {
        return nullptr;
    }
    std::function<void()> delivery = [mail = mail_] { mail.deliver(); };
    mail_.requests.clear();
    mail_.clocks.clear();
    return delivery;
}

void LoadDriver::restart() {
    std::exchange(mail_, {}).deliver();
    for (const auto& [name, responder] : responders_) {
        responder->forget_requests();
    }
    std::ranges::for_each(sources_, &Source::restart);
}

void LoadDriver::reset_figures() {
    settle();
    for (const auto& [name, responder] : responders_) {
        responder->reset_figures();
    }
    std::ranges::for_each(sources_, &Source::reset_figures);
}

std::vector<StimulusFigures> LoadDriver::figures() {
    settle();
    std::vector<StimulusFigures> all;
    std::ranges::transform(sources_, std::back_inserter(all), &Source::figures);
    return all;
}

bool LoadDriver::is_crowded() const { return unsettled_ >= Responder::most_open; }

void LoadDriver::settle() {
    unsettled_ = 0;
    std::exchange(mail_, {}).deliver();
    for (const auto& [name, responder] : responders_) {
        responder->take(board_.machine().now());
    }
}

} // namespace everycycle::analyzer
