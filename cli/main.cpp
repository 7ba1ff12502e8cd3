#include "commands/commands.hpp"
#include "machine/error.hpp"
#include "terminal/streams.hpp"

#include <fmt/format.h>

int main(int argc, char** argv) {
    using everycycle::cli::ExitStatus;
    try {
        return static_cast<int>(everycycle::cli::dispatch(argc, argv));
    } catch (const everycycle::InputError& error) {
        everycycle::cli::print_error(error.what());
    } catch (const std::bad_alloc&) {
        everycycle::cli::print_error("out of memory");
    } catch (const std::exception& error) {
        everycycle::cli::print_error(fmt::format("internal error: {}", error.what()));
    }
    return static_cast<int>(ExitStatus::BadInput);
}
