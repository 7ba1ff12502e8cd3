#include "cortex_m/native/register_map.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

RegisterMap choose_registers(const Plan& plan, RegisterMap inherited) {
    // A write to memory weighs more than a read: what follows must wait for it.
    std::array<int, 16> weight{};
    for (const PlannedStep& step : plan.steps) {
        const Instruction& i = step.instruction;
        // A list goes through memory wherever its registers live.
        const RegSet reads = step.action == PlannedStep::Action::Skip ? 0 : i.reads & ~i.list;
        const RegSet writes = step.action == PlannedStep::Action::Skip ? 0 : i.writes & ~i.list;
        for (Reg reg = 0; reg < pc_reg; ++reg) {
            weight[reg] += (reads >> reg & 1) + 2 * (writes >> reg & 1);
        }
        weight[event_cursor] += step.retirement.event || step.action == PlannedStep::Action::Dispatch ? 3 : 0;
    }
    const bool loops = plan.steps.back().retirement.next == plan.key.pc;
    const int price = loops ? 1 : 5;
    const auto weight_of = [&weight](Reg reg) { return weight[reg]; };
    for (Reg candidate = 0; candidate <= event_cursor; ++candidate) {
        Reg& lightest = *std::ranges::min_element(inherited, {}, weight_of);
        if (std::ranges::find(inherited, candidate) == inherited.end() &&
            weight[candidate] > weight[lightest] + price) {
            lightest = candidate;
        }
    }
    return inherited;
}

} // namespace everycycle::sim::cortex_m::native
