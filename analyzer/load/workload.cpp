#include "load/workload.hpp"

#include "command/quantities.hpp"
#include "load/samples.hpp"
#include "machine/error.hpp"
#include "program/file.hpp"
#include "program/text.hpp"
#include "target/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace everycycle::analyzer {
namespace {

using StimulusKind = Stimulus::Kind;

/// Gives what `work` throws the place of a setting.
auto blaming(const Settings& setting, const auto& work) {
    try {
        return work();
    } catch (const InputError& error) {
        setting.fail(error.what());
    }
}

/// The one of the keys that the table has.
const Settings& one_of(const Settings& table, std::initializer_list<std::string_view> keys) {
    const Settings* chosen = nullptr;
    for (const std::string_view key : keys) {
        if (const Settings* found = table.find(key); found != nullptr && chosen != nullptr) {
            found->fail(fmt::format("does not go with '{}'; make a stimulus for each", chosen->key()));
        } else if (found != nullptr) {
            chosen = found;
        }
    }
    if (chosen != nullptr) {
        return *chosen;
    }
    for (const Settings& entry : table.entries()) {
        if (const std::string hint = did_you_mean(entry.key(), {keys.begin(), keys.size()}); !hint.empty()) {
            entry.fail("unknown key" + hint);
        }
    }
    table.fail(fmt::format("needs one of the keys {}", fmt::join(keys, ", ")));
}

Picoseconds time_of(const Settings& setting) {
    if (!setting.is_text()) {
        setting.fail("expected a time with its unit, in quotes, such as \"1.5ms\"");
    }
    const Duration duration = blaming(setting, [&] { return parse_duration(setting.text()); });
    if (std::holds_alternative<Cycles>(duration)) {
        setting.fail("the world outside the chip keeps time in seconds, not in cycles");
    }
    return std::get<Picoseconds>(duration);
}

std::optional<Picoseconds> time_at(const Settings& table, std::string_view key) {
    const Settings* setting = table.find(key);
    return setting != nullptr ? std::optional{time_of(*setting)} : std::nullopt;
}

Picoseconds period_of(const Settings& rate) {
    const std::string text = rate.is_text() ? rate.text() : fmt::format("{}", rate.real());
    return blaming(rate, [&] { return parse_rate_as_period(text); });
}

void read_timing(const Settings& table, Stimulus& stimulus) {
    const Settings& timing = one_of(table, {"at", "every", "rate", "poisson", "time_column"});
    if (timing.key() == "at") {
        stimulus.timing = Stimulus::Timing::Fixed;
        std::ranges::transform(timing.items(), std::back_inserter(stimulus.times), time_of);
        std::ranges::sort(stimulus.times);
    } else if (timing.key() == "time_column") {
        stimulus.timing = Stimulus::Timing::Fixed;
    } else {
        stimulus.timing = timing.key() == "poisson" ? Stimulus::Timing::Poisson : Stimulus::Timing::Periodic;
        stimulus.interval = timing.key() == "every" ? time_of(timing) : period_of(timing);
        if (stimulus.interval < Stimulus::shortest_interval) {
            timing.fail("requests can come at 10 MHz at the most");
        }
    }
    if (stimulus.timing == Stimulus::Timing::Fixed && stimulus.times.empty()) {
        timing.fail(timing.key() == "at" ? "the list is empty" : "needs 'csv', and an ADC or a variable to feed");
    }
    stimulus.start = time_at(table, "start");
    stimulus.stop = time_at(table, "stop");
    if (stimulus.stop && *stimulus.stop <= stimulus.start.value_or(Picoseconds{0})) {
        table.at("stop").fail("must come after the start");
    }
    if (const Settings* count = table.find("count")) {
        stimulus.count = count->number(1);
    }
}

CsvColumn column_of(const Settings& setting) {
    return setting.is_text() ? CsvColumn{setting.text()} : CsvColumn{setting.number(1, 10'000)};
}

void read_csv(const Settings& table, const std::filesystem::path& folder, Stimulus& stimulus) {
    constexpr std::uintmax_t most_bytes = 64 << 20;
    const Settings& name = table.at("csv");
    SampleColumns columns;
    if (const Settings* column = table.find("column")) {
        columns.values = column_of(*column);
    }
    if (const Settings* column = table.find("time_column")) {
        columns.times = column_of(*column);
    }
    const InputFile file =
        blaming(name, [&] { return read_input_file(folder / normal_path(name.text()), most_bytes); });
    Samples samples = read_samples(file.content, file.path.string(), columns);
    if (samples.in_millivolts && stimulus.kind == StimulusKind::Adc && table.find("scale") == nullptr) {
        std::ranges::for_each(samples.values, [](double& value) { value /= 1000; });
    }
    stimulus.values = std::move(samples.values);
    stimulus.times = std::move(samples.times);
}

void read_values(const Settings& table, const Settings& source, const std::filesystem::path& folder,
                 Stimulus& stimulus) {
    if (source.key() == "csv") {
        read_csv(table, folder, stimulus);
    } else {
        std::ranges::transform(source.items(), std::back_inserter(stimulus.values), &Settings::real);
    }
    if (stimulus.values.empty()) {
        source.fail("the list is empty");
    }
    const Settings* scale = table.find("scale");
    // No converter takes as much, and the counts of one soon pass it.
    constexpr double most_volts = 15;
    for (double& value : stimulus.values) {
        value *= scale != nullptr ? scale->real() : 1;
        if (stimulus.kind == StimulusKind::Adc && std::abs(value) > most_volts) {
            source.fail(fmt::format("{} is no voltage for an ADC; for counts or millivolts, give the volts in one "
                                    "of them as 'scale'",
                                    value));
        }
        if (!std::isfinite(value)) {
            source.fail("a value is too large once it is scaled");
        }
    }
}

std::vector<std::uint8_t> message_of(const Settings& setting) {
    std::vector<std::uint8_t> bytes;
    if (setting.is_text()) {
        bytes.assign(setting.text().begin(), setting.text().end());
    } else {
        for (const Settings& byte : setting.items()) {
            bytes.push_back(static_cast<std::uint8_t>(byte.number(0, 0xFF)));
        }
    }
    if (bytes.empty()) {
        setting.fail("a message needs at least one byte");
    }
    return bytes;
}

void read_messages(const Settings& send, Stimulus& stimulus) {
    const auto is_message = [](const Settings& item) { return item.is_text() || item.items().data() != &item; };
    if (std::ranges::any_of(send.items(), is_message)) {
        std::ranges::transform(send.items(), std::back_inserter(stimulus.messages), message_of);
    } else {
        stimulus.messages = {message_of(send)};
    }
}

void read_input(const Settings& table, const std::filesystem::path& folder, Stimulus& stimulus) {
    const Settings& input = one_of(table, {"uart", "pin", "adc", "interrupt", "variable"});
    const bool is_numbered = input.key() == "interrupt" && !input.is_text();
    stimulus.target = is_numbered ? std::to_string(input.number()) : std::string(trimmed(input.text()));
    if (input.key() == "uart") {
        stimulus.kind = StimulusKind::Uart;
        read_messages(table.at("send"), stimulus);
    } else if (input.key() == "pin") {
        constexpr std::array edges{StimulusKind::RisingEdge, StimulusKind::FallingEdge, StimulusKind::BothEdges};
        stimulus.kind = edges[table.at("edge").choice({"rising", "falling", "both"})];
        stimulus.pulse_width = stimulus.kind != StimulusKind::BothEdges ? time_at(table, "width") : std::nullopt;
        stimulus.queue = 1;
    } else if (input.key() == "adc") {
        stimulus.kind = StimulusKind::Adc;
        read_values(table, one_of(table, {"volts", "csv"}), folder, stimulus);
        stimulus.queue = 1;
    } else if (input.key() == "variable") {
        const Settings& source = one_of(table, {"value", "add", "csv"});
        stimulus.kind = source.key() == "add" ? StimulusKind::Addition : StimulusKind::Assignment;
        read_values(table, source, folder, stimulus);
        stimulus.queue = source.key() == "add" ? std::nullopt : std::optional{1U};
    }
}

void read_response(const Settings& table, Stimulus& stimulus) {
    stimulus.response = trimmed(table.text_or("response", ""));
    stimulus.deadline = time_at(table, "deadline");
    stimulus.drop = trimmed(table.text_or("drop", ""));
    if (stimulus.deadline == Picoseconds{0}) {
        table.at("deadline").fail("must be longer than nothing");
    }
    if (const Settings* queue = table.find("queue"); queue != nullptr && !queue->is_text()) {
        stimulus.queue = queue->number();
    } else if (queue != nullptr ? queue->choice({"unlimited"}) == 0 : !stimulus.drop.empty()) {
        stimulus.queue.reset();
    }
    if (const Settings* waits = table.find("waits")) {
        stimulus.waits = waits->flag();
    }
    for (const std::string_view key : {"deadline", "drop", "queue", "waits"}) {
        if (stimulus.response.empty() && table.find(key) != nullptr) {
            table.at(key).fail("needs 'response': the function or region whose end answers a request");
        }
    }
}

} // namespace

Workload read_workload(const std::filesystem::path& file) {
    constexpr std::size_t most_stimuli = 256;
    const Settings settings = Settings::load(file);
    Workload workload{.file = file.string(), .seed = settings.number_or("seed", 1)};
    const Settings& tables = settings.at("stimulus");
    if (!tables.is_table() || tables.entries().empty() || !tables.entries().front().is_table()) {
        tables.fail("give each stimulus a table with its name, such as [stimulus.button]");
    }
    if (tables.entries().size() > most_stimuli) {
        tables.fail(fmt::format("there can be {} at the most", most_stimuli));
    }
    for (const Settings& table : tables.entries()) {
        Stimulus& stimulus = workload.stimuli.emplace_back();
        stimulus.name = printable(table.key());
        stimulus.line = table.line();
        read_input(table, file.parent_path(), stimulus);
        read_timing(table, stimulus);
        read_response(table, stimulus);
    }
    settings.reject_unknown_keys();
    return workload;
}

bool same_input(const Workload& one, const Workload& other) {
    const auto input = [](const Stimulus& each) {
        return std::tie(each.kind, each.target, each.messages, each.values, each.pulse_width, each.timing, each.times,
                        each.interval, each.start, each.stop, each.count);
    };
    const auto is_random = [](const Stimulus& each) { return each.timing == Stimulus::Timing::Poisson; };
    const auto is_same = [&](const Stimulus& a, const Stimulus& b) {
        return input(a) == input(b) && (!is_random(a) || a.name == b.name);
    };
    return std::ranges::is_permutation(one.stimuli, other.stimuli, is_same) &&
           (one.seed == other.seed || std::ranges::none_of(one.stimuli, is_random));
}

} // namespace everycycle::analyzer
