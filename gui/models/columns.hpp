#pragma once

#include "machine/costs.hpp"
#include "models/table.hpp"
#include "profile/profile.hpp"

#include <string>

// The kinds of column that the views share. An empty cell sorts below zero.

namespace everycycle::gui {

enum class Unit : std::uint8_t { Time, CycleCount };

/// Some cycles, and how long one of them is.
struct Amount {
    double cycles = 0;
    Seconds cycle_time{0};

    [[nodiscard]] QString text(Unit unit) const;
    /// With the word "cycles", for a sentence.
    [[nodiscard]] QString worded(Unit unit) const { return text(unit) + (unit == Unit::Time ? "" : " cycles"); }
};

/// Turns cycles into amounts at the mean clock rate of a whole.
class Pace {
public:
    explicit Pace(const analyzer::Profile& profile);
    explicit Pace(const analyzer::Figures& figures);

    template <typename Count> Amount operator()(Count cycles) const {
        return {static_cast<double>(cycles), cycle_time_};
    }

private:
    Seconds cycle_time_;
};

enum class Statistic : std::uint8_t { Total, Min, Average, Max };

/// Empty for a figure of passes while none has finished.
[[nodiscard]] std::optional<Amount> statistic(const analyzer::Figures& figures, Statistic which);

[[nodiscard]] Column text_column(QString title, int width, std::function<std::string(Item)> text);
[[nodiscard]] Column count_column(QString title, QString help, std::function<std::optional<std::uint64_t>(Item)> count);
[[nodiscard]] Column amount_column(QString title, QString help, Unit unit,
                                   std::function<std::optional<Amount>(Item)> amount);
/// A percentage of `whole`, with a bar that is full at `full`.
[[nodiscard]] Column share_column(QString title, QString help, std::uint64_t whole, std::uint64_t full,
                                  std::function<std::uint64_t(Item)> part);

/// A line for each cause that has cycles.
[[nodiscard]] QString causes_tip(const ByCause<Cycles>& causes);

} // namespace everycycle::gui
