#include "commands/commands.hpp"
#include "machine/error.hpp"
#include "store/pending_file.hpp"
#include "store/store.hpp"
#include "terminal/streams.hpp"

#include <fmt/format.h>

namespace everycycle::cli {

void check_output_path(const std::filesystem::path& path) {
    if (analyzer::is_saved_run(path)) {
        throw InputError(fmt::format("'{}' is a saved run, and would be lost; choose another name", path.string()));
    }
    const analyzer::PendingFile trial(path);
}

void write_output_file(const std::filesystem::path& path, std::string_view bytes) {
    check_output_path(path);
    analyzer::PendingFile file(path);
    file.write(bytes);
    file.commit();
}

ExitStatus execute(const ExportCommand& command) {
    const std::string bytes = command.format.write(analyzer::open_run(command.saved));
    if (command.file == "-" || command.file == "/dev/stdout") {
        write_output(bytes);
    } else {
        write_output_file(command.file, bytes);
    }
    return ExitStatus::Success;
}

} // namespace everycycle::cli
