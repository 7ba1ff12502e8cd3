#include "terminal/socket.hpp"

#include "machine/error.hpp"

#include <arpa/inet.h>
#include <fmt/format.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <utility>

namespace everycycle::cli {

Socket Socket::listen(const std::string& address, std::uint16_t port) {
    sockaddr_in place{.sin_family = AF_INET, .sin_port = htons(port)};
    if (::inet_pton(AF_INET, address.c_str(), &place.sin_addr) != 1) {
        throw InputError(fmt::format("'{}' is not an IPv4 address such as 127.0.0.1", address));
    }
    Socket made(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const int on = 1;
    ::setsockopt(made.descriptor_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (::bind(made.descriptor_, reinterpret_cast<const sockaddr*>(&place), sizeof place) != 0 ||
        ::listen(made.descriptor_, 1) != 0) {
        throw InputError(fmt::format("cannot listen on {}:{}: {}", address, port, std::strerror(errno)));
    }
    return made;
}

Socket::Socket(Socket&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}

Socket& Socket::operator=(Socket&& other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
}

Socket::~Socket() {
    if (descriptor_ >= 0) {
        ::close(descriptor_);
    }
}

std::uint16_t Socket::port() const {
    sockaddr_in place{};
    socklen_t size = sizeof place;
    ::getsockname(descriptor_, reinterpret_cast<sockaddr*>(&place), &size);
    return ntohs(place.sin_port);
}

bool Socket::is_readable(std::chrono::milliseconds patience) const {
    pollfd watched{.fd = descriptor_, .events = POLLIN};
    return ::poll(&watched, 1, static_cast<int>(patience.count())) > 0;
}

std::optional<Socket> Socket::accept(std::chrono::milliseconds patience) const {
    const int accepted = is_readable(patience) ? ::accept4(descriptor_, nullptr, nullptr, SOCK_CLOEXEC) : -1;
    if (accepted < 0) {
        return std::nullopt;
    }
    // Packets are small, and each waits for its answer.
    const int on = 1;
    ::setsockopt(accepted, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    return Socket(accepted);
}

std::optional<std::string> Socket::receive(std::chrono::milliseconds patience) const {
    if (!is_readable(patience)) {
        return "";
    }
    std::array<char, 4096> buffer{};
    const ssize_t count = ::recv(descriptor_, buffer.data(), buffer.size(), 0);
    return count > 0 ? std::optional{std::string(buffer.data(), count)} : std::nullopt;
}

void Socket::send(std::string_view bytes) const {
    for (ssize_t sent = 0;
         !bytes.empty() && (sent = ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL)) > 0;) {
        bytes.remove_prefix(sent);
    }
}

} // namespace everycycle::cli
