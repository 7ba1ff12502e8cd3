#include "commands/commands.hpp"
#include "machine/error.hpp"
#include "report/outcome.hpp"
#include "store/store.hpp"
#include "terminal/attendant.hpp"
#include "terminal/streams.hpp"

#include <fmt/format.h>

namespace everycycle::cli {
namespace {

/// A session from its first command to its last stop.
class AttendedRun {
public:
    AttendedRun(const RunCommand& command, const analyzer::SessionOptions& options)
        : command_(command), session_(options),
          attendant_(session_, {.limit = *options.limit,
                                .console_to_output = command.output.format == Format::Table,
                                .real_time = command.real_time}),
          interpreter_(session_, [this](std::string_view lines) { attendant_.print(lines); }) {
        attendant_.serve(interpreter_);
        find_until();
    }

    /// A bad command is thrown only while there is nothing to lose. After that it ends the run, and is `error`.
    analyzer::Run run() {
        try {
            simulate();
        } catch (const InputError& thrown) {
            if (session_.cycles() == 0) {
                throw;
            }
            error = thrown.what();
        }
        attendant_.finish();
        analyzer::Run result = session_.snapshot();
        // A debug function that fails stops the target as a breakpoint does.
        if (error && result.stop.reason == StopReason::Breakpoint && result.stop.message.empty()) {
            result.stop.reason = StopReason::Interrupted;
        }
        return result;
    }

    [[nodiscard]] const analyzer::Program& program() const { return *session_.program(); }

    [[nodiscard]] bool missed_until(const Stop& stop) const {
        const bool reached = std::ranges::count(until_, stop.address) != 0 &&
                             (stop.reason == StopReason::Until || stop.reason == StopReason::Breakpoint);
        return !until_.empty() && stop.reason != StopReason::Interrupted && !reached;
    }

    std::optional<std::string> error;

private:
    void find_until() {
        try {
            if (command_.until) {
                session_.check_instruction_start(interpreter_.address_of(*command_.until));
                until_ = interpreter_.copies_of(*command_.until);
            }
        } catch (const InputError& thrown) {
            throw InputError(fmt::format("--until {}", thrown.what()));
        }
    }

    void simulate() {
        std::optional<Stop> last;
        for (const analyzer::CommandSource& commands : command_.run.commands) {
            if (auto stop = interpreter_.execute(commands)) {
                last = std::move(stop);
            }
            if (attendant_.interrupted() || interpreter_.has_exited()) {
                return;
            }
        }
        if (session_.cycles() == 0) {
            // LOAD may have brought another program.
            find_until();
        }
        // --until asks for a run of its own, after whatever the commands ran.
        if (!last || missed_until(*last)) {
            interpreter_.go(until_);
        } else if (last->reason == StopReason::Until && until_.empty() &&
                   std::holds_alternative<std::filesystem::path>(command_.run.commands.back())) {
            // Many scripts only prepare a session, and leave it at main for a person to press Run.
            attendant_.print("The script has stopped the target; add -c G to run on from there.\n");
        }
    }

    const RunCommand& command_;
    analyzer::Session session_;
    Attendant attendant_;
    analyzer::Interpreter interpreter_;
    std::vector<Address> until_;
};

} // namespace

bool attempt(const std::function<void()>& work) {
    try {
        work();
        return true;
    } catch (const InputError& error) {
        print_error(error.what());
        return false;
    }
}

void prepare_to_save(const std::filesystem::path& path, analyzer::SessionOptions& options) {
    analyzer::check_save_path(path);
    options.timeline.granularity = analyzer::TimelineOptions::Granularity::Events;
    options.timeline.call_limit = analyzer::most_saved_calls;
}

ExitStatus execute(const RunCommand& command) {
    analyzer::SessionOptions options = command.run.session;
    options.limit = options.limit.value_or(default_limit);
    if (analyzer::is_saved_run(options.firmware.path)) {
        throw InputError(
            fmt::format("'{}' is a saved run; 'everycycle report' shows it", options.firmware.path.string()));
    }
    if (command.save) {
        prepare_to_save(*command.save, options);
    }
    const Reporter reporter(command.output);
    AttendedRun simulation(command, options);
    reporter.check_names(simulation.program());
    const analyzer::Run run = simulation.run();

    const bool saved = !command.save || attempt([&] { analyzer::save_run(run, *command.save); });
    const std::string failure = !simulation.error && simulation.missed_until(run.stop)
                                    ? fmt::format("'{}' was not reached. {}", *command.until, describe_stop(run))
                                : analyzer::firmware_failed(run.stop) ? describe_stop(run)
                                                                      : "";
    const ExitStatus status = reporter.report(run, failure);
    if (simulation.error) {
        print_error(*simulation.error);
    }
    return simulation.error || !saved ? ExitStatus::BadInput : status;
}

} // namespace everycycle::cli
