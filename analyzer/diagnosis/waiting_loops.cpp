#include "diagnosis/waiting_loops.hpp"

#include <algorithm>
#include <bit>

namespace everycycle::analyzer {
namespace {

namespace thumb = sim::cortex_m;

constexpr std::size_t longest_waiting_loop = 16;
constexpr std::uint64_t fewest_waiting_rounds = 8;

bool counts_or_compares(const thumb::Instruction& instruction) {
    using enum thumb::Op;
    constexpr std::array plain{Load, Store, Mov, Add, Sub, And, Uxtb, Uxth, Ubfx, Nop, B, Bl, Cbz, Cbnz};
    return std::ranges::find(plain, instruction.op) != plain.end();
}

/// A counter may live in a register or at one place in memory. A loop with a call has none, or it would be doing
/// that call's work many times over.
bool only_passes_time(std::span<const CostedInstruction> loop) {
    constexpr thumb::RegSet results_of_call = 0x0003;
    thumb::RegSet written = 0;
    thumb::RegSet read_first = 0;
    int stores = 0;
    bool calls = false;
    for (const auto& [instruction, cost] : loop) {
        const bool is_call = instruction.flow == thumb::Flow::Call;
        read_first |= instruction.reads & ~written;
        written |= instruction.writes | (is_call ? results_of_call : 0);
        stores += instruction.stores() ? 1 : 0;
        calls |= is_call;
    }
    thumb::RegSet varying = written;
    for (const auto& [instruction, cost] : loop) {
        if (!counts_or_compares(instruction) || (instruction.address_reads & varying) != 0) {
            return false;
        }
        const bool loads_variable = instruction.op == thumb::Op::Load && instruction.n != thumb::no_reg;
        const bool varies = loads_variable || (instruction.reads & varying) != 0;
        varying = varies ? varying | instruction.writes : varying & ~instruction.writes;
    }
    return std::popcount<thumb::RegSet>(read_first & written) + stores <= (calls ? 0 : 1);
}

} // namespace

std::vector<bool> mark_waiting_instructions(std::span<const CostedInstruction> code) {
    std::vector<bool> waiting(code.size());
    for (std::size_t last = 0; last < code.size(); ++last) {
        const auto& [branch, cost] = code[last];
        const bool goes_round =
            cost.taken >= fewest_waiting_rounds * std::max<std::uint64_t>(cost.executions - cost.taken, 1);
        if (branch.op != thumb::Op::B || branch.imm > branch.address || !goes_round) {
            continue;
        }
        const auto start = std::ranges::lower_bound(code, branch.imm, {},
                                                    [](const CostedInstruction& one) { return one.cost.address; });
        const auto first = static_cast<std::size_t>(start - code.begin());
        if (last - first >= longest_waiting_loop) {
            continue;
        }
        // The way out may lie in the middle.
        std::vector<CostedInstruction> loop;
        std::ranges::copy_if(
            code.subspan(first, last + 1 - first), std::back_inserter(loop),
            [&](const CostedInstruction& one) { return one.cost.executions > code[last].cost.executions / 2; });
        if (only_passes_time(loop)) {
            std::fill_n(waiting.begin() + static_cast<std::ptrdiff_t>(first), last + 1 - first, true);
        }
    }
    return waiting;
}

} // namespace everycycle::analyzer
