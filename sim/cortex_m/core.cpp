#include "cortex_m/core.hpp"

#include "cortex_m/debug_view.hpp"
#include "cortex_m/engine.hpp"
#include "cortex_m/interpreter.hpp"
#include "cortex_m/native/native_engine.hpp"
#include "cortex_m/system/dwt.hpp"
#include "cortex_m/system/itm.hpp"
#include "cortex_m/system/mpu.hpp"
#include "cortex_m/system/scb.hpp"
#include "cortex_m/unicorn/unicorn_engine.hpp"
#include "machine/error.hpp"
#include "unmodelled/unmodelled_bus.hpp"

#include <utility>

namespace everycycle::sim::cortex_m {

namespace {

std::unique_ptr<Engine> make_engine(Cpu& cpu) {
    const EngineChoice choice = cpu.machine().spec().engine;
#ifdef __x86_64__
    if (auto native = choice == EngineChoice::Unicorn ? nullptr : make_native_engine(cpu)) {
        return native;
    }
#endif
    if (choice == EngineChoice::Native) {
        throw InputError("the native engine cannot run on this host");
    }
    return make_unicorn_engine(cpu);
}

/// Wires the parts of the core together, and decides at each boundary between instructions what happens next.
class CortexM final : public Core {
public:
    explicit CortexM(Machine& machine);
    ~CortexM() override { machine_.bus().observe_writes(nullptr); }
    CortexM(const CortexM&) = delete;
    CortexM& operator=(const CortexM&) = delete;

    void reset() override;
    void run(Cycles limit) override;
    void step(Cycles limit) override;
    [[nodiscard]] std::optional<Stop> unresolved_fault() const override { return faults_.unresolved(); }

    void observers_changed() override;
    void set_interrupt(unsigned line, bool asserted) override { nvic_.set_line(exception::first_irq + line, asserted); }
    [[nodiscard]] std::optional<bool> is_pending(unsigned number) const override {
        const bool exists = number == exception::nmi || (number >= exception::pend_sv && number < nvic_.size());
        return exists ? std::optional{nvic_[number].pending} : std::nullopt;
    }
    void set_pending(unsigned number) override { nvic_.set_pending(number, true); }
    void send_event() override { state_.event = true; }
    void set_flash(const FlashSpec& flash) override;

    [[nodiscard]] Address pc() const override { return state_.regs.r[pc_reg]; }
    [[nodiscard]] Address sp() const override { return state_.regs.r[sp_reg]; }
    [[nodiscard]] std::vector<RegisterValue> registers() const override { return debug_view::registers(state_); }
    bool set_register(std::string_view name, std::uint32_t value) override;
    [[nodiscard]] bool peek(Address address, std::span<std::uint8_t> bytes) const override {
        return debug_view::peek(port_, address, bytes);
    }
    bool poke(Address address, std::span<const std::uint8_t> bytes) override {
        return debug_view::poke(machine_.bus(), port_, address, bytes);
    }

    [[nodiscard]] std::vector<InstructionCost> costs() override;
    void clear_costs() override;
    [[nodiscard]] Counters counters() override { return ledger_.counters(); }
    [[nodiscard]] int stack_growth(Address instruction) const override;
    [[nodiscard]] std::string exception_name(unsigned number) const override { return exception::name(number); }

private:
    bool may_go_on(Cycles limit);
    void stop_if_ended();
    void advance(Cycles deadline);
    void doze(Cycles limit);
    void wake();
    void set_deep_sleep(bool deep);
    bool stop_at_breakpoint();
    void request_reset();
    void apply_flash();
    void record(TraceKind kind) { machine_.trace().record({scheduler_.now(), pc(), 0, sp(), kind}); }

    Machine& machine_;
    Scheduler& scheduler_ = machine_.scheduler();
    State state_{machine_.arena().make<Registers>(), machine_.spec()};
    Ledger ledger_{machine_, state_.regs};
    DataPort port_{machine_.bus(), machine_.spec().cortex_m.bit_banding};

    Nvic nvic_{scheduler_, state_, machine_.spec().cortex_m.interrupts};
    SysTick systick_{scheduler_, nvic_, machine_.spec().cortex_m};
    UnmodelledBus unmodelled_{machine_};

    FaultWatch faults_{machine_};
    HaltWatch halts_{machine_, state_, nvic_, systick_, faults_, unmodelled_};
    Exceptions exceptions_{machine_, state_, nvic_, ledger_, faults_};
    WaitWatch waits_{machine_, state_, ledger_, port_, unmodelled_, halts_};
    Interpreter interpreter_{machine_, state_, nvic_, ledger_, port_, exceptions_, halts_, waits_};
    std::unique_ptr<Engine> engine_ = make_engine(interpreter_);

    /// The trace has a `Sleep` without its `Wake`.
    bool dozing_ = false;
    bool deep_sleep_ = false;
    std::optional<FlashSpec> next_flash_;
    /// The breakpoint that does not stop the core now, since it has just done so.
    std::optional<Address> stopped_at_;
};

CortexM::CortexM(Machine& machine) : machine_(machine) {
    Scb::Listeners listeners{.reset_requested = [this] { request_reset(); },
                             .traps_changed = [this] { engine_->invalidate(); }};
    machine.bus().attach(Nvic::range, nvic_);
    machine.bus().attach(SysTick::range, systick_);
    machine.add_device(Scb::range, std::make_unique<Scb>(machine.spec(), state_, nvic_, std::move(listeners)));
    machine.add_device(Mpu::range, std::make_unique<Mpu>(machine, state_.features.v8));
    machine.add_device(Dwt::range, std::make_unique<Dwt>(scheduler_, state_.features.main));
    machine.add_device(Itm::range, std::make_unique<Itm>(machine));
    unmodelled_.attach(private_peripheral_bus);
    machine.bus().observe_writes(engine_.get());
}

void CortexM::reset() {
    wake();
    const std::uint32_t ccr = state_.ccr;
    state_.reset();
    if (state_.ccr != ccr) {
        engine_->invalidate();
    }
    nvic_.reset();
    systick_.reset();
    unmodelled_.reset();
    waits_.reset();
    faults_.forget();
    exceptions_.take_reset();
    interpreter_.reset();
    stopped_at_.reset();
}

void CortexM::request_reset() {
    if (!faults_.give_up()) {
        machine_.request_reset();
    }
}

void CortexM::run(Cycles limit) {
    while (may_go_on(limit)) {
        state_.sleep == Sleep::Awake ? advance(limit) : doze(limit);
    }
}

void CortexM::step(Cycles limit) {
    while (may_go_on(limit) && state_.sleep != Sleep::Awake) {
        doze(limit);
    }
    if (may_go_on(limit)) {
        stopped_at_ = pc();
        advance(scheduler_.now());
        scheduler_.run_due();
        stop_at_breakpoint();
        stopped_at_ = pc();
    }
}

[[gnu::always_inline]] inline bool CortexM::may_go_on(Cycles limit) {
    scheduler_.run_due();
    if (next_flash_ || interpreter_.exit() || faults_.open()) [[unlikely]] {
        apply_flash();
        stop_if_ended();
    }
    return !machine_.stopping() && scheduler_.now() < limit;
}

[[gnu::noinline]] void CortexM::stop_if_ended() {
    if (interpreter_.exit()) {
        machine_.stop(*interpreter_.exit());
    } else if (faults_.open() && (faults_.gave_up() || machine_.stopping())) {
        // No reason that was given before is displaced, so this adds only a watchdog's reset of the handler.
        machine_.stop(*faults_.open());
    }
}

/// Takes an exception, or executes at least one instruction.
[[gnu::always_inline]] inline void CortexM::advance(Cycles deadline) {
    if (nvic_.preempting() != 0) {
        stopped_at_.reset();
        return exceptions_.take_pending();
    }
    if (scheduler_.now() >= waits_.next_review()) [[unlikely]] {
        waits_.review();
    }
    if (machine_.stopping() || (!machine_.breakpoints().empty() && stop_at_breakpoint())) [[unlikely]] {
        return;
    }
    stopped_at_.reset();
    exceptions_.drop_kept_frame();
    if (!state_.regs.thumb) [[unlikely]] {
        return interpreter_.leave_thumb_state();
    }
    scheduler_.arm(std::min(deadline, waits_.next_review()));
    engine_->run();
    // One that is still ahead waits for any exception to be taken first. This one lay inside an IT block.
    if (ledger_.take_breakpoint() && !machine_.breakpoints().contains(pc())) [[unlikely]] {
        machine_.stop({.reason = StopReason::Breakpoint, .address = pc()});
    }
}

bool CortexM::stop_at_breakpoint() {
    if (stopped_at_ == pc() || !machine_.breakpoints().contains(pc()) || interpreter_.is_inside_stub()) {
        return false;
    }
    stopped_at_ = pc();
    machine_.stop({.reason = StopReason::Breakpoint, .address = pc()});
    return true;
}

/// Wakes the core, or lets time pass until the next event.
void CortexM::doze(Cycles limit) {
    const bool signalled = state_.sleep == Sleep::UntilEvent && std::exchange(state_.event, false);
    if (signalled || halts_.rouses(nvic_.most_urgent())) {
        return wake();
    }
    if (!std::exchange(dozing_, true)) {
        record(TraceKind::Sleep);
        set_deep_sleep((state_.scr & State::sleepdeep) != 0);
    } else if (machine_.stopping() || halts_.may_be_roused()) {
        scheduler_.advance(std::min(limit, scheduler_.next_event()) - scheduler_.now());
    } else if (waits_.end_endless_sleep()) {
        wake();
    }
}

void CortexM::wake() {
    state_.sleep = Sleep::Awake;
    if (std::exchange(dozing_, false)) {
        record(TraceKind::Wake);
        set_deep_sleep(false);
    }
}

void CortexM::set_deep_sleep(bool deep) {
    if (std::exchange(deep_sleep_, deep) != deep) {
        systick_.set_clocked(!deep);
        machine_.on_deep_sleep(deep);
    }
}

void CortexM::observers_changed() {
    engine_->invalidate();
    ledger_.observers_changed();
}

/// It takes effect between instructions, so that the store which changes it keeps its price.
void CortexM::set_flash(const FlashSpec& flash) {
    next_flash_ = flash;
    scheduler_.request_attention();
}

void CortexM::apply_flash() {
    if (next_flash_ && ledger_.set_flash(*std::exchange(next_flash_, std::nullopt))) {
        engine_->invalidate();
    }
}

bool CortexM::set_register(std::string_view name, std::uint32_t value) {
    const Address before = pc();
    if (!debug_view::set_register(state_, name, value)) {
        return false;
    }
    if (pc() != before) {
        wake();
        faults_.forget();
        state_.regs.it = {};
        state_.regs.thumb = true;
        ledger_.state() = {};
        record(TraceKind::Relocate);
    }
    exceptions_.masks_changed(pc());
    return true;
}

std::vector<InstructionCost> CortexM::costs() {
    engine_->settle_counts();
    return ledger_.costs();
}

void CortexM::clear_costs() {
    engine_->settle_counts();
    ledger_.clear_costs();
}

int CortexM::stack_growth(Address instruction) const {
    const Instruction* known = ledger_.last_decoded(instruction);
    const Instruction decoded =
        known != nullptr ? *known : debug_view::instruction_at(port_, state_.features, instruction);
    if (decoded.writeback && decoded.n == sp_reg) {
        return -decoded.writeback_offset;
    }
    const bool adjusts = decoded.d == sp_reg && decoded.n == sp_reg && decoded.m == no_reg;
    const auto amount = static_cast<int>(decoded.imm);
    return adjusts && decoded.op == Op::Sub ? amount : adjusts && decoded.op == Op::Add ? -amount : 0;
}

} // namespace

std::unique_ptr<Core> make_core(Machine& machine) { return std::make_unique<CortexM>(machine); }

} // namespace everycycle::sim::cortex_m
