#include "compare/waiting.hpp"

#include "compare/dry_run.hpp"
#include "views/measure.hpp"

#include <cmath>
#include <set>

namespace everycycle::analyzer {
namespace {

using dry_run::Move;

/// The instructions of one pass. A loop with more does work of its own.
constexpr unsigned longest_waiting_pass = 120;

std::optional<Move> dry_step(const Program& program, Address address, dry_run::Cells& cells) {
    return program.architecture == Architecture::Mcs51 ? dry_run::step_mcs51(program, address, cells)
                                                       : dry_run::step_thumb(program, address, cells);
}

Move move_of(const Program& program, Address address) {
    dry_run::Cells cells;
    return dry_step(program, address, cells).value_or(Move{});
}

double mean_cycles(const InstructionCost& cost) {
    return static_cast<double>(cost.cycles.total()) / static_cast<double>(cost.executions);
}

struct LoopPass {
    /// What was tested by each branch that has gone both ways.
    std::vector<dry_run::Token> choices;
    /// Over the whole run.
    double cycles = 0;
    /// Without those of callees.
    std::vector<Address> instructions;
};

/// Goes once round the loop, taking each branch as it was mostly taken. Empty if that does not lead back.
std::optional<LoopPass> usual_pass(const Run& run, Address head, dry_run::Cells& cells) {
    LoopPass pass;
    std::vector<Address> returns;
    std::uint64_t times = 0;
    Address address = head;
    for (unsigned steps = 0; steps < longest_waiting_pass; ++steps) {
        const std::span costs = costs_within(run.profile, {address, address});
        const auto move =
            costs.empty() || costs[0].executions == 0 ? std::nullopt : dry_step(*run.program, address, cells);
        if (!move) {
            break;
        }
        const InstructionCost& cost = costs[0];
        if (returns.empty()) {
            times = cost.executions;
            pass.instructions.push_back(address);
        }
        pass.cycles += static_cast<double>(std::min(times, cost.executions)) * mean_cycles(cost);
        if (move->condition && cost.taken != 0 && cost.taken != cost.executions) {
            pass.choices.push_back(*move->condition);
        }
        const Move::Kind kind =
            move->condition && cost.taken * 2 <= cost.executions ? Move::Kind::Straight : move->kind;
        if (kind == Move::Kind::Return && returns.empty()) {
            break;
        }
        address = kind == Move::Kind::Straight ? move->next
                  : kind == Move::Kind::Return ? returns.back()
                                               : move->target;
        if (kind == Move::Kind::Call) {
            returns.push_back(move->next);
        } else if (kind == Move::Kind::Return) {
            returns.pop_back();
        }
        if (address == head && returns.empty()) {
            return pass;
        }
    }
    return std::nullopt;
}

std::optional<LoopPass> waiting_pass(const Run& run, Address head) {
    constexpr Address lead_in_bytes = 128;
    dry_run::Cells cells;
    // The code before the loop says which variables its registers point at.
    for (const InstructionCost& cost : costs_within(run.profile, {head - std::min(head, lead_in_bytes), head})) {
        if (cost.address != head) {
            dry_step(*run.program, cost.address, cells);
        }
    }
    // A value read in one pass may be tested in the next.
    const auto earlier =
        usual_pass(run, head, cells) && usual_pass(run, head, cells) ? usual_pass(run, head, cells) : std::nullopt;
    if (!earlier) {
        return std::nullopt;
    }
    const dry_run::Cells before = cells;
    auto later = usual_pass(run, head, cells);
    // A loop that was never left waits only if it changes nothing at all.
    const bool waits = later && (later->choices.empty() ? cells == before : later->choices == earlier->choices);
    return waits ? later : std::nullopt;
}

} // namespace

std::vector<WaitingLoop> find_waiting_loops(const Run& run) {
    std::set<Address> heads;
    for (const InstructionCost& cost : run.profile.instruction_costs) {
        const Move move = cost.taken > 1 ? move_of(*run.program, cost.address) : Move{};
        if (move.kind == Move::Kind::Jump && move.target <= cost.address) {
            heads.insert(move.target);
        }
    }
    std::vector<WaitingLoop> loops;
    std::set<Address> counted;
    for (const Address head : heads) {
        if (const auto pass = counted.contains(head) ? std::nullopt : waiting_pass(run, head)) {
            loops.push_back({head, static_cast<Cycles>(std::llround(pass->cycles))});
            counted.insert(pass->instructions.begin(), pass->instructions.end());
        }
    }
    return loops;
}

Waiting::Waiting(const Run& run)
    : run_(run), lookup_(*run.program), loops_(find_waiting_loops(run)), functions_(run.profile.functions.size()),
      interrupts_(run.profile.interrupts.size()) {
    const Profile& profile = run.profile;
    const std::size_t unspecified = run.program->functions.size();
    std::vector<Part> own(profile.functions.size() + 1);
    for (const WaitingLoop& loop : loops_) {
        const Function* function = lookup_.function_at(loop.head);
        own[function != nullptr ? function - run.program->functions.data() : unspecified].waiting += loop.cycles;
    }
    // Callees come after their callers, so going backwards carries each path's waiting up to its root.
    std::vector<double> beneath(profile.call_paths.size());
    double busy = 0;
    for (std::size_t index = beneath.size(); index-- > 0;) {
        const CallPath& path = profile.call_paths[index];
        const Row& function = profile.functions[path.function];
        beneath[index] += own[path.function].waiting * path.self / std::max<Cycles>(function.self.total, 1);
        functions_[path.function].waiting += beneath[index];
        functions_[path.function].whole += path.inclusive;
        if (path.caller) {
            beneath[*path.caller] += beneath[index];
            continue;
        }
        const bool in_task = path.context.kind == Context::Kind::Task;
        if (!in_task) {
            interrupts_[path.context.index].waiting += beneath[index];
            interrupts_[path.context.index].whole += path.inclusive;
        }
        if (function.kind != RowKind::Idle && !(in_task && profile.tasks[path.context.index].idle)) {
            busy += std::max(path.inclusive - beneath[index], 0.0);
        }
    }
    busy_ = static_cast<Cycles>(std::llround(busy));
}

double Waiting::in_range(const Row& range) const {
    Part part{.whole = static_cast<double>(range.inclusive.total)};
    for (const WaitingLoop& loop : loops_) {
        part.waiting += range.addresses.contains(loop.head) ? loop.cycles : 0;
    }
    for (const InstructionCost& cost : costs_within(run_.profile, range.addresses)) {
        const Move move = cost.taken != 0 ? move_of(*run_.program, cost.address) : Move{};
        const bool leaves = (move.kind == Move::Kind::Call) && !range.addresses.contains(move.target);
        if (const Function* callee = leaves ? lookup_.function_at(move.target) : nullptr) {
            const std::size_t index = callee - run_.program->functions.data();
            const Row& row = run_.profile.functions[index];
            part.waiting += in_function(index) * row.inclusive.total * cost.taken / std::max(row.calls, cost.taken);
        }
    }
    return part.share();
}

} // namespace everycycle::analyzer
