// Runs a script against a small firmware, for a few cycles at most, and away from the host's files.
#include "command/interpreter.hpp"
#include "fresh_session.hpp"
#include "machine/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace everycycle::analyzer;
    Session& session = fresh_session();
    const std::string script(data, size);
    Interpreter interpreter(session, [](std::string_view) {});
    // Long loops would take all the time.
    interpreter.attendance() = {.is_interrupted = [left = 2000]() mutable { return --left < 0; },
                                .reaches_files = false};
    complete_command(*session.program(), {}, script);
    is_unfinished_command(script);
    try {
        interpreter.execute(script);
    } catch (const everycycle::InputError&) {
        // Refusing the script is right; anything else is a finding.
    }
    return 0;
}
