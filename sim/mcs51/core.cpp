#include "mcs51/core.hpp"

#include "mcs51/data_path.hpp"
#include "mcs51/encoding.hpp"
#include "mcs51/execute.hpp"
#include "mcs51/polling.hpp"
#include "mcs51/registers.hpp"

#include <fmt/format.h>

#include <utility>

namespace everycycle::sim::mcs51 {

namespace {

constexpr Sfr power_control = 0x87;
/// IDL and PD.
constexpr std::uint8_t sleep_bits = 0x03;
/// An interrupt is a call that the hardware makes.
constexpr std::uint8_t long_call_row = *rows_by_opcode[0x12];
/// Bounds the trace that a burst needs room for, and the stack that it takes in an unoptimised build.
constexpr Cycles longest_burst = 2048;
static_assert(longest_burst <= Trace::longest_burst);

/// Runs instructions in bursts, and executes one at a time whatever has more to it than a handler does.
class BurstCore final : public Core {
public:
    BurstCore(Machine& machine, Terminals& terminals, Spec spec)
        : machine_(machine), scheduler_(machine.scheduler()), trace_(machine.trace()),
          processor_(machine, terminals, std::move(spec)), wait_loop_(machine, processor_),
          polling_(machine, processor_) {}

    void reset() override {
        processor_.reset();
        wait_loop_.start_over();
        polling_.reset();
        asleep_ = false;
        data_path_.reset();
        leaving_ = false;
        stopped_at_.reset();
        record(TraceKind::Reset);
    }

    void run(Cycles limit) override {
        while (may_go_on(limit)) {
            advance(limit, true);
        }
    }

    void step(Cycles limit) override {
        for (bool was_asleep = true; was_asleep && may_go_on(limit); was_asleep = was_asleep && asleep_) {
            was_asleep = asleep_;
            advance(limit, false);
        }
    }

    void observers_changed() override {
        code_.forget();
        counting_ = machine_.counting();
        wait_loop_.start_over();
    }
    void set_interrupt(unsigned line, bool asserted) override { interrupts_.set_line(line, asserted); }
    [[nodiscard]] std::optional<bool> is_pending(unsigned number) const override {
        return interrupts_.is_pending(number);
    }
    void set_pending(unsigned number) override { interrupts_.set_pending(number); }
    void set_flash(const FlashSpec& /*flash*/) override {}

    [[nodiscard]] Address pc() const override { return processor_.pc(); }
    [[nodiscard]] Address sp() const override { return cpu_.sp(); }
    [[nodiscard]] std::vector<RegisterValue> registers() const override { return read_registers(cpu_, is_251_); }

    bool set_register(std::string_view name, std::uint32_t value) override {
        wait_loop_.start_over();
        if (name != "PC") {
            return write_register(cpu_, is_251_, name, value);
        }
        if (bank_space.contains(value) && !is_251_) {
            processor_.select_bank(bank_of(value));
        }
        // An offset alone means the region of the reset vector.
        processor_.jump(value > 0xFFFF ? value & last_address : code_address(value));
        record(TraceKind::Relocate);
        return true;
    }

    [[nodiscard]] bool peek(Address address, std::span<std::uint8_t> bytes) const override {
        return processor_.peek(address, bytes);
    }
    bool poke(Address address, std::span<const std::uint8_t> bytes) override {
        wait_loop_.start_over();
        return processor_.poke(address, bytes);
    }

    [[nodiscard]] std::vector<InstructionCost> costs() override { return code_.costs().list(); }
    void clear_costs() override { code_.costs().clear(); }

    [[nodiscard]] Counters counters() override { return code_.counters; }

    [[nodiscard]] int stack_growth(Address address) const override {
        const std::optional<Instruction> instruction = code_.instruction_at(address);
        return instruction ? instruction->stack_growth() : 0;
    }

    [[nodiscard]] std::string exception_name(unsigned number) const override {
        const std::vector<InterruptSpec>& sources = processor_.spec.interrupts;
        const auto source = std::ranges::find(sources, number, &InterruptSpec::number);
        if (source != sources.end()) {
            return source->name;
        }
        return is_251_ && number == Interrupts::trap_number ? "TRAP" : fmt::format("Interrupt {}", number);
    }

    [[nodiscard]] std::string awaited_input() const override { return polling_.awaited_input(); }

private:
    [[nodiscard]] Cycles now() const { return scheduler_.now(); }

    void record(TraceKind kind, Address link = 0, std::uint16_t number = 0) {
        trace_.record({.cycle = now(), .to = pc(), .link = link, .sp = sp(), .kind = kind, .number = number});
    }

    void stop(StopReason reason, std::string message = {}) {
        machine_.stop({.reason = reason, .address = pc(), .message = std::move(message)});
    }

    bool may_go_on(Cycles limit) {
        data_path_.run_due();
        return now() < limit && !machine_.stopping();
    }

    /// Goes on by at least one instruction, interrupt entry or stretch of sleep, and by no more unless `freely`.
    void advance(Cycles limit, bool freely) {
        freely = freely && !leaving_;
        if (interrupts_.waiting()) {
            if (leaving_ && interrupts_.is_due()) {
                leave_handler();
            }
            if (const std::optional<Interrupts::Entry> entry = interrupts_.accept()) {
                enter(*entry);
                return;
            }
            freely = false;
        }
        if (asleep_) {
            sleep(limit);
            return;
        }
        if (!may_execute()) {
            return;
        }
        wait_loop_.at_boundary(now(), sfrs_.effects());
        if (freely && wait_loop_.can_skip(now()) && skip_waiting(limit)) {
            return;
        }
        stopped_at_.reset();
        if (!freely || cpu_.slot->handler == leave || wait_loop_.is_recording() ||
            !run_burst(std::min(limit, wait_loop_.next_boundary(now())))) {
            execute_one();
        }
    }

    /// Stops the machine at a breakpoint, or where there is no instruction.
    bool may_execute() {
        const bool decoded = code_.decode(*cpu_.slot);
        if ((decoded ? cpu_.slot->breakpoint : machine_.breakpoints().contains(pc())) && stopped_at_ != pc()) {
            stopped_at_ = pc();
            stop(StopReason::Breakpoint);
            return false;
        }
        if (!decoded) {
            stop(StopReason::Fault, processor_.lack_of_instruction());
        }
        return decoded;
    }

    /// False if the first instruction has handed back, since it needs attention.
    bool run_burst(Cycles limit) {
        TraceEvent* const first_event = cpu_.trace = trace_.room();
        const Cycles start = now();
        const Cycles end = std::min({limit, scheduler_.next_event(), start + longest_burst});
        cpu_.attended = false;
        if (counting_) {
            run_counted(end);
        } else {
            cpu_.stop_at = end;
            cpu_.slot->handler(cpu_, cpu_.slot, start);
        }
        trace_.commit(static_cast<std::size_t>(cpu_.trace - first_event));
        scheduler_.advance(cpu_.now - start);
        processor_.ports.settle();
        return cpu_.now != start;
    }

    /// Has each handler come back, to keep the counters.
    void run_counted(Cycles end) {
        Counters counted;
        cpu_.now = now();
        for (std::uint64_t executed = 1; executed != 0 && cpu_.now < end;) {
            Slot& slot = *cpu_.slot;
            const std::uint64_t executions = slot.executions;
            const std::uint64_t taken = slot.taken;
            cpu_.stop_at = cpu_.now + 1;
            slot.handler(cpu_, &slot, cpu_.now);
            executed = slot.executions - executions;
            code_.count(counted, slot, executed, slot.taken - taken);
        }
        code_.counters.add(counted);
    }

    /// An instruction reads and writes its SFRs in its last cycle.
    void execute_one() {
        if (cpu_.slot->marked) {
            machine_.pass_mark(pc());
        }
        if (cpu_.slot->intercepted) {
            intercept();
        }
        Slot* const place = cpu_.slot;
        // Writing an SFR can drop what is decoded, or select another bank.
        const Slot slot = *place;
        const Slot* const bank = cpu_.slots;
        const Cycles start = now();
        const bool needs_traffic =
            slot.reaches_far || slot.watched || (wait_loop_.is_recording() && wait_loop_.needs_traffic(slot));
        const Traffic traffic = needs_traffic ? processor_.traffic() : Traffic{};

        if (wait_loop_.is_recording()) {
            wait_loop_.note_traffic(traffic);
        }
        data_path_.read(slot, traffic);
        std::optional<TraceEvent> event = run_handler(*place, start);
        const bool taken = place->taken != slot.taken;
        if (counting_) {
            code_.count(code_.counters, slot, 1, taken ? 1 : 0);
        }
        data_path_.write(slot, traffic);

        const bool fell_across = cpu_.slots == bank ? slot.fall_crosses && !taken
                                                    : !machine_.partition().cell_at(slot.address).contains(pc());
        if (!event && fell_across) {
            event = TraceEvent{.cycle = now(), .to = pc(), .sp = sp(), .kind = TraceKind::FallThrough};
        }
        conclude(slot, taken, event);
    }

    void conclude(const Slot& slot, bool taken, const std::optional<TraceEvent>& event) {
        const Operation operation = forms[slot.row].operation;
        if (operation == Operation::Reti && interrupts_.finish()) {
            leaving_ = true;
            if (pc() != slot.address + slot.length) {
                leave_handler();
            }
        } else if (leaving_ && forms[slot.row].is_return()) {
            leave_handler();
        } else if (event) {
            trace_.record(*event);
        }
        if (leaving_ && operation >= Operation::Jc && operation != Operation::Reti) {
            leave_handler();
        }
        if (wait_loop_.is_recording()) {
            wait_loop_.note_outcome(taken, event);
        }
        if (operation == Operation::Trap && processor_.spec.mcs251.traps) {
            enter(interrupts_.accept_trap());
        } else if (slot.sfr_written == power_control && (sfrs_[power_control].value & sleep_bits) != 0) {
            asleep_ = true;
            record(TraceKind::Sleep);
        }
    }

    /// For one instruction. Gives the event that it wrote.
    std::optional<TraceEvent> run_handler(Slot& slot, Cycles start) {
        TraceEvent event;
        cpu_.trace = &event;
        cpu_.stop_at = 0;
        cpu_.attended = true;
        handler_for(slot.row, is_251_)(cpu_, &slot, start);
        const bool has_event = std::exchange(cpu_.trace, nullptr) != &event;
        scheduler_.advance(cpu_.now - now());
        if (offset_of(pc()) < longest_instruction) {
            processor_.jump(pc());
        }
        if (cpu_.slot == &slot && forms[slot.row].operation != Operation::Djnz) {
            wait_loop_.suspect();
        }
        return has_event ? std::optional{event} : std::nullopt;
    }

    void intercept() {
        const std::vector<Stub>& stubs = machine_.spec().stubs;
        if (const auto stub = std::ranges::find(stubs, pc(), &Stub::entry); stub != stubs.end()) {
            set_function_result(cpu_, processor_.spec, stub->result);
            data_path_.spend(pc(), Cause::Execution, stub->cost);
        } else {
            processor_.select_bank(processor_.spec.bank_switches.at(offset_of(pc())));
            code_.decode(*cpu_.slot);
        }
    }

    void enter(const Interrupts::Entry& entry) {
        if (std::exchange(asleep_, false)) {
            Register& control = sfrs_[power_control];
            sfrs_.set(control, control.value & ~sleep_bits);
            record(TraceKind::Wake);
        }
        if (interrupts_.depth() == 1) {
            interrupted_sp_ = sp();
        }
        const Address interrupted = pc();
        processor_.jump(code_address(8 * entry.number + 3));
        machine_.record_counters();
        machine_.note_entry(entry.number);
        record(TraceKind::ExceptionEntry, interrupted, entry.number);
        processor_.push_frame(interrupted);

        const Cycles cost = processor_.spec.interrupt_cycles.value_or(processor_.spec.cycles[long_call_row]);
        const Cycles latency = std::min<Cycles>(now() + cost - entry.requested_at, 0xFFFF'FFFF);
        trace_.record({.cycle = now(),
                       .to = sp(),
                       .link = static_cast<Address>(latency),
                       .sp = sp(),
                       .kind = TraceKind::ExceptionLatency,
                       .number = entry.number});
        data_path_.spend(pc(), Cause::Exception, cost);
    }

    void leave_handler() {
        leaving_ = false;
        const bool on_another_stack = interrupts_.depth() == 0 && sp() != interrupted_sp_;
        machine_.record_counters();
        record(TraceKind::ExceptionExit, on_another_stack ? machine_.task_probe(sp()) : 0);
    }

    void sleep(Cycles limit) {
        const Cycles until = interrupts_.waiting() ? now() + 1 : scheduler_.next_event();
        if (until == never) {
            stop(StopReason::Halted, "the core sleeps, and nothing is left that could wake it");
            return;
        }
        scheduler_.advance(std::min(until, limit) - now());
    }

    /// False if the loop has to be executed after all.
    bool skip_waiting(Cycles limit) {
        if (polling_.end_wait(wait_loop_.pass())) {
            return true;
        }
        if (scheduler_.next_event() == never) {
            machine_.stop(polling_.endless_wait());
            return true;
        }
        if (wait_loop_.is_marked()) {
            return false;
        }
        const Cycles skipped = wait_loop_.skip(now(), std::min(limit, scheduler_.next_event()), trace_);
        scheduler_.advance(skipped);
        return skipped != 0;
    }

    Machine& machine_;
    Scheduler& scheduler_;
    Trace& trace_;
    /// Reading a timer brings its count up to date, even for a debugger.
    mutable Processor processor_;
    Cpu& cpu_ = processor_.cpu;
    Code& code_ = processor_.code;
    Sfrs& sfrs_ = processor_.chip.sfrs;
    Interrupts& interrupts_ = processor_.chip.interrupts;
    IdleLoop wait_loop_;
    Polling polling_;
    DataPath data_path_{machine_, processor_, polling_};

    const bool is_251_ = processor_.spec.is_251();
    bool counting_ = false;
    /// A RETI has led only to the next instruction. Kernels do that just before they return to a task in another way,
    /// so the handler lasts until the next branch.
    bool leaving_ = false;
    bool asleep_ = false;
    /// The breakpoint that the core stands at, and has reported.
    std::optional<Address> stopped_at_;
    Address interrupted_sp_ = 0;
};

} // namespace

std::unique_ptr<Core> make_core(Machine& machine, Terminals& terminals, Spec spec) {
    return std::make_unique<BurstCore>(machine, terminals, std::move(spec));
}

} // namespace everycycle::sim::mcs51
