#include "cortex_m/timing/models.hpp"

namespace everycycle::sim::cortex_m {

namespace {

/// The small cores overlap nothing, so costs simply add up.
class BaselineTiming final : public Timing {
public:
    BaselineTiming(const MachineSpec& spec, MemoryWaits waits)
        : waits_(std::move(waits)), three_stages_(spec.core == CoreModel::CortexM0),
          slow_multiplier_(spec.cortex_m.slow_multiplier) {}

    [[nodiscard]] Step step(TimingState state, const Instruction& instruction, const Facts& facts,
                            const Instruction& next) const override {
        Step step;
        step.cycles[Cause::Execution] = 1;
        if (facts.executed) {
            charge(step.cycles, instruction.timing == TimingClass::Divide ? Cause::Divide : Cause::Execution,
                   further_cycles(instruction));
            charge(step.cycles, Cause::LoadStore, words_of(instruction));
            if (instruction.flow != Flow::Straight) {
                // A loaded target arrives a cycle after the last transfer.
                charge(step.cycles, Cause::BranchRefill, refill() + (instruction.transfers() ? 1 : 0));
            }
        }
        waits_.add_waits(step, state, instruction, facts, next);
        return step;
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& /*instruction*/) const override { return false; }
    [[nodiscard]] std::uint8_t operand_cycles(Op /*op*/, std::uint32_t /*rn*/, std::uint32_t /*rm*/) const override {
        return 0;
    }

    /// Arm publishes only the entry. A return is taken to cost as much, BX included.
    [[nodiscard]] ExceptionTiming exceptions() const override {
        return {.entry = 14 + refill(), .exit = 13, .tail_chain = 6};
    }

private:
    [[nodiscard]] unsigned refill() const { return three_stages_ ? 2 : 1; }

    [[nodiscard]] unsigned further_cycles(const Instruction& instruction) const {
        switch (instruction.timing) {
        case TimingClass::Multiply: return slow_multiplier_ ? 31 : 0;
        case TimingClass::Divide: return 16;
        case TimingClass::Sleep: return 1;
        case TimingClass::Branch:
        case TimingClass::BranchLink: return instruction.wide() ? 1 : 0;
        // The other wide instructions restart the pipeline.
        default: return instruction.wide() && !instruction.transfers() ? 1 + refill() : 0;
        }
    }

    MemoryWaits waits_;
    bool three_stages_;
    bool slow_multiplier_;
};

} // namespace

std::unique_ptr<Timing> make_baseline_timing(const MachineSpec& spec, MemoryWaits waits) {
    return std::make_unique<BaselineTiming>(spec, std::move(waits));
}

} // namespace everycycle::sim::cortex_m
