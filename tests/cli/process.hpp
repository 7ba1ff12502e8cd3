#pragma once

#include "support/scratch.hpp"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <sys/types.h>

#include <string>
#include <vector>

namespace everycycle::test {

using Arguments = std::vector<std::string>;
using Json = nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

struct Outcome {
    /// Negative for a signal.
    int status = 0;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const { return Json::parse(out); }
};

/// A program that runs beside the test.
class Process {
public:
    /// The files to open as its standard streams. Output and error are otherwise collected.
    struct Streams {
        std::string in = "/dev/null";
        std::string out;
        std::string err;
    };

    Process(const Arguments& command, const Streams& streams);
    ~Process();
    Process(const Process&) = delete;
    Process& operator=(const Process&) = delete;

    [[nodiscard]] std::string output_so_far() const { return content_of(scratch_.path("out")); }
    void send(int signal) const;
    Outcome wait();

private:
    Scratch scratch_;
    pid_t id_ = 0;
};

Arguments everycycle_command(Arguments arguments);
Outcome run_program(const Arguments& command);
Outcome everycycle(const Arguments& arguments);
/// `everycycle run` on counted.S.
Outcome run_counted(Arguments options);
/// The arguments that run moods.c in one of its moods.
enum class Mood : std::uint8_t { Greet, Fail, Crash, Babble, RunOn, Tick };
Arguments in_mood(Mood mood, const Arguments& options = {});

/// Runs a sample, and gives the path of the saved run.
std::string saved_run(const Scratch& scratch, std::string_view firmware, Arguments options = {});

/// Throws if the list has no row of that name.
Json row_named(const Json& rows, std::string_view name);
std::vector<std::string> lines_of(const std::string& text);

} // namespace everycycle::test
