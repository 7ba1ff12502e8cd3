#include "terminal/streams.hpp"

#include "machine/error.hpp"
#include "report/text.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace everycycle::cli {

void write_output(std::string_view text) {
    const bool written = std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
    // A reader such as head may leave when it has seen enough.
    if (!written && errno != EPIPE) {
        throw InputError(fmt::format("cannot write the report: {}", std::strerror(errno)));
    }
}

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void print_error(std::string_view message) {
    analyzer::ConsoleFilter filter;
    write_error(filter.feed(fmt::format("everycycle: {}\n", message)));
}

std::size_t terminal_width(int descriptor) {
    constexpr std::size_t fallback = 100;
    winsize size{};
    if (::ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col != 0) {
        return size.ws_col;
    }
    const char* columns = std::getenv("COLUMNS");
    const std::size_t given = columns != nullptr ? std::strtoul(columns, nullptr, 10) : 0;
    return given != 0 ? given : fallback;
}

std::size_t output_width() { return terminal_width(STDOUT_FILENO); }

} // namespace everycycle::cli
