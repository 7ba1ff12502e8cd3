#include "cortex_m/timing/timing.hpp"

#include "cortex_m/timing/arithmetic.hpp"

namespace everycycle::sim::cortex_m {

namespace {

class BaseTiming final : public Timing {
public:
    explicit BaseTiming(CoreModel core)
        : core_(core),
          baseline_(core == CoreModel::CortexM0 || core == CoreModel::CortexM0Plus || core == CoreModel::CortexM23) {}

    [[nodiscard]] Step step(TimingState /*state*/, const Instruction& instruction, const Facts& facts,
                            const Instruction& /*next*/) const override {
        Step step;
        step.cycles[Cause::Execution] = 1;
        if (!facts.executed) {
            return step;
        }
        const std::uint16_t refill = core_ == CoreModel::CortexM0 ? 2 : 1;
        if (instruction.transfers()) {
            step.cycles[Cause::LoadStore] = static_cast<std::uint16_t>((instruction.size + 3) / 4);
        }
        if (instruction.flow != Flow::Straight) {
            const int loaded = baseline_ ? 1 : 2;
            step.cycles[Cause::BranchRefill] =
                static_cast<std::uint16_t>(refill + (instruction.transfers() ? loaded : 0));
        }
        if (instruction.timing == TimingClass::Divide) {
            step.cycles[Cause::Divide] = baseline_ ? 16 : 1;
        } else if (baseline_ && instruction.wide() && !instruction.transfers()) {
            step.cycles[Cause::Execution] += instruction.flow == Flow::Straight ? refill + 1 : 1;
        } else if (core_ == CoreModel::CortexM3 && depends_on_operands(instruction)) {
            step.cycles[Cause::Execution] += 2;
        }
        return step;
    }

    [[nodiscard]] bool depends_on_operands(const Instruction& instruction) const override {
        const bool long_multiply = instruction.timing == TimingClass::LongMultiply ||
                                   instruction.timing == TimingClass::LongMultiplyAccumulate;
        return (!baseline_ && instruction.timing == TimingClass::Divide) ||
               (core_ == CoreModel::CortexM3 && long_multiply);
    }

    [[nodiscard]] std::uint8_t operand_cycles(Op op, std::uint32_t rn, std::uint32_t rm) const override {
        return op == Op::Sdiv || op == Op::Udiv ? extra_divide_cycles(op, rn, rm)
                                                : extra_long_multiply_cycles(op, rn, rm);
    }

    [[nodiscard]] ExceptionTiming exceptions() const override {
        if (baseline_) {
            return {.entry = core_ == CoreModel::CortexM0 ? 16U : 15U, .exit = 13, .tail_chain = 6, .fp_context = 0};
        }
        return {.entry = 12, .exit = 8, .tail_chain = 4, .fp_context = 17};
    }

private:
    CoreModel core_;
    bool baseline_;
};

} // namespace

std::unique_ptr<Timing> make_timing(const MachineSpec& spec, const FlashSpec& /*flash*/,
                                    std::span<const Memory> /*memories*/) {
    return std::make_unique<BaseTiming>(spec.core);
}

} // namespace everycycle::sim::cortex_m
