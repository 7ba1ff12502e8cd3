#include "diagnosis/evidence.hpp"

#include "diagnosis/waiting_loops.hpp"
#include "program/lookup.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace everycycle::analyzer {
namespace {

namespace thumb = sim::cortex_m;

/// The Arm run-time ABI's names, and libgcc's and compiler-rt's.
std::optional<Bottleneck> helper_kind(std::string_view name) {
    if (!name.starts_with("__")) {
        return std::nullopt;
    }
    const auto has = [&](std::string_view part) { return name.find(part) != std::string_view::npos; };
    const bool is_abi = name.starts_with("__aeabi_");
    if (has("aeabi_f") || has("aeabi_d") || has("aeabi_cf") || has("aeabi_cd") || has("sf2") || has("sf3") ||
        has("df2") || has("df3") || has("__fix") || has("__float") ||
        (is_abi && (name.ends_with("2f") || name.ends_with("2d")))) {
        return Bottleneck::SoftwareFloat;
    }
    const bool divides = (has("div") || has("mod")) && (is_abi || has("si3") || has("di3") || has("si4") || has("di4"));
    return divides ? std::optional{Bottleneck::Division} : std::nullopt;
}

std::optional<thumb::Instruction> instruction_at(const Program& program, Address address) {
    constexpr thumb::Features everything{true, true, true, true, true, true};
    const std::span<const std::uint8_t> bytes = program.bytes_at(address);
    const auto halfword = [&](std::size_t at) { return static_cast<std::uint16_t>(bytes[at] | bytes[at + 1] << 8U); };
    if (bytes.size() < 2 || (thumb::starts_wide(halfword(0)) && bytes.size() < 4)) {
        return std::nullopt;
    }
    const std::uint32_t first = halfword(0);
    return thumb::decode(address, thumb::starts_wide(halfword(0)) ? first << 16U | halfword(2) : first, {}, everything);
}

Bottleneck speaks_for(const thumb::Instruction& instruction) {
    const bool saves_registers =
        instruction.n == thumb::sp_reg && (instruction.writeback || instruction.d == thumb::sp_reg);
    if (instruction.flow == thumb::Flow::Call || instruction.flow == thumb::Flow::Return || saves_registers) {
        return Bottleneck::CallOverhead;
    }
    if (instruction.flow == thumb::Flow::Jump) {
        return Bottleneck::Branches;
    }
    if (instruction.timing == thumb::TimingClass::Divide || instruction.timing == thumb::TimingClass::FpDivide) {
        return Bottleneck::Division;
    }
    return instruction.transfers() ? Bottleneck::MemoryTraffic : Bottleneck::Computation;
}

class Examination {
public:
    explicit Examination(const Run& run)
        : program_(*run.program), profile_(run.profile), lookup_(program_), evidence_(program_.functions.size()),
          lent_(program_.functions.size()) {
        std::vector<std::vector<CostedInstruction>> code(evidence_.size());
        for (const InstructionCost& cost : profile_.instruction_costs) {
            const Function* function = lookup_.function_at(cost.address);
            if (const auto instruction = instruction_at(program_, cost.address); function != nullptr && instruction) {
                code[index_of(*function)].push_back({*instruction, cost});
            }
        }
        for (std::uint32_t function = 0; function < code.size(); ++function) {
            examine(function, code[function]);
        }
        add_callees();
    }

    /// A function that ran mostly for others has its cycles in theirs.
    [[nodiscard]] std::vector<Evidence> at_least(double cycles) const {
        std::vector<Evidence> found;
        std::ranges::copy_if(evidence_, std::back_inserter(found), [&](const Evidence& one) {
            return one.instructions != 0 && static_cast<double>(one.total()) >= cycles &&
                   lent_[one.function] <= profile_.functions[one.function].self.total / 2;
        });
        std::ranges::stable_sort(found, std::greater{}, &Evidence::total);
        return found;
    }

private:
    [[nodiscard]] std::uint32_t index_of(const Function& function) const {
        return static_cast<std::uint32_t>(&function - program_.functions.data());
    }

    void examine(std::uint32_t function, std::span<const CostedInstruction> code) {
        Evidence& evidence = evidence_[function];
        evidence = {.function = function, .calls = profile_.functions[function].calls};
        const std::vector<bool> waiting = mark_waiting_instructions(code);
        for (std::size_t index = 0; index < code.size(); ++index) {
            const auto& [instruction, cost] = code[index];
            const Bottleneck kind = waiting[index] ? Bottleneck::BusyWaiting : speaks_for(instruction);
            // A faster flash would only make a waiting loop go round more often.
            const Cycles flash = waiting[index] ? 0 : cost.cycles[Cause::FlashWait];
            evidence[Bottleneck::FlashWaits] += flash;
            evidence[Bottleneck::CallOverhead] += cost.cycles[Cause::Exception];
            evidence[kind] += cost.cycles.total() - flash - cost.cycles[Cause::Exception];
            evidence.instructions += cost.executions;
            evidence.transfers += kind == Bottleneck::MemoryTraffic ? cost.executions : 0;
            evidence.jumps += kind == Bottleneck::Branches ? cost.taken : 0;
            const Function* callee =
                waiting[index] && instruction.op == thumb::Op::Bl ? lookup_.function_at(instruction.imm) : nullptr;
            if (callee != nullptr) {
                polls_.emplace(function, index_of(*callee));
            }
        }
    }

    [[nodiscard]] std::optional<Bottleneck> service(std::uint32_t caller, std::uint32_t callee) const {
        if (caller >= evidence_.size() || callee >= evidence_.size()) {
            return std::nullopt;
        }
        return polls_.contains({caller, callee}) ? Bottleneck::BusyWaiting
                                                 : helper_kind(program_.functions[callee].name);
    }

    void add_callees() {
        const std::vector<CallPath>& paths = profile_.call_paths;
        std::vector<bool> serves(paths.size());
        for (std::size_t index = 0; index < paths.size(); ++index) {
            const CallPath& path = paths[index];
            if (!path.caller) {
                continue;
            }
            const std::uint32_t caller = paths[*path.caller].function;
            const auto kind = serves[*path.caller] ? std::nullopt : service(caller, path.function);
            if (kind) {
                evidence_[caller][*kind] += path.inclusive;
            }
            serves[index] = serves[*path.caller] || kind;
            if (serves[index] && path.function < lent_.size()) {
                lent_[path.function] += path.self;
            }
        }
    }

    const Program& program_;
    const Profile& profile_;
    Lookup lookup_;
    std::vector<Evidence> evidence_;
    /// The cycles of each function that count in a caller's evidence.
    std::vector<Cycles> lent_;
    /// Callers, each with a function that it calls in a waiting loop.
    std::set<std::pair<std::uint32_t, std::uint32_t>> polls_;
};

} // namespace

Cycles Evidence::total() const { return std::accumulate(cycles.begin(), cycles.end(), Cycles{0}); }

std::array<double, Evidence::feature_count> Evidence::features() const {
    const auto ratio = [](std::uint64_t part, std::uint64_t whole) {
        return static_cast<double>(part) / static_cast<double>(std::max<std::uint64_t>(whole, 1));
    };
    std::array<double, feature_count> features{};
    const auto mix =
        std::ranges::transform(cycles, features.begin(), [&](Cycles part) { return ratio(part, total()); }).out;
    std::ranges::transform(std::array{transfers, jumps, calls}, mix,
                           [&](std::uint64_t count) { return ratio(count, instructions); });
    return features;
}

std::vector<Evidence> gather_evidence(const Run& run, double least_share) {
    if (run.target.model == sim::CoreModel::Mcs51) {
        return {};
    }
    Cycles awake = 0;
    for (const InstructionCost& cost : run.profile.instruction_costs) {
        awake += cost.cycles.total();
    }
    return Examination(run).at_least(least_share * static_cast<double>(awake));
}

} // namespace everycycle::analyzer
