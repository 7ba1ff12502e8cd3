#pragma once

#include "profile/profile.hpp"

#include <algorithm>
#include <optional>

namespace everycycle::analyzer {

/// Entries in a second. Recording may be on just when an interrupt comes, which makes any look frequent. So where time
/// was left out, the rate is no more than its periods show, and is not known without one.
inline std::optional<double> rate_of(const Profile& profile, const Interrupt& interrupt) {
    const double seconds = profile.seconds.count();
    const double rate = seconds > 0 ? static_cast<double>(interrupt.count) / seconds : 0;
    if (profile.unrecorded == 0 || interrupt.count == 0) {
        return rate;
    }
    const Figures& period = interrupt.period;
    return period.passes == 0 ? std::nullopt
                              : std::optional{std::min(rate, static_cast<double>(period.passes) / period.time.count())};
}

} // namespace everycycle::analyzer
