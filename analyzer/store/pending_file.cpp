#include "store/pending_file.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <random>

namespace everycycle::analyzer {

PendingFile::PendingFile(const std::filesystem::path& destination) : given_(destination) {
    std::error_code error;
    destination_ = std::filesystem::weakly_canonical(destination, error);
    if (error || !destination.has_filename()) {
        fail(error ? error.message() : "a file name is missing");
    }
    struct stat old {};
    const bool replaces = ::stat(destination_.c_str(), &old) == 0;
    if (replaces && !S_ISREG(old.st_mode)) {
        fail(S_ISDIR(old.st_mode) ? "it is a folder" : "it is not a regular file");
    }
    if (replaces && ::access(destination_.c_str(), W_OK) != 0) {
        fail(std::strerror(errno));
    }
    path_ = destination_.parent_path() / fmt::format(".everycycle-{:08x}.part", std::random_device{}());
    descriptor_ = ::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, replaces ? old.st_mode & 0777 : 0666);
    if (descriptor_ < 0) {
        fail(errno == ENOENT ? "its folder does not exist" : std::strerror(errno));
    }
}

PendingFile::~PendingFile() {
    ::close(descriptor_);
    ::unlink(path_.c_str());
}

void PendingFile::write(std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
        if (written < 0) {
            fail(std::strerror(errno));
        }
        bytes.remove_prefix(static_cast<std::size_t>(written));
    }
}

void PendingFile::commit() {
    if (::fsync(descriptor_) != 0 || ::rename(path_.c_str(), destination_.c_str()) != 0) {
        fail(std::strerror(errno));
    }
}

void PendingFile::fail(std::string_view cause) const {
    throw InputError(fmt::format("cannot write '{}': {}", printable(given_.string()), cause));
}

} // namespace everycycle::analyzer
