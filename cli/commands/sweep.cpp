#include "commands/commands.hpp"
#include "machine/error.hpp"
#include "report/load_report.hpp"
#include "report/outcome.hpp"
#include "terminal/streams.hpp"

#include <fmt/format.h>

#include <thread>

namespace everycycle::cli {
namespace {

analyzer::TrialOutcome run_trial(const RunOptions& options, const analyzer::Workload& workload) {
    analyzer::SessionOptions wanted = options.session;
    wanted.workload = workload;
    wanted.limit = wanted.limit.value_or(default_limit);
    analyzer::Session session(wanted);
    analyzer::Interpreter interpreter(session, [](std::string_view) {});
    std::optional<Stop> last;
    for (const analyzer::CommandSource& commands : options.commands) {
        if (std::optional<Stop> stop = interpreter.execute(commands)) {
            last = std::move(stop);
        }
    }
    bool has_exited = interpreter.has_exited();
    // Many scripts only prepare a session, and leave it at main.
    if (!last || last->reason == StopReason::Until || (last->reason == StopReason::Breakpoint && !has_exited)) {
        interpreter.go();
        has_exited = interpreter.has_exited();
    }
    analyzer::Run run = session.snapshot();
    if (run.stop.reason == StopReason::Breakpoint && !has_exited) {
        throw InputError(fmt::format("a sweep cannot judge a run that is cut short. {}", describe_stop(run)));
    }
    std::string failure = analyzer::firmware_failed(run.stop) ? describe_stop(run) : "";
    return {std::move(run.profile.load), run.profile.system.load, std::move(failure)};
}

} // namespace

ExitStatus execute(const SweepCommand& command) {
    if (command.run.session.host_folder) {
        throw InputError("a sweep makes several runs at once, so they cannot share --host-folder");
    }
    analyzer::SweepOptions options = command.sweep;
    options.threads = command.jobs.value_or(std::thread::hardware_concurrency());
    const analyzer::Sweep result = analyzer::sweep(
        command.run.session.workload, options, [&](const auto& workload) { return run_trial(command.run, workload); });
    if (command.output.format == Format::Json) {
        write_output(to_json(result));
    } else {
        print_document(describe_sweep(result), command.output);
    }
    return result.highest_sustained() != nullptr ? ExitStatus::Success : ExitStatus::FirmwareFailed;
}

} // namespace everycycle::cli
