#pragma once

#include <filesystem>
#include <string_view>

namespace everycycle::analyzer {

/// An empty file beside `destination`, which takes its place on `commit` and is otherwise removed. A reader sees the
/// old file or the whole new one. Throws InputError with the destination's name.
class PendingFile {
public:
    explicit PendingFile(const std::filesystem::path& destination);
    ~PendingFile();
    PendingFile(const PendingFile&) = delete;
    PendingFile& operator=(const PendingFile&) = delete;

    [[nodiscard]] const std::filesystem::path& path() const { return path_; }
    void write(std::string_view bytes);
    void commit();

private:
    [[noreturn]] void fail(std::string_view cause) const;

    std::filesystem::path given_;
    /// With links followed, so that they stay links.
    std::filesystem::path destination_;
    std::filesystem::path path_;
    int descriptor_ = -1;
};

} // namespace everycycle::analyzer
