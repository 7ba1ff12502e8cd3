#include "session/probes.hpp"

#include "command/environment.hpp"
#include "command/verbs/verbs.hpp"
#include "program/text.hpp"
#include "report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::analyzer::command {
namespace {

/// A probe must leave the run as it would be without it.
void require_only_reading(Environment& environment, const Expression& expression, Address pc) {
    using Kind = Expression::Kind;
    const bool steps = (expression.kind == Kind::Unary || expression.kind == Kind::Postfix) &&
                       (expression.word == "++" || expression.word == "--");
    const bool acts = expression.kind == Kind::Call && (environment.routines.contains(lower_case(expression.word)) ||
                                                        environment.compile(expression, pc).term().is_action);
    if (steps || acts || expression.kind == Kind::Assignment) {
        throw CommandError(expression.source, "a probe only reads; use a breakpoint's command to do something");
    }
    for (const Expression& operand : expression.operands) {
        require_only_reading(environment, operand, pc);
    }
}

Probes::Reader reader_of(Environment& environment, const Expression& expression, const Probe& probe) {
    require_only_reading(environment, expression, probe.addresses.front());
    const Formula formula = environment.compile(expression, probe.addresses.front());
    if (probe.kind == Probe::Kind::Return && formula.uses_locals()) {
        throw CommandError(expression.source, "a function's locals are gone once it has returned; its result is in a "
                                              "register, such as R0");
    }
    return [formula] { return real_of(formula()); };
}

void add_span(Environment& environment, const Arguments& arguments) {
    const Expression& from = arguments["from"];
    const Expression& to = arguments["to"];
    const Expression* label = arguments.find("label");
    if (label != nullptr && trimmed(label->word).empty()) {
        throw CommandError(label->source, "the name is empty");
    }
    const std::string name = label != nullptr ? label->word : fmt::format("{} to {}", from.source, to.source);
    environment.session.probes().add(
        {Probe::Kind::Span, environment.instruction_copies(from), environment.instruction_copies(to), printable(name)});
}

void add_value(Environment& environment, const Arguments& arguments) {
    const Expression& place = arguments["function"];
    const Expression& expression = arguments["expression"];
    const Address entry = environment.code_address(place);
    const std::vector<Function>& functions = environment.session.program()->functions;
    const auto function = std::ranges::find(functions, entry, &Function::entry);
    if (function == functions.end()) {
        throw CommandError(place.source, "no function starts here");
    }
    const Probe probe{arguments.has("ENTRY") ? Probe::Kind::Entry : Probe::Kind::Return,
                      {entry},
                      {},
                      function->name,
                      printable(expression.source)};
    environment.session.probes().add(probe, reader_of(environment, expression, probe));
}

void switch_recording(Environment& environment, const Arguments& arguments) {
    const bool on = arguments.has("ON");
    if (const Expression* place = arguments.find("address")) {
        environment.session.probes().add({on ? Probe::Kind::RecordOn : Probe::Kind::RecordOff,
                                          environment.instruction_copies(*place),
                                          {},
                                          printable(place->source)});
    } else {
        environment.session.probes().record(on);
    }
}

void say_whether_recording(Environment& environment, const Arguments& /*arguments*/) {
    environment.print(environment.session.probes().recording() ? "Recording is on.\n" : "Recording is off.\n");
}

std::string probe_text(const TargetView& view, const Probe& probe) {
    const auto text_of = [&view](std::span<const Address> copies) {
        return view.text(copies.front()) + (copies.size() > 1 ? fmt::format(" and {} more", copies.size() - 1) : "");
    };
    const std::string address = text_of(probe.addresses);
    switch (probe.kind) {
    case Probe::Kind::Span: return fmt::format("({}-{}) '{}'", address, text_of(probe.ends), probe.name);
    case Probe::Kind::Entry: return fmt::format("({}) {} at the entry of {}", address, probe.expression, probe.name);
    case Probe::Kind::Return: return fmt::format("({}) {} at the return of {}", address, probe.expression, probe.name);
    case Probe::Kind::RecordOn: return fmt::format("({}) recording on at {}", address, probe.name);
    case Probe::Kind::RecordOff: break;
    }
    return fmt::format("({}) recording off at {}", address, probe.name);
}

void list_probes(Environment& environment, const Arguments& /*arguments*/) {
    std::string text;
    std::size_t index = 0;
    for (const Probe& probe : environment.session.probes().list()) {
        text += fmt::format("  {}: {}\n", index++, probe_text(environment.view, probe));
    }
    environment.print(text.empty() ? "No probe is set.\n" : text);
}

void kill_probes(Environment& environment, const Arguments& arguments) {
    Probes& probes = environment.session.probes();
    probes.kill(chosen_indexes(environment, arguments, probes.list().size()));
}

} // namespace

std::string mark_listing(const Run& run) {
    const ReportOptions all{.rows = std::nullopt};
    Document document = regions_sections(run, all);
    document.push_back(unmatched_section(run));
    std::ranges::move(values_sections(run, all), std::back_inserter(document));
    return std::ranges::all_of(document, &Section::empty) ? "" : "\n" + to_text(document, 0);
}

ProbeReaders::ProbeReaders(Environment& environment) : session_(environment.session) {
    session_.probes().set_reader_source([&environment](const Probe& probe) {
        const Setting source(environment.source, std::make_shared<Source>(Source{probe.expression, "probe"}));
        return reader_of(environment, parse_expression(environment.source->text), probe);
    });
}

ProbeReaders::~ProbeReaders() { session_.probes().set_reader_source({}); }

std::vector<Form> probe_forms() {
    return {{"PROBE", "List the probes; PA lists their figures", list_probes},
            {"PROBE KILL *", "Remove all probes", kill_probes},
            {"PROBE KILL n[, n]...", "Remove probes by index", kill_probes},
            {"PROBE ENTRY|RETURN function, expression", "Sort a function's passes by a value", add_value},
            {"PROBE from, to[, \"label\"]", "Time from one address or line to another, as a region", add_span},
            {"RECORD", "Say whether recording is on", say_whether_recording},
            {"RECORD ON|OFF[, address]", "Switch recording now, or each time that the address is reached",
             switch_recording},
            {"RECORD ON|OFF address", "", switch_recording}};
}

} // namespace everycycle::analyzer::command
