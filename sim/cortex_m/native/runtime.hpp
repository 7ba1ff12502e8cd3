#pragma once

#include "cortex_m/cpu.hpp"
#include "cortex_m/native/block.hpp"
#include "cortex_m/native/code_buffer.hpp"

#include <exception>
#include <map>

namespace everycycle::sim::cortex_m::native {

namespace x86 = asmjit::x86;

/// rax, rcx, rdx and xmm0 to xmm5 are scratch; the other host registers have these jobs, or hold guest registers.
inline constexpr x86::Gpq host_base = x86::rbp;
/// The cycle at which the block started, plus what was not known when it was translated.
inline constexpr x86::Gpq host_cycles = x86::r15;
/// What has been counted of `Sample::Usual` since C++ last ran.
inline constexpr x86::Ymm host_counts = x86::ymm14;

/// What translated code stands on: its buffer, its data in the arena, and the ways in and out.
class Runtime {
public:
    explicit Runtime(Cpu& cpu);

    Cpu& cpu() { return cpu_; }
    Registers& registers() { return registers_; }
    Context& context() { return context_; }
    CodeBuffer& code() { return code_; }

    /// Runs from a block's entry until an exit that is not linked, and brings the machine up to date.
    [[gnu::always_inline]] inline Exit& enter(const Block& block, Cycles deadline);
    /// For a `Callout`, with the event cursor in `Registers`.
    void run_errand(Errand& errand, Cycles end);
    /// `leave` is jumped to with the exit's number in eax. No other code may be under way.
    Gates gates(const RegisterMap& map);
    /// Called with the `Callout` in rax and the cycle in rdx. Keeps the guest's registers, but no xmm register.
    [[nodiscard]] asmjit::Imm call_out() const { return code_.address(call_out_); }

    /// A place in the arena, as an operand.
    template <typename T> [[nodiscard]] x86::Mem at(const T& place) const {
        return x86::ptr(host_base, displacement(&place), sizeof(T));
    }
    [[nodiscard]] std::int32_t displacement(const void* place) const;
    /// A guest register's host register, or its place in memory.
    [[nodiscard]] asmjit::Operand home(const RegisterMap& map, Reg reg) const;

    /// For what lasts as long as the blocks do. There are too many pieces to free one by one.
    std::pmr::memory_resource* memory() { return &memory_; }
    [[nodiscard]] std::uint32_t exit_count() const { return static_cast<std::uint32_t>(exits_.size()); }
    Exit& new_exit() { return *exits_.emplace_back(std::pmr::polymorphic_allocator<>(&memory_).new_object<Exit>()); }
    const Callout& keep(Callout callout) { return callouts_.emplace_back(std::move(callout)); }
    std::uint64_t* new_counter() { return &(counters_[counters_used_++] = 0); }
    /// For SSE operands: `value` in the lower half of 16 aligned bytes.
    x86::Mem constant(std::uint64_t value);

    /// For AVX operands. Equal ones share a place, which keeps them in the host's cache.
    using Vector = std::array<std::uint32_t, 8>;
    x86::Mem vector_constant(const Vector& value);

    /// Computed branches find their code in a table, at the sum of their target and their own salt. No two have the
    /// same salt, so an entry need only check the target. An empty entry jumps to rdx.
    std::span<std::uint32_t, 1U << 16U> landings() { return landings_.first<1U << 16U>(); }
    std::uint16_t new_salt();

    /// `Timing::operand_cycles` of an operation, indexed by `operand_class(rn) * operand_classes + operand_class(rm)`,
    /// where a value's class is twice its leading zeros, plus 1 if its lower half is zero.
    std::span<const std::uint8_t> operand_table(Op op);
    static constexpr unsigned operand_classes = 66;

    /// Only code that computes in floating point needs the host to round as the guest does.
    void note_floating_point() { has_floating_point_ = true; }

    /// There may be no room for another block.
    [[nodiscard]] bool full() const;
    /// Drops all blocks' code, exits, counters and `memory`.
    void clear();

private:
    /// What comes back from translated code, in rax and rdx.
    struct Departure {
        std::uint64_t exit = 0;
        Cycles cycle = 0;
    };

    void emit_call_out();
    void emit_counts_hand_over(x86::Assembler& a) const;
    Departure run(const Block& block) const;
    Departure run_with_extras(const Block& block);

    Cpu& cpu_;
    Machine& machine_ = cpu_.machine();
    Scheduler& scheduler_ = machine_.scheduler();
    Trace& trace_ = machine_.trace();
    Ledger& ledger_ = cpu_.ledger();
    Registers& registers_;
    Context& context_;
    CodeBuffer code_;

    std::uint32_t call_out_ = 0;
    std::uint32_t lasting_code_ = 0;
    std::map<RegisterMap, Gates> gates_;
    /// By the places of SP and the event cursor in a map.
    std::map<std::pair<std::ptrdiff_t, std::ptrdiff_t>, Gates::Writers> writers_;

    /// What an errand threw, which cannot pass through translated code.
    std::exception_ptr failure_;
    bool has_floating_point_ = false;

    std::pmr::monotonic_buffer_resource memory_;
    std::vector<Exit*> exits_{&context_.stop};
    std::deque<Callout> callouts_;
    std::span<std::uint64_t> counters_;
    std::size_t counters_used_ = 0;
    std::span<std::uint32_t> landings_;
    std::uint32_t salts_used_ = 0;
    std::span<std::array<std::uint64_t, 2>> constants_;
    std::size_t constants_used_ = 0;
    std::span<Vector> vectors_;
    std::map<Vector, const Vector*> vector_places_;
    std::map<Op, std::span<std::uint8_t>> operand_tables_;
};

inline Runtime::Departure Runtime::run(const Block& block) const {
    using Gate = Departure (*)(const void* entry, Cycles now);
    const auto gate = reinterpret_cast<Gate>(reinterpret_cast<std::uintptr_t>(code_.at(block.gates.enter)));
    return gate(code_.at(block.entry), scheduler_.now());
}

Exit& Runtime::enter(const Block& block, Cycles deadline) {
    context_.deadline = deadline;
    registers_.r[event_cursor] = trace_.offset();
    const bool is_plain = !machine_.counting() && !(has_floating_point_ && registers_.fpu_ready);
    const Departure departure = is_plain ? run(block) : run_with_extras(block);

    Exit& exit = *exits_[departure.exit];
    scheduler_.advance(departure.cycle - scheduler_.now());
    std::uint32_t trace_offset = std::exchange(registers_.r[pc_reg], exit.target.pc);
    if (exit.unpaid) {
        if (exit.passes.value != nullptr) {
            ++*exit.passes.value;
        }
        scheduler_.advance(exit.cycles);
        trace_offset += exit.events * sizeof(TraceEvent);
    }
    if (!exit.target.flags.are_stored()) {
        work_out(exit.target.flags, context_.flag_slots, registers_);
    }
    registers_.it = exit.target.it;
    ledger_.state() = exit.target.timing;
    trace_.commit_until(trace_offset);
    if (failure_) [[unlikely]] {
        std::rethrow_exception(std::exchange(failure_, nullptr));
    }
    return exit;
}

} // namespace everycycle::sim::cortex_m::native
