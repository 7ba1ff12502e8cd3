#include "cli/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <sstream>
#include <stdexcept>
#include <utility>

namespace everycycle::test {

Process::Process(const Arguments& command, const Streams& streams) {
    const std::string out = streams.out.empty() ? scratch_.path("out") : streams.out;
    const std::string err = streams.err.empty() ? scratch_.path("err") : streams.err;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, streams.in.c_str(), O_RDONLY | O_NOCTTY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT | O_NOCTTY, 0600);
    Arguments words = command;
    std::vector<char*> argv;
    argv.reserve(words.size());
    for (std::string& word : words) {
        argv.push_back(word.data());
    }
    argv.push_back(nullptr);
    ::unsetenv("COLUMNS");
    const int error = posix_spawnp(&id_, argv[0], &files, nullptr, argv.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (error != 0) {
        throw std::runtime_error("cannot start " + command[0]);
    }
}

Process::~Process() {
    if (id_ != 0) {
        send(SIGKILL);
        ::waitpid(id_, nullptr, 0);
    }
}

void Process::send(int signal) const { ::kill(id_, signal); }

Outcome Process::wait() {
    int status = 0;
    ::waitpid(std::exchange(id_, 0), &status, 0);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), output_so_far(),
            content_of(scratch_.path("err"))};
}

Arguments everycycle_command(Arguments arguments) {
    arguments.insert(arguments.begin(), EVERYCYCLE_PROGRAM);
    return arguments;
}

Outcome run_program(const Arguments& command) { return Process(command, {}).wait(); }

Outcome everycycle(const Arguments& arguments) { return run_program(everycycle_command(arguments)); }

Outcome run_counted(Arguments options) {
    options.insert(options.begin(), {"run", sample("counted.elf")});
    return everycycle(options);
}

Arguments in_mood(Mood mood, const Arguments& options) {
    Arguments arguments{"run", sample("moods.elf"), "-c",
                        "G, main; mood = " + std::to_string(static_cast<int>(mood)) + "; G"};
    arguments.insert(arguments.end(), options.begin(), options.end());
    return arguments;
}

std::string saved_run(const Scratch& scratch, std::string_view firmware, Arguments options) {
    static int count = 0;
    std::string path = scratch.path(std::to_string(++count) + ".db");
    options.insert(options.begin(), {"run", sample(firmware), "--save", path});
    everycycle(options);
    return path;
}

Json row_named(const Json& rows, std::string_view name) {
    for (const Json& row : rows) {
        if (row.at("name") == name) {
            return row;
        }
    }
    throw std::runtime_error("no row is named " + std::string(name));
}

std::vector<std::string> lines_of(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line);
    }
    return lines;
}

} // namespace everycycle::test
