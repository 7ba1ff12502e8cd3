#pragma once

#include "peripherals/block.hpp"

namespace everycycle::sim {

/// A device on an I2C or SPI bus, as far as the user has described it.
struct PartSpec {
    /// After the master has written `request`, it reads `answer`.
    struct Reply {
        std::vector<std::uint8_t> request;
        std::vector<std::uint8_t> answer;
    };

    static constexpr std::size_t longest_request = 64;

    std::vector<Reply> replies;

    /// I2C: seven bits. The first `pointer_bytes` of a write choose a register, and each further byte moves on by one.
    std::uint8_t address = 0;
    unsigned pointer_bytes = 1;
    std::map<std::uint16_t, std::uint8_t> registers;
    /// It does not acknowledge its address.
    bool absent = false;

    /// SPI: the pin that is low while it is meant. Without one it is always meant.
    PinPort* select_port = nullptr;
    unsigned select_pin = 0;
};

/// What lies beyond an I2C or SPI master. What is not described answers with zeros, and is listed as an assumption.
class PartBus {
public:
    enum class Kind : std::uint8_t { I2c, Spi };

    PartBus(Chip& chip, std::string name, Kind kind) : chip_(chip), name_(std::move(name)), kind_(kind) {}

    [[nodiscard]] Kind kind() const { return kind_; }
    void add(PartSpec spec);

    /// I2C: a start or a repeated start with an address; true if it is acknowledged. Then the bytes of the transfer.
    bool address(std::uint8_t address, bool reading);
    void write(std::uint8_t byte);
    std::uint8_t read();

    /// SPI: a byte each way.
    std::uint8_t exchange(std::uint8_t byte);

private:
    struct Part {
        PartSpec spec;
        /// The last bytes of the present write.
        std::vector<std::uint8_t> heard;
        std::span<const std::uint8_t> answer;
        std::uint16_t pointer = 0;

        void hear(std::uint8_t byte);
        std::uint8_t next_of_answer();
    };

    Chip& chip_;
    std::string name_;
    Kind kind_;
    std::deque<Part> parts_;
    Part* addressed_ = nullptr;
    unsigned strangers_ = 0;
};

} // namespace everycycle::sim
