// Runs a script against a small firmware, for a few cycles at most.
#include "command/interpreter.hpp"
#include "machine/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace everycycle::analyzer;
    static Session session({.firmware = {EVERYCYCLE_FUZZED_FIRMWARE}, .limit = everycycle::Cycles{500}});
    const std::string script(data, size);
    Interpreter interpreter(session, [](std::string_view) {});
    interpreter.execute(std::string("PA KILL *; BK *; RESET; PA RESET"));
    complete_command(*session.program(), script);
    try {
        interpreter.execute(script);
    } catch (const everycycle::InputError&) {
        // Refusing the script is right; anything else is a finding.
    }
    return 0;
}
