#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace everycycle::cli {

/// A TCP socket, listening or connected.
class Socket {
public:
    /// `address` is a numeric IPv4 address; port 0 picks a free one. Throws InputError.
    static Socket listen(const std::string& address, std::uint16_t port);

    Socket(Socket&& other) noexcept;
    Socket& operator=(Socket&& other) noexcept;
    ~Socket();

    [[nodiscard]] std::uint16_t port() const;
    [[nodiscard]] std::optional<Socket> accept(std::chrono::milliseconds patience) const;

    /// What has arrived, perhaps nothing. No value once the other side has gone.
    [[nodiscard]] std::optional<std::string> receive(std::chrono::milliseconds patience) const;
    /// If the other side has gone, the next `receive` tells.
    void send(std::string_view bytes) const;

private:
    explicit Socket(int descriptor) : descriptor_(descriptor) {}
    [[nodiscard]] bool is_readable(std::chrono::milliseconds patience) const;

    int descriptor_;
};

} // namespace everycycle::cli
