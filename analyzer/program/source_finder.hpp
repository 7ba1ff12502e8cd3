#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace everycycle::analyzer {

/// Finds the sources of firmware that was built in another folder, on another machine or on Windows.
class SourceFinder {
public:
    /// Looks in the firmware's folder, and in the project around it.
    explicit SourceFinder(const std::filesystem::path& firmware);

    /// Looks in this folder and all below it too.
    void add_folder(const std::filesystem::path& folder);

    /// Takes a path of `Program::files`. Gives that file if it exists, or else the one whose path ends most like it,
    /// ignoring case.
    [[nodiscard]] std::optional<std::filesystem::path> find(std::string_view recorded);

private:
    void index_folders();

    std::filesystem::path firmware_folder_;
    std::vector<std::filesystem::path> unindexed_folders_;
    /// By file name in lower case.
    std::unordered_map<std::string, std::vector<std::filesystem::path>> files_;
};

} // namespace everycycle::analyzer
