#include "mcs51/core.hpp"

#include "mcs51/address.hpp"
#include "mcs51/encoding.hpp"
#include "mcs51/execute.hpp"
#include "mcs51/polling.hpp"
#include "mcs51/processor.hpp"
#include "mcs51/wait_loop.hpp"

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
constexpr Cycles longest_burst = 1024;

/// Runs instructions in bursts, and executes one at a time whatever has more to it than a handler does.
class BurstCore final : public Core {
public:
    BurstCore(Machine& machine, Terminals& terminals, Spec spec)
        : machine_(machine), scheduler_(machine.scheduler()), trace_(machine.trace()),
          processor_(machine, terminals, std::move(spec)), polling_(machine, processor_) {}

    void reset() override {
        processor_.reset();
        wait_loop_.start_over();
        polling_.reset();
        asleep_ = false;
        masked_ = false;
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
        processor_.code.forget();
        wait_loop_.start_over();
    }
    void set_interrupt(unsigned line, bool asserted) override { interrupts_.set_line(line, asserted); }
    void set_flash(const FlashSpec& /*flash*/) override {}

    [[nodiscard]] Address pc() const override { return processor_.pc(); }
    [[nodiscard]] Address sp() const override { return cpu_.cells[sp_cell]; }
    [[nodiscard]] std::vector<RegisterValue> registers() const override { return processor_.registers(); }

    bool set_register(std::string_view name, std::uint32_t value) override {
        wait_loop_.start_over();
        if (name != "PC") {
            return processor_.set_register(name, value);
        }
        if (bank_space.contains(value)) {
            processor_.select_bank(bank_of(value));
        }
        processor_.jump(offset_of(value));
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

    [[nodiscard]] std::vector<InstructionCost> costs() override { return processor_.code.costs(); }
    void clear_costs() override { processor_.code.clear_costs(); }

    [[nodiscard]] int stack_growth(Address address) const override {
        const std::optional<Instruction> instruction = processor_.code.instruction_at(address);
        const bool on_sp = instruction && instruction->form().operands[0] == Operand::Direct &&
                           direct_cell(instruction->values[0]) == sp_cell;
        switch (instruction ? instruction->form().operation : Operation::Nop) {
        case Operation::Push: return 1;
        case Operation::Pop: return -1;
        case Operation::Inc: return on_sp ? 1 : 0;
        case Operation::Dec: return on_sp ? -1 : 0;
        default: return 0;
        }
    }

    [[nodiscard]] std::string exception_name(unsigned number) const override {
        const std::vector<InterruptSpec>& sources = processor_.spec.interrupts;
        const auto source = std::ranges::find(sources, number, &InterruptSpec::number);
        return source != sources.end() ? source->name : fmt::format("Interrupt {}", number);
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
        run_due();
        return now() < limit && !machine_.stopping();
    }

    void run_due() {
        if (scheduler_.next_event() <= now()) {
            scheduler_.run_due();
        }
    }

    /// Goes on by at least one instruction, interrupt entry or stretch of sleep, and by no more unless `freely`.
    void advance(Cycles limit, bool freely) {
        if (interrupts_.waiting()) {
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
        wait_loop_.at_boundary(cpu_, now(), sfrs_.effects());
        if (freely && wait_loop_.can_skip(now()) && skip_waiting(limit)) {
            return;
        }
        stopped_at_.reset();
        if (freely && cpu_.slot->handler != leave && !wait_loop_.is_recording()) {
            run_burst(std::min(limit, wait_loop_.next_boundary(now())));
        } else {
            execute_one();
        }
    }

    /// Stops the machine at a breakpoint, or where there is no instruction.
    bool may_execute() {
        const bool decoded = processor_.decode(*cpu_.slot);
        if ((decoded ? cpu_.slot->breakpoint : machine_.breakpoints().contains(pc())) && stopped_at_ != pc()) {
            stopped_at_ = pc();
            stop(StopReason::Breakpoint);
            return false;
        }
        if (!decoded) {
            stop(StopReason::Fault,
                 fmt::format("{} at {}",
                             processor_.has_code_at_pc() ? "undefined opcode 0xA5" : "the firmware has no code",
                             format_address(pc())));
        }
        return decoded;
    }

    void run_burst(Cycles limit) {
        if (trace_.room().size() < longest_burst) {
            trace_.flush();
        }
        TraceEvent* const first_event = cpu_.trace = trace_.room().data();
        cpu_.stop_at = std::min({limit, scheduler_.next_event(), now() + longest_burst});
        cpu_.slot->handler(cpu_, cpu_.slot, now());
        trace_.commit(static_cast<std::size_t>(cpu_.trace - first_event));
        scheduler_.advance(cpu_.now - now());
    }

    /// An instruction reads and writes its SFRs in its last cycle.
    void execute_one() {
        if (cpu_.slot->intercepted) {
            intercept();
        }
        Slot* const place = cpu_.slot;
        // Writing an SFR can drop what is decoded, or select another bank.
        const Slot slot = *place;
        const Slot* const bank = cpu_.slots;
        const Cycles start = now();
        if (slot.sfr_read != 0) {
            read_sfr(slot);
        }
        std::optional<TraceEvent> event = run_handler(*place, start);
        const bool taken = place->taken != slot.taken;
        if (slot.sfr_written != 0) {
            write_sfr(slot);
        }

        const bool fell_across = cpu_.slots == bank ? slot.fall_crosses && !taken
                                                    : !machine_.partition().cell_at(slot.address).contains(pc());
        if (!event && fell_across) {
            event = TraceEvent{.cycle = now(), .to = pc(), .sp = sp(), .kind = TraceKind::FallThrough};
        }
        if (forms[slot.row].operation == Operation::Reti && interrupts_.finish()) {
            leave_handler();
        } else if (event) {
            trace_.record(*event);
        }
        if (wait_loop_.is_recording()) {
            wait_loop_.note({place, taken}, event);
        }
        if (slot.sfr_written == power_control && (sfrs_[power_control].value & sleep_bits) != 0) {
            asleep_ = true;
            record(TraceKind::Sleep);
        }
    }

    /// For one instruction. Gives the event that it wrote.
    std::optional<TraceEvent> run_handler(Slot& slot, Cycles start) {
        TraceEvent event;
        cpu_.trace = &event;
        cpu_.stop_at = 0;
        handler_for(slot.row)(cpu_, &slot, start);
        const bool has_event = std::exchange(cpu_.trace, nullptr) != &event;
        scheduler_.advance(cpu_.now - now());
        if (cpu_.slot >= cpu_.slots + Code::space_size) {
            processor_.jump(offset_of(pc()));
        }
        if (cpu_.slot == &slot && forms[slot.row].operation != Operation::Djnz) {
            wait_loop_.suspect();
        }
        return has_event ? std::optional{event} : std::nullopt;
    }

    void read_sfr(const Slot& slot) {
        scheduler_.advance(slot.cycles);
        run_due();
        polling_.before_read();
        processor_.load_sfr(slot.sfr_read, slot.reads_latch);
    }

    void write_sfr(const Slot& slot) {
        run_due();
        const bool was_enabled = interrupts_.enabled();
        processor_.store_sfr(slot.sfr_written);
        if (direct_cell(slot.sfr_written) == sp_cell) {
            const std::uint16_t sets_up = forms[slot.row].operands[1] == Operand::Data ? 1 : 0;
            trace_.record({.cycle = now(), .sp = sp(), .kind = TraceKind::StackLoad, .number = sets_up});
        }
        // The time from reset until interrupts are first enabled is no masked stretch.
        if (was_enabled != interrupts_.enabled() && was_enabled != masked_) {
            masked_ = was_enabled;
            record(masked_ ? TraceKind::Mask : TraceKind::Unmask, slot.address);
        }
    }

    /// Callers may keep values in the registers where the other compiler returns its results. Both return a bit in C.
    void set_result(std::uint32_t result) {
        unsigned byte = 0;
        for (const Cell cell : {dpl_cell, dph_cell, b_cell, acc_cell}) {
            const auto value = static_cast<std::uint8_t>(result >> 8 * byte);
            if (processor_.spec.compiler != Compiler::Keil) {
                cpu_.cells[cell] = value;
            }
            if (processor_.spec.compiler != Compiler::Sdcc) {
                cpu_.r(7 - byte) = value;
            }
            ++byte;
        }
        cpu_.set_psw((cpu_.psw() & ~psw::carry) | (result != 0 ? psw::carry : 0));
    }

    void intercept() {
        const std::vector<Stub>& stubs = machine_.spec().stubs;
        if (const auto stub = std::ranges::find(stubs, pc(), &Stub::entry); stub != stubs.end()) {
            set_result(stub->result);
            processor_.code.add_cycles(pc(), Cause::Execution, stub->cost);
            scheduler_.advance(stub->cost);
        } else {
            processor_.select_bank(processor_.spec.bank_switches.at(offset_of(pc())));
            processor_.decode(*cpu_.slot);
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
        processor_.jump(8 * entry.number + 3);
        record(TraceKind::ExceptionEntry, interrupted, entry.number);
        cpu_.push_address(offset_of(interrupted));

        const Cycles cost = processor_.spec.cycles[long_call_row];
        processor_.code.add_cycles(pc(), Cause::Exception, cost);
        const Cycles latency = std::min<Cycles>(now() + cost - entry.requested_at, 0xFFFF'FFFF);
        trace_.record({.cycle = now(),
                       .to = sp(),
                       .link = static_cast<Address>(latency),
                       .sp = sp(),
                       .kind = TraceKind::ExceptionLatency,
                       .number = entry.number});
        scheduler_.advance(cost);
    }

    void leave_handler() {
        const bool on_another_stack = interrupts_.depth() == 0 && sp() != interrupted_sp_;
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
    Sfrs& sfrs_ = processor_.chip.sfrs;
    Interrupts& interrupts_ = processor_.chip.interrupts;
    WaitLoop wait_loop_;
    Polling polling_;

    bool asleep_ = false;
    bool masked_ = false;
    /// The breakpoint that the core stands at, and has reported.
    std::optional<Address> stopped_at_;
    Address interrupted_sp_ = 0;
};

} // namespace

std::unique_ptr<Core> make_core(Machine& machine, Terminals& terminals, Spec spec) {
    return std::make_unique<BurstCore>(machine, terminals, std::move(spec));
}

} // namespace everycycle::sim::mcs51
