#include "cortex_m/exceptions.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

namespace exc {
/// The bits of EXC_RETURN.
constexpr std::uint32_t process_stack = 1U << 2, thread_mode = 1U << 3, basic_frame = 1U << 4, fixed = 0xFFFF'FFE1;
/// ES, DCRS and S. With one security state, firmware may be written for either.
constexpr std::uint32_t security = 0x61;
} // namespace exc

namespace stacked {
constexpr std::size_t r12 = 4, lr = 5, pc = 6, xpsr = 7;
constexpr std::uint32_t padded = 1U << 9, ipsr = 0x1FF;
constexpr Address basic_size = 0x20, extended_size = 0x68;
} // namespace stacked

constexpr std::uint32_t hfsr_vecttbl = 1U << 1, hfsr_forced = 1U << 30, cfsr_bfarvalid = 1U << 15;

[[gnu::cold, gnu::noinline]] bool read_across(const Bus& bus, Address address, std::span<std::uint32_t> words) {
    return std::ranges::all_of(words, [&](std::uint32_t& word) {
        word = bus.peek(address, Width::Word).value_or(0);
        return bus.memory_at(std::exchange(address, address + 4)) != nullptr;
    });
}

template <std::size_t Count> bool read_words(const Bus& bus, Address address, std::array<std::uint32_t, Count>& words) {
    const Memory* memory = bus.memory_holding(address, sizeof words);
    if (memory == nullptr) {
        return read_across(bus, address, words);
    }
    std::memcpy(words.data(), memory->at(address), sizeof words);
    return true;
}

/// A stack may run on from one memory into the next.
[[gnu::cold, gnu::noinline]] bool write_across(Bus& bus, Address address, std::span<const std::uint32_t> words) {
    const auto is_ram = [&](Address byte) {
        const Memory* memory = bus.memory_at(byte);
        return memory != nullptr && memory->kind == MemoryKind::Ram;
    };
    return is_ram(address) && is_ram(address + words.size_bytes() - 1) &&
           bus.load(address, {reinterpret_cast<const std::uint8_t*>(words.data()), words.size_bytes()});
}

template <std::size_t Count>
bool write_words(Bus& bus, Address address, const std::array<std::uint32_t, Count>& words) {
    const Memory* memory = bus.memory_holding(address, sizeof words);
    if (memory == nullptr || memory->kind != MemoryKind::Ram) {
        return write_across(bus, address, words);
    }
    std::memcpy(bus.overwrite(*memory, address, sizeof words), words.data(), sizeof words);
    return true;
}

} // namespace

Exceptions::Exceptions(Machine& machine, State& state, Nvic& nvic, Ledger& ledger, FaultWatch& faults)
    : machine_(machine), scheduler_(machine.scheduler()), state_(state), regs_(state.regs), nvic_(nvic),
      ledger_(ledger), faults_(faults) {}

void Exceptions::take_reset() {
    masked_ = frame_kept_ = false;
    std::array<std::uint32_t, 2> vectors{};
    const bool found = read_words(machine_.bus(), state_.vtor, vectors);
    regs_.r[sp_reg] = vectors[0] & ~3U;
    jump_to(vectors[1]);
    machine_.trace().record(
        {.cycle = scheduler_.now(), .to = regs_.r[pc_reg], .sp = regs_.r[sp_reg], .kind = TraceKind::Reset});
    if (!found) {
        faults_.raised({FaultKind::VectorTable, 0, state_.vtor}, exception::hard_fault);
    }
}

void Exceptions::jump_to(Address address) {
    regs_.r[pc_reg] = address & ~1U;
    regs_.thumb = (address & 1U) != 0;
    regs_.it = {};
    ledger_.state() = {};
}

/// Makes the fault's exception pending. False if the core locks up instead.
[[gnu::cold, gnu::noinline]] bool Exceptions::raise(const Fault& fault) {
    unsigned handler = fault.handler();
    if (handler != exception::hard_fault) {
        state_.cfsr |= 1U << static_cast<unsigned>(fault.kind);
    }
    if (fault.kind == FaultKind::Data) {
        state_.cfsr |= cfsr_bfarvalid;
        state_.bfar = fault.operand;
    }
    if (handler == exception::hard_fault || !nvic_[handler].enabled || !nvic_.preempts(handler)) {
        handler = exception::hard_fault;
        state_.hfsr |= fault.kind == FaultKind::VectorTable ? hfsr_vecttbl : hfsr_forced;
    }
    faults_.raised(fault, handler);
    // Where the vector leads nowhere, entering it would only hide the place of the fault.
    const std::uint32_t vector = machine_.bus().peek(state_.vtor + 4 * handler, Width::Word).value_or(0);
    if (!nvic_.preempts(handler) || (vector & 1U) == 0 || machine_.bus().memory_at(vector) == nullptr) {
        regs_.it = {};
        faults_.give_up();
        return false;
    }
    nvic_.set_pending(handler, true);
    return true;
}

void Exceptions::take_fault(const Fault& fault) {
    // Books what the instruction had spent on reaching the bus.
    if (fault.kind == FaultKind::Data) {
        ledger_.charge(regs_.r[pc_reg], Cause::LoadStore, 0);
    }
    if (raise(fault)) {
        take_pending();
    }
}

void Exceptions::take_svc(Address instruction) {
    // A breakpoint on the next instruction is reached only when the handler returns.
    if (machine_.breakpoints().contains(regs_.r[pc_reg])) {
        ledger_.take_breakpoint();
    }
    if (nvic_.preempts(exception::sv_call)) {
        nvic_.set_pending(exception::sv_call, true);
        take_pending();
    } else {
        take_fault({FaultKind::BlockedSvc, instruction});
    }
}

[[gnu::flatten]] void Exceptions::take_pending() {
    const ExceptionTiming& timing = ledger_.exception_timing();
    const Address sp = regs_.r[sp_reg];
    const bool padded = (state_.ccr & State::stkalign) != 0 && sp % 8 != 0;
    const Address frame = sp - (state_.fpca ? stacked::extended_size : stacked::basic_size) - (padded ? 4 : 0);
    const Address pc = regs_.r[pc_reg];
    if (frame < regs_.stack_limit ? !raise({FaultKind::StackLimit, pc, regs_.stack_limit})
                                  : !push_frame(frame, padded) && !raise({FaultKind::Stacking, pc, frame})) {
        return;
    }
    const Cycles fp_cycles = state_.fpca && (state_.fpccr & State::lspen) == 0 ? timing.fp_context : 0;
    if (state_.ipsr == 0) {
        thread_sp_ = sp;
    }
    regs_.r[sp_reg] = std::max(frame, regs_.stack_limit);
    regs_.r[lr_reg] = exc::fixed | (state_.fpca ? 0 : exc::basic_frame) | (state_.ipsr == 0 ? exc::thread_mode : 0) |
                      (state_.spsel ? exc::process_stack : 0);
    start_handler({pc, sp, frame}, std::exchange(frame_kept_, false) ? timing.tail_chain : timing.entry + fp_cycles);
}

bool Exceptions::push_frame(Address frame, bool padded) {
    const auto& r = regs_.r;
    const BasicFrame words{r[0],  r[1],      r[2],      r[3],
                           r[12], r[lr_reg], r[pc_reg], state_.xpsr() | (padded ? stacked::padded : 0)};
    bool stored = write_words(machine_.bus(), frame, words);
    if (state_.fpca && (state_.fpccr & State::lspen) != 0) {
        state_.fpcar = frame + stacked::basic_size;
        state_.fpccr |= State::lspact;
    } else if (state_.fpca) {
        stored = save_fp_context(frame + stacked::basic_size) && stored;
    }
    return stored;
}

[[gnu::noinline]] bool Exceptions::save_fp_context(Address address) {
    FpFrame words{};
    std::copy_n(regs_.s.begin(), words.size() - 1, words.begin());
    words.back() = regs_.fpscr;
    return write_words(machine_.bus(), address, words);
}

/// The frame is on the stack, LR is set, and an exception is able to pre-empt.
void Exceptions::start_handler(const Context& interrupted, Cycles cycles) {
    const Cycles start = scheduler_.now();
    machine_.record_counters();
    unsigned number = nvic_.most_urgent();
    while (cycles != 0) {
        scheduler_.advance(std::exchange(cycles, 0));
        scheduler_.run_due();
        // A late arrival takes over the frame, and needs only its own vector and code to be fetched.
        if (const unsigned late = nvic_.most_urgent();
            late != number && nvic_.group_priority(late) < nvic_.group_priority(number)) [[unlikely]] {
            number = late;
            const Cycles ready = nvic_[late].requested_at + ledger_.exception_timing().tail_chain;
            cycles = std::max(ready, scheduler_.now()) - scheduler_.now();
        }
    }
    nvic_.activate(number);
    state_.set_ipsr(number);
    state_.select_stack(false);
    state_.fpca = false;
    state_.event = true;
    state_.sleep = Sleep::Awake;
    state_.refresh_fpu();
    regs_.exclusive = false;
    std::array<std::uint32_t, 1> vector{};
    read_words(machine_.bus(), state_.vtor + 4 * number, vector);
    jump_to(vector[0]);

    const Cycles now = scheduler_.now();
    const Address handler = regs_.r[pc_reg];
    const auto id = static_cast<std::uint16_t>(number);
    const auto latency = static_cast<Address>(std::min<Cycles>(now - nvic_[number].requested_at, ~Address{0}));
    ledger_.book_elapsed(entry_cost_.at(ledger_, handler), Cause::Exception, now - start);
    machine_.note_entry(number);
    machine_.trace().record({start, handler, interrupted.pc, interrupted.sp, TraceKind::ExceptionEntry, id});
    machine_.trace().record({start, interrupted.frame, latency, regs_.r[sp_reg], TraceKind::ExceptionLatency, id});
    scheduler_.request_attention();
}

bool Exceptions::is_valid_return(std::uint32_t exc_return) const {
    const std::uint32_t ignored = state_.features.v8 ? exc::security : 0;
    if (((exc_return | ignored) & (exc::fixed | 2U)) != exc::fixed || !nvic_[state_.ipsr].active ||
        (!state_.features.fp && (exc_return & exc::basic_frame) == 0)) {
        return false;
    }
    if ((exc_return & exc::thread_mode) == 0) {
        return (exc_return & exc::process_stack) == 0;
    }
    return nvic_.active_count() == 1 || (state_.ccr & State::nonbasethrdena) != 0;
}

[[gnu::flatten]] void Exceptions::leave(Address instruction, std::uint32_t exc_return) {
    const bool to_thread = (exc_return & exc::thread_mode) != 0;
    const bool extended = (exc_return & exc::basic_frame) == 0;
    const Address address = state_.stack_pointer((exc_return & exc::process_stack) != 0);
    std::optional<Fault> fault;
    BasicFrame frame{};
    if (!read_words(machine_.bus(), address, frame)) {
        fault = {FaultKind::Unstacking, instruction, address};
    } else if (const unsigned ipsr = frame[stacked::xpsr] & stacked::ipsr;
               !is_valid_return(exc_return) || to_thread != (ipsr == 0) || ipsr >= nvic_.size()) {
        fault = {FaultKind::InvalidReturn, instruction, exc_return};
    } else {
        faults_.returned_from(state_.ipsr);
    }
    const Address padding = (frame[stacked::xpsr] & stacked::padded) != 0 ? 4 : 0;
    const Context resumed{frame[stacked::pc] & ~1U,
                          address + (extended ? stacked::extended_size : stacked::basic_size) + padding, address};

    state_.faultmask = state_.faultmask && state_.ipsr == exception::nmi;
    nvic_.deactivate(state_.ipsr);
    masks_changed(instruction);
    scheduler_.request_attention();
    if (fault && !raise(*fault)) {
        return;
    }

    const ExceptionTiming& timing = ledger_.exception_timing();
    const bool sleeps = to_thread && (state_.scr & State::sleeponexit) != 0;
    const Cycles fp_cycles = extended && (state_.fpccr & State::lspact) == 0 ? timing.fp_context : 0;
    const Cycles unstacking = wait_for_preemption(sleeps ? 0 : timing.exit + fp_cycles);
    ledger_.book_elapsed(exit_cost_.at(ledger_, instruction), Cause::Exception, unstacking);
    record_exit(resumed, to_thread);
    if (nvic_.preempting() != 0) {
        regs_.r[lr_reg] = exc_return;
        start_handler(resumed, timing.tail_chain);
        return;
    }
    pop_frame(frame, resumed, exc_return);
    state_.sleep = sleeps ? Sleep::UntilInterrupt : Sleep::Awake;
    frame_kept_ = sleeps;
}

/// Lets `cycles` of unstacking pass, or fewer if an exception can pre-empt: the core then drops it and tail-chains.
Cycles Exceptions::wait_for_preemption(Cycles cycles) {
    const Cycles start = scheduler_.now();
    scheduler_.run_due();
    while (nvic_.preempting() == 0 && scheduler_.now() < start + cycles) {
        scheduler_.advance(std::min(scheduler_.next_event(), start + cycles) - scheduler_.now());
        scheduler_.run_due();
    }
    return scheduler_.now() - start;
}

void Exceptions::record_exit(const Context& resumed, bool to_thread) {
    const bool switched = to_thread && std::exchange(thread_sp_, resumed.sp) != resumed.sp;
    const std::uint32_t task = switched ? machine_.task_probe(resumed.sp) : 0;
    machine_.record_counters();
    machine_.trace().record({scheduler_.now(), resumed.pc, task, resumed.sp, TraceKind::ExceptionExit, state_.ipsr});
}

void Exceptions::pop_frame(const BasicFrame& frame, const Context& resumed, std::uint32_t exc_return) {
    state_.select_stack((exc_return & exc::process_stack) != 0);
    std::copy_n(frame.begin(), 4, regs_.r.begin());
    regs_.r[12] = frame[stacked::r12];
    regs_.r[sp_reg] = resumed.sp;
    regs_.r[lr_reg] = frame[stacked::lr];
    jump_to(resumed.pc);
    state_.set_xpsr(frame[stacked::xpsr]);
    state_.set_ipsr(frame[stacked::xpsr] & stacked::ipsr);
    state_.event = true;
    regs_.exclusive = false;

    state_.fpca = (exc_return & exc::basic_frame) == 0;
    if (state_.fpca && (state_.fpccr & State::lspact) != 0) {
        state_.fpccr &= ~State::lspact;
    } else if (FpFrame words{}; state_.fpca && read_words(machine_.bus(), resumed.frame + stacked::basic_size, words)) {
        std::copy_n(words.begin(), words.size() - 1, regs_.s.begin());
        regs_.fpscr = words.back();
    }
    state_.refresh_fpu();
}

bool Exceptions::prepare_fpu(const Instruction& instruction) {
    if (!state_.fpu_enabled()) {
        take_fault({FaultKind::NoCoprocessor, instruction.address, instruction.bits});
        return false;
    }
    if ((state_.fpccr & State::lspact) != 0) {
        state_.fpccr &= ~State::lspact;
        ledger_.charge(instruction.address, Cause::Exception, ledger_.exception_timing().fp_context);
        if (!save_fp_context(state_.fpcar)) {
            take_fault({FaultKind::LazyStacking, instruction.address, state_.fpcar});
            return false;
        }
    }
    if ((state_.fpccr & State::aspen) != 0 && !std::exchange(state_.fpca, true)) {
        regs_.fpscr = state_.fpdscr;
    }
    state_.refresh_fpu();
    return true;
}

void Exceptions::masks_changed(Address instruction) {
    nvic_.masks_changed();
    if (masked_ != state_.masks_interrupts()) {
        masked_ = !masked_;
        machine_.trace().record(
            {.cycle = scheduler_.now(), .link = instruction, .kind = masked_ ? TraceKind::Mask : TraceKind::Unmask});
    }
}

} // namespace everycycle::sim::cortex_m
