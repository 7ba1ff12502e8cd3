// Gives bytes to the GDB server as they are, and then each line as the payload of a packet.
#include "fresh_session.hpp"
#include "gdb/remote.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    using namespace everycycle::analyzer;
    Session& session = fresh_session();
    Interpreter interpreter(session, [](std::string_view) {});
    interpreter.attendance().reaches_files = false;
    gdb::Remote remote(session, interpreter, [](std::string_view) {});
    std::string_view rest(data, size);
    remote.receive(rest);
    while (!rest.empty()) {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        remote.receive(gdb::framed(line));
        rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    return 0;
}
