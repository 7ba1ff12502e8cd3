#include "commands/commands.hpp"
#include "report/cells.hpp"
#include "target/board.hpp"
#include "terminal/streams.hpp"

namespace everycycle::cli {

ExitStatus execute(const TargetsCommand& /*command*/) {
    using analyzer::text_column;
    analyzer::Section section{
        .columns = {text_column("Target"), text_column("Core"), text_column("Timing"), text_column("Description")}};
    for (const analyzer::TargetListing& target : analyzer::list_targets()) {
        section.rows.push_back({{target.name}, {target.core}, {target.timing}, {target.description}});
    }
    write_output(analyzer::to_text({section}, 0));
    return ExitStatus::Success;
}

} // namespace everycycle::cli
