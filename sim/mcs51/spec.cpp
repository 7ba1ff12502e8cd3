#include "mcs51/spec.hpp"

#include "mcs51/encoding.hpp"

#include <algorithm>

namespace everycycle::sim::mcs51 {

Spec::Spec() { std::ranges::transform(forms, cycles.begin(), &Form::cycles); }

std::uint64_t Spec::reset_rate() const {
    static constexpr std::uint8_t zero = 0;
    std::vector<const std::uint8_t*> values;
    for (const Bits& input : clock.inputs()) {
        const auto found = std::ranges::find(sfrs, input.sfr, &SfrSpec::sfr);
        values.push_back(found == sfrs.end() ? &zero : &found->reset_value);
    }
    return clock.evaluate(values) / clocks_per_cycle;
}

} // namespace everycycle::sim::mcs51
