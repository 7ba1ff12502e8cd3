#include "cortex_m/timing/arithmetic.hpp"
#include "cortex_m/timing/m3_m4/passage.hpp"
#include "cortex_m/timing/models.hpp"

namespace everycycle::sim::cortex_m {

namespace m3_m4 {
namespace {

class PipelineTiming final : public Timing {
public:
    PipelineTiming(const MachineSpec& spec, MemoryWaits waits)
        : variant_{.multiplies_in_steps = spec.core == CoreModel::CortexM3,
                   .overlaps_writeback = spec.core == CoreModel::CortexM4,
                   .early_revision = spec.core == CoreModel::CortexM3 && spec.cortex_m.revision < 2,
                   .one_code_port = spec.cortex_m.one_code_port},
          waits_(std::move(waits)) {}

    [[nodiscard]] Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const override {
        if (instruction.op == Op::It && std::bit_cast<State>(state.pipeline).folded) {
            return {.state = after_folded_it(state, instruction, next)};
        }
        return Passage(variant_, waits_, state, instruction, facts, next).run();
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& instruction) const override {
        return takes_operand_cycles(variant_, instruction);
    }

    [[nodiscard]] std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const override {
        return op == Op::Sdiv || op == Op::Udiv ? extra_divide_cycles(op, rn, rm)
                                                : extra_long_multiply_cycles(op, rn, rm);
    }

    [[nodiscard]] ExceptionTiming exceptions() const override {
        return {.entry = 12, .exit = 9, .tail_chain = 6, .fp_context = 17};
    }

private:
    /// It takes no cycle, and hands on the hazards of the instruction that carried it.
    [[nodiscard]] TimingState after_folded_it(TimingState before, const Instruction& it,
                                              const Instruction& next) const {
        auto state = std::bit_cast<State>(before.pipeline);
        const auto result = static_cast<Reg>(state.destination);
        state.blocks_executed = state.blocks_skipped = result != pc_reg && (early_reads(next) & reg_bit(result)) != 0;
        state.lr_is_late = result == lr_reg && branches_to_lr(next);
        state.folded = 0;
        state.destination = 0;
        return {.pipeline = std::bit_cast<std::uint64_t>(state),
                .flash = FlashPort(waits_.flash(), before.flash, it.address).saved(next.address)};
    }

    Variant variant_;
    MemoryWaits waits_;
};

} // namespace
} // namespace m3_m4

std::unique_ptr<Timing> make_m3_m4_timing(const MachineSpec& spec, MemoryWaits waits) {
    return std::make_unique<m3_m4::PipelineTiming>(spec, std::move(waits));
}

} // namespace everycycle::sim::cortex_m
