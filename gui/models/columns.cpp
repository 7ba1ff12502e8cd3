#include "models/columns.hpp"

#include "report/names.hpp"
#include "report/units.hpp"
#include "views/measure.hpp"
#include "widgets/text.hpp"

#include <cmath>

namespace everycycle::gui {

QString Amount::text(Unit unit) const {
    if (unit == Unit::Time) {
        return qt(analyzer::format_time(cycle_time * cycles));
    }
    constexpr double fractions_below = 1000;
    constexpr double exact_below = 1e11;
    if (cycles < fractions_below && cycles != std::floor(cycles)) {
        return QString::number(cycles, 'f', 1);
    }
    return qt(cycles < exact_below ? analyzer::format_count(std::llround(cycles)) : analyzer::format_short(cycles));
}

Pace::Pace(const analyzer::Profile& profile) : cycle_time_(analyzer::cycle_time(profile.cycles, profile.seconds)) {}

Pace::Pace(const analyzer::Figures& figures) : cycle_time_(analyzer::cycle_time(figures.total, figures.time)) {}

std::optional<Amount> statistic(const analyzer::Figures& figures, Statistic which) {
    const Pace pace(figures);
    if (which == Statistic::Total) {
        return pace(figures.total);
    }
    if (figures.passes == 0) {
        return std::nullopt;
    }
    return which == Statistic::Average ? pace(figures.average())
                                       : pace(which == Statistic::Min ? figures.min : figures.max);
}

Column text_column(QString title, int width, std::function<std::string(Item)> text) {
    return {.title = std::move(title), .width = width, .text = [text = std::move(text)](Item item) {
                return qt(text(item));
            }};
}

Column count_column(QString title, QString help, std::function<std::optional<std::uint64_t>(Item)> count) {
    const auto number = [count = std::move(count)](Item item) {
        const auto value = count(item);
        return value ? static_cast<double>(*value) : -1.0;
    };
    const auto text = [number](Item item) {
        const double value = number(item);
        return value < 0 ? QString() : Amount{value}.text(Unit::CycleCount);
    };
    return {.title = std::move(title), .help = std::move(help), .width = 12, .text = text, .number = number};
}

Column amount_column(QString title, QString help, Unit unit, std::function<std::optional<Amount>(Item)> amount) {
    Column column{.title = std::move(title), .help = std::move(help), .width = unit == Unit::Time ? 10 : 12};
    column.unit = unit == Unit::Time ? "s" : "cycles";
    column.text = [amount, unit](Item item) {
        const auto value = amount(item);
        return value ? value->text(unit) : QString();
    };
    column.number = [amount = std::move(amount), unit](Item item) {
        const auto value = amount(item);
        return value ? value->cycles * (unit == Unit::Time ? value->cycle_time.count() : 1.0) : -1.0;
    };
    return column;
}

Column share_column(QString title, QString help, std::uint64_t whole, std::uint64_t full,
                    std::function<std::uint64_t(Item)> part) {
    const auto ratio = [part](Item item, std::uint64_t of) {
        return of == 0 ? 0.0 : static_cast<double>(part(item)) / static_cast<double>(of);
    };
    Column column{.title = std::move(title), .help = std::move(help)};
    column.text = [part = std::move(part), whole](Item item) { return qt(analyzer::format_share(part(item), whole)); };
    column.number = [ratio, whole](Item item) { return 100 * ratio(item, whole); };
    column.extra = [ratio, full](Item item, int role) { return role == ShareRole ? ratio(item, full) : QVariant(); };
    return column;
}

QString causes_tip(const ByCause<Cycles>& causes) {
    QStringList lines;
    for (std::size_t cause = 0; cause < cause_count; ++cause) {
        if (const Cycles cycles = causes.parts[cause]; cycles > 0) {
            lines += QString("%1: %2 cycles (%3)")
                         .arg(qt(analyzer::cause_names[cause].label), qt(analyzer::format_count(cycles)),
                              qt(analyzer::format_share(cycles, causes.total())));
        }
    }
    return lines.join('\n');
}

} // namespace everycycle::gui
