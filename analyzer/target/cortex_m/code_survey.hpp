#pragma once

#include "machine/spec.hpp"
#include "program/program.hpp"

#include <map>
#include <set>

namespace everycycle::analyzer {

/// What can be told from the code that a Cortex-M image reaches from its vectors, without running it.
struct CodeSurvey {
    struct Constant {
        /// The instruction that loads it.
        Address site = 0;
        std::uint32_t value = 0;
    };

    std::size_t instructions = 0;
    /// How many of them each core lacks, with its largest FPU.
    std::map<sim::CoreModel, std::size_t> lacking;
    /// The addresses of the loads and stores whose base is a constant.
    std::set<Address> accesses;
    /// From literal pools and from pairs of MOVW and MOVT.
    std::vector<Constant> constants;
};

/// The handlers of the table at `table`, without their Thumb bit and with 0 for an unused entry; the first is the
/// reset handler. It ends where the words stop looking like vectors, so it is empty if there is no table.
std::vector<Address> read_vectors(const Program& program, Address table);

CodeSurvey survey_code(const Program& program, std::span<const Address> handlers);

} // namespace everycycle::analyzer
