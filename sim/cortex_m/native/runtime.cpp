#include "cortex_m/native/runtime.hpp"

#include "cortex_m/native/event_writer.hpp"
#include "cortex_m/native/fpu.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

namespace {

constexpr std::size_t most_counters = std::size_t{1} << 19;
constexpr std::size_t most_salts = std::size_t{1} << 16;
constexpr std::size_t most_constants = 1024;
constexpr std::size_t most_vectors = std::size_t{1} << 17;
/// More than any one block takes.
constexpr std::size_t reserve_of_code = std::size_t{1} << 20;
constexpr std::size_t reserve_of_counters = 4096;

constexpr std::array resident{x86::esi,  x86::edi,  x86::r8d,  x86::ebx,  x86::r9d,
                              x86::r10d, x86::r11d, x86::r14d, x86::r12d, x86::r13d};
static_assert(resident.size() == usual_registers.size());
constexpr std::array callee_saved{x86::rbx, x86::rbp, x86::r12, x86::r13, x86::r14, x86::r15};
constexpr std::array caller_saved{x86::rsi, x86::rdi, x86::r8, x86::r9, x86::r10, x86::r11};

Cycles invoke_callout(const Callout* callout, Cycles now) noexcept { return (*callout)(now); }

void push_all(x86::Assembler& a, std::span<const x86::Gpq> registers) {
    std::ranges::for_each(registers, [&a](const x86::Gpq& reg) { a.push(reg); });
}

void pop_all(x86::Assembler& a, std::span<const x86::Gpq> registers) {
    std::for_each(registers.rbegin(), registers.rend(), [&a](const x86::Gpq& reg) { a.pop(reg); });
}

} // namespace

Runtime::Runtime(Cpu& cpu)
    : cpu_(cpu), registers_(cpu.registers()), context_(cpu.machine().arena().make<Context>()),
      counters_(cpu.machine().arena().make_zeroed<std::uint64_t>(most_counters)),
      landings_(cpu.machine().arena().make_zeroed<std::uint32_t>(most_salts)),
      constants_(cpu.machine().arena().make_zeroed<std::array<std::uint64_t, 2>>(most_constants)),
      vectors_(cpu.machine().arena().make_zeroed<Vector>(most_vectors)) {
    context_.code = code_.at(0);
    emit_call_out();
}

void Runtime::emit_counts_hand_over(x86::Assembler& a) const {
    a.vpaddd(host_counts, host_counts, at(context_.sample.usual));
    a.vmovdqa(at(context_.sample.usual), host_counts);
    a.vzeroupper();
}

Gates Runtime::gates(const RegisterMap& map) {
    const auto [known, is_new] = gates_.try_emplace(map);
    if (!is_new) {
        return known->second;
    }
    x86::Assembler& a = code_.begin(CodeBuffer::Zone::Cold);
    known->second.enter = code_.here();
    push_all(a, callee_saved);
    a.mov(x86::rax, x86::rdi);
    a.mov(host_cycles, x86::rsi);
    a.mov(host_base, asmjit::imm(&registers_));
    for (std::size_t slot = 0; slot < resident.size(); ++slot) {
        a.mov(resident[slot], at(registers_.r[map[slot]]));
    }
    a.vpxor(host_counts.xmm(), host_counts.xmm(), host_counts.xmm());
    a.jmp(x86::rax);

    known->second.stop = code_.here();
    const BlockKey& stopped_at = context_.stop.target;
    a.mov(at(stopped_at.timing.pipeline), x86::rax);
    a.mov(at(stopped_at.pc), x86::ecx);
    a.shr(x86::rcx, 32);
    a.mov(at(stopped_at.timing.flash), x86::ecx);
    a.xor_(x86::eax, x86::eax);
    known->second.leave = code_.here();
    for (std::size_t slot = 0; slot < resident.size(); ++slot) {
        a.mov(at(registers_.r[map[slot]]), resident[slot]);
    }
    a.mov(x86::rdx, host_cycles);
    if (machine_.counting()) {
        emit_counts_hand_over(a);
    }
    pop_all(a, callee_saved);
    a.ret();

    const auto place_of = [&map](Reg reg) { return std::ranges::find(map, reg) - map.begin(); };
    Gates::Writers& writers = writers_[{place_of(sp_reg), place_of(event_cursor)}];
    known->second.writers = &writers;
    using enum TraceKind;
    for (const TraceKind kind : {Call, Return, Jump, FallThrough, Mark}) {
        if (writers.try_emplace(kind, code_.here()).second) {
            EventWriter writer(*this, a, map);
            kind == Mark ? writer.write_mark_routine() : writer.write_routine(kind);
        }
    }
    code_.end();
    return known->second;
}

void Runtime::emit_call_out() {
    x86::Assembler& a = code_.begin(CodeBuffer::Zone::Cold);
    a.jmp(x86::rdx); // at offset 0, where an empty entry of `landings` points

    // Two return addresses and twelve registers leave the stack aligned for the call.
    call_out_ = code_.here();
    emit_counts_hand_over(a);
    push_all(a, caller_saved);
    a.mov(x86::rdi, x86::rax);
    a.mov(x86::rsi, x86::rdx);
    a.mov(x86::rax, asmjit::imm(&invoke_callout));
    a.call(x86::rax);
    a.add(host_cycles, x86::rax);
    pop_all(a, caller_saved);
    a.vpxor(host_counts.xmm(), host_counts.xmm(), host_counts.xmm());
    a.ret();

    code_.end();
    lasting_code_ = code_.size();
}

/// With the guest's rounding and the running totals, as far as they are needed.
Runtime::Departure Runtime::run_with_extras(const Block& block) {
    const Cycles start = scheduler_.now();
    Counters& counters = ledger_.counters();
    const bool counting = machine_.counting();
    const Sample sample = context_.sample = counting ? Sample::of(counters, start) : Sample{};
    context_.brief_until = 0;

    std::optional<GuestRounding> rounding;
    if (registers_.fpu_ready && has_floating_point_) {
        rounding.emplace(registers_);
    }
    const Departure departure = run(block);
    rounding.reset();

    if (counting) {
        counters.add((growth_until(context_.sample, departure.cycle) - growth_until(sample, start)).counters());
        if (const Exit& exit = *exits_[departure.exit]; exit.unpaid) {
            counters.add(exit.block->counted(exit.steps, exit.last));
        }
    }
    return departure;
}

void Runtime::run_errand(Errand& errand, Cycles end) {
    const Instruction& i = errand.instruction;
    auto& [address, value] = context_.operands;
    const Cycles deadline = scheduler_.deadline();
    const std::uint64_t unsteady = machine_.bus().unsteady_accesses();
    const bool fpu_ready = registers_.fpu_ready;
    try {
        const HostRounding rounding(fpu_ready && has_floating_point_);
        // A device may ask where the core is.
        trace_.commit_until(std::exchange(registers_.r[event_cursor], i.address));
        context_.errand_done = cpu_.run_errand(errand, address, value, end);
    } catch (...) {
        failure_ = std::current_exception();
        context_.errand_done = true;
    }
    registers_.r[event_cursor] = trace_.offset();
    if (failure_ || scheduler_.deadline() != deadline || registers_.fpu_ready != fpu_ready) {
        context_.deadline = 0;
    }
    if (machine_.bus().unsteady_accesses() != unsteady || changes_masks(i)) {
        context_.steady_reads.clear();
    } else if (context_.errand_done && SteadyReads::can_serve(i)) {
        context_.steady_reads.note(i, {SteadyReads::tag(i, errand.facts.private_bus), address, value});
    }
}

asmjit::Operand Runtime::home(const RegisterMap& map, Reg reg) const {
    const auto* slot = std::ranges::find(map, reg);
    return slot == map.end() ? asmjit::Operand{at(registers_.r[reg])} : asmjit::Operand{resident[slot - map.begin()]};
}

std::int32_t Runtime::displacement(const void* place) const {
    return static_cast<std::int32_t>(static_cast<const std::uint8_t*>(place) -
                                     reinterpret_cast<const std::uint8_t*>(&registers_));
}

x86::Mem Runtime::constant(std::uint64_t value) {
    std::size_t index = 0;
    while (index < constants_used_ && constants_[index][0] != value) {
        ++index;
    }
    if (index == most_constants) {
        throw std::logic_error("the translator needs more constants than it has room for");
    }
    constants_used_ = std::max(constants_used_, index + 1);
    constants_[index][0] = value;
    return x86::ptr(host_base, displacement(&constants_[index]));
}

x86::Mem Runtime::vector_constant(const Vector& value) {
    const auto [place, is_new] = vector_places_.try_emplace(value);
    if (is_new) {
        place->second = &(vectors_[vector_places_.size() - 1] = value);
    }
    return x86::ptr(host_base, displacement(place->second));
}

std::uint16_t Runtime::new_salt() {
    // An odd factor spreads the salts, and repeats none.
    return static_cast<std::uint16_t>(salts_used_++ * 40503U);
}

std::span<const std::uint8_t> Runtime::operand_table(Op op) {
    std::span<std::uint8_t>& table = operand_tables_[op];
    if (table.empty()) {
        const auto member = [](unsigned kind) { return kind >= 64 ? 0U : 0x80000000U >> (kind / 2) | (~kind & 1U); };
        table = machine_.arena().make_zeroed<std::uint8_t>(operand_classes * operand_classes);
        for (unsigned index = 0; index < table.size(); ++index) {
            table[index] =
                ledger_.timing().operand_cycles(op, member(index / operand_classes), member(index % operand_classes));
        }
    }
    return table;
}

bool Runtime::full() const {
    return code_.size() > CodeBuffer::capacity - reserve_of_code ||
           counters_used_ > most_counters - reserve_of_counters || salts_used_ > most_salts - reserve_of_counters ||
           vector_places_.size() > most_vectors - reserve_of_counters;
}

void Runtime::clear() {
    code_.truncate(lasting_code_);
    gates_.clear();
    writers_.clear();
    exits_.resize(1);
    memory_.release();
    callouts_.clear();
    vector_places_.clear();
    counters_used_ = 0;
    if (std::exchange(salts_used_, 0) != 0) {
        std::ranges::fill(landings_, 0);
    }
}

} // namespace everycycle::sim::cortex_m::native
