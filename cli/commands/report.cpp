#include "commands/commands.hpp"
#include "store/store.hpp"
#include "terminal/streams.hpp"

namespace everycycle::cli {

void print_report(const analyzer::Run& run, const OutputOptions& options) {
    switch (options.format) {
    case Format::Table:
        return write_output(to_text(describe_run(run, options.report), options.width.value_or(output_width())));
    case Format::Json: return write_output(to_json(run, options.report));
    case Format::Csv: return write_output(to_csv(run, options.report));
    }
}

ExitStatus execute(const ReportCommand& command) {
    print_report(analyzer::open_run(command.saved), command.output);
    return ExitStatus::Success;
}

} // namespace everycycle::cli
