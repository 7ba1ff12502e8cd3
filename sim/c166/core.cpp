#include "c166/core.hpp"

#include "c166/encoding.hpp"
#include "c166/execute.hpp"
#include "c166/stepper.hpp"

#include <fmt/format.h>

#include <utility>

namespace everycycle::sim::c166 {

namespace {

/// Bounds the trace that a burst needs room for, and the stack that it takes in an unoptimised build.
constexpr Cycles longest_burst = 1024;
static_assert(longest_burst <= Trace::longest_burst);

/// Runs instructions in bursts, and leaves to the stepper whatever has more to it than a handler does.
class BurstCore final : public Core {
public:
    BurstCore(Machine& machine, Terminals& terminals, Spec spec)
        : machine_(machine), scheduler_(machine.scheduler()), trace_(machine.trace()),
          processor_(machine, terminals, std::move(spec)) {}

    void reset() override {
        processor_.reset();
        exceptions_.reset();
        polling_.reset();
        stepper_.reset();
        idle_loop_.start_over();
        stopped_at_.reset();
        processor_.record(TraceKind::Reset);
    }

    void run(Cycles limit) override {
        while (may_go_on(limit)) {
            advance(limit, true);
        }
    }

    void step(Cycles limit) override {
        for (bool was_asleep = true; was_asleep && may_go_on(limit); was_asleep = was_asleep && is_asleep()) {
            was_asleep = is_asleep();
            advance(limit, false);
        }
    }

    [[nodiscard]] std::optional<Stop> unresolved_fault() const override {
        const Cycles patience = machine_.clock().rate().value / 10;
        return now() > patience ? exceptions_.open_fault(now() - patience) : std::nullopt;
    }

    void observers_changed() override {
        processor_.code.invalidate();
        if (std::exchange(watching_, !machine_.watchpoints().empty()) || watching_) {
            processor_.map.forget_traits();
        }
    }
    void set_interrupt(unsigned line, bool asserted) override {
        if (asserted) {
            set_pending(line);
        }
    }
    [[nodiscard]] std::optional<bool> is_pending(unsigned number) const override {
        return exceptions_.is_pending(number);
    }
    void set_pending(unsigned number) override { exceptions_.set_pending(number); }
    void set_flash(const FlashSpec& /*flash*/) override {}

    [[nodiscard]] Address pc() const override { return processor_.pc(); }
    [[nodiscard]] Address sp() const override { return cpu_.sp(); }
    [[nodiscard]] std::vector<RegisterValue> registers() const override { return processor_.registers(); }

    bool set_register(std::string_view name, std::uint32_t value) override {
        idle_loop_.start_over();
        if (name != "PC" && name != "IP") {
            return processor_.set_register(name, value);
        }
        processor_.jump(in_segment_of(name == "PC" ? value : pc(), value));
        processor_.record(TraceKind::Relocate);
        return true;
    }

    [[nodiscard]] bool peek(Address address, std::span<std::uint8_t> bytes) const override {
        return processor_.peek(address, bytes);
    }
    bool poke(Address address, std::span<const std::uint8_t> bytes) override { return processor_.poke(address, bytes); }
    void load(Address address, std::span<const std::uint8_t> bytes) override { processor_.map.load(address, bytes); }

    [[nodiscard]] std::vector<InstructionCost> costs() override { return processor_.code.costs().list(); }
    void clear_costs() override { processor_.code.costs().clear(); }
    [[nodiscard]] Counters counters() override { return processor_.counters; }
    [[nodiscard]] int stack_growth(Address address) const override { return processor_.code.stack_growth(address); }

    [[nodiscard]] std::string exception_name(unsigned number) const override { return exceptions_.name(number); }
    [[nodiscard]] std::string awaited_input() const override { return polling_.awaited_input(); }
    sim::Chip& surroundings() override { return processor_.chip.surroundings; }

private:
    [[nodiscard]] Cycles now() const { return scheduler_.now(); }
    [[nodiscard]] bool is_asleep() const { return stepper_.power != PowerMode::Running; }

    void stop(StopReason reason, std::string message = {}) {
        machine_.stop({.reason = reason, .address = pc(), .message = std::move(message)});
    }

    bool may_go_on(Cycles limit) {
        if (scheduler_.next_event() <= now()) {
            scheduler_.run_due();
        }
        return now() < limit && !machine_.stopping();
    }

    /// Goes on by at least one instruction, exception or stretch of sleep, and by no more unless `freely`.
    void advance(Cycles limit, bool freely) {
        const bool was_refused = std::exchange(refused_, false);
        if (processor_.code.refresh()) {
            idle_loop_.start_over();
        }
        if (is_asleep() && !wake(limit)) {
            return;
        }
        if (exceptions_.is_due()) {
            if (exceptions_.serve()) {
                return;
            }
            freely = false;
        }
        if (!may_execute()) {
            return;
        }
        idle_loop_.at_boundary(now(), processor_.chip.sfrs.effects());
        limit = std::min({limit, scheduler_.next_event(), polling_.next_review()});
        if (idle_loop_.starts_pass(now()) && skip_waiting(freely ? limit : now() + 1)) {
            return;
        }
        stopped_at_.reset();
        if (freely && !was_refused && cpu_.slot->handler != leave && !idle_loop_.is_recording()) {
            run_burst(std::min(limit, idle_loop_.next_boundary(now())));
        } else {
            stepper_.execute();
        }
    }

    /// Stops the machine at a breakpoint, or where there is no instruction.
    bool may_execute() {
        const bool decoded = processor_.code.decode(*cpu_.slot);
        if ((decoded ? cpu_.slot->breakpoint : machine_.breakpoints().contains(pc())) && stopped_at_ != pc()) {
            stopped_at_ = pc();
            stop(StopReason::Breakpoint);
            return false;
        }
        if (!decoded) {
            refuse_instruction();
        } else if (now() >= polling_.next_review()) {
            polling_.review();
        }
        return decoded && !machine_.stopping();
    }

    void refuse_instruction() {
        const std::array bytes = processor_.code.bytes_at(pc());
        if (pc() % 2 != 0) {
            exceptions_.raise(TrapFlag::IllegalInstructionAccess, pc(),
                              fmt::format("a branch to the odd address 0x{:06X}", pc()));
        } else if (!processor_.code.has_code_at(pc())) {
            stop(StopReason::Fault, fmt::format("the firmware has no code at 0x{:06X}", pc()));
        } else {
            stop(StopReason::Fault,
                 fmt::format("undefined opcode {:02X} at 0x{:06X}{}", fmt::join(bytes, " "), pc(),
                             processor_.spec.v2 && is_mac_opcode(bytes[0]) ? ": the MAC unit is not simulated" : ""));
        }
    }

    void run_burst(Cycles limit) {
        TraceEvent* const first_event = cpu_.trace = trace_.room();
        limit = std::min(limit, now() + longest_burst);
        if (machine_.counting()) {
            run_counting(limit);
        } else {
            cpu_.stop_at = limit;
            cpu_.slot->handler(cpu_, cpu_.slot, now());
        }
        trace_.commit(static_cast<std::size_t>(cpu_.trace - first_event));
        scheduler_.advance(cpu_.now - now());
        refused_ = now() < limit && cpu_.slot->decoded;
    }

    void run_counting(Cycles limit) {
        cpu_.stop_at = 0;
        cpu_.now = now();
        for (SlotCounts counts{.executions = 1}; counts.executions != 0 && cpu_.now < limit;) {
            Slot& slot = *cpu_.slot;
            const SlotCounts before = slot.counts;
            slot.handler(cpu_, &slot, cpu_.now);
            counts = slot.counts - before;
            processor_.counters.add(processor_.code.counters_of(slot, counts));
        }
    }

    /// False if the loop has to be executed after all.
    bool skip_waiting(Cycles limit) {
        if (!polling_.lets_wait(idle_loop_.reads())) {
            return true;
        }
        const Cycles skipped = idle_loop_.skip(now(), limit, trace_);
        scheduler_.advance(skipped);
        return skipped != 0;
    }

    /// Any enabled request ends idle mode, even one that is not accepted. Otherwise it sleeps on for a stretch.
    bool wake(Cycles limit) {
        if (stepper_.power == PowerMode::PowerDown) {
            stop(StopReason::Halted, "the chip is powered down");
            return false;
        }
        if (exceptions_.transfer_asleep()) {
            return false;
        }
        if (processor_.chip.interrupts.winner() == nullptr && !exceptions_.is_due() && polling_.lets_sleep()) {
            scheduler_.advance(std::min(scheduler_.next_event(), limit) - now());
            return false;
        }
        if (!machine_.stopping()) {
            stepper_.power = PowerMode::Running;
            processor_.record(TraceKind::Wake);
        }
        return !is_asleep();
    }

    Machine& machine_;
    Scheduler& scheduler_;
    Trace& trace_;
    /// Reading a timer brings its count up to date, even for a debugger.
    mutable Processor processor_;
    Cpu& cpu_ = processor_.cpu;
    Exceptions exceptions_{processor_};
    Polling polling_{processor_, exceptions_};
    IdleLoop idle_loop_{processor_};
    Stepper stepper_{processor_, exceptions_, polling_, idle_loop_};

    bool watching_ = false;
    /// The last burst ended at an instruction that its handler could not do.
    bool refused_ = false;
    /// The breakpoint that the core stands at, and has reported.
    std::optional<Address> stopped_at_;
};

} // namespace

std::unique_ptr<Core> make_core(Machine& machine, Terminals& terminals, Spec spec) {
    return std::make_unique<BurstCore>(machine, terminals, std::move(spec));
}

} // namespace everycycle::sim::c166
