#pragma once

#include "session/virtual_register.hpp"
#include "target/board.hpp"

#include <set>

namespace everycycle::analyzer {

/// Gives the terminals of a board the names that µVision's simulator has for them.
class VirtualRegisters {
public:
    explicit VirtualRegisters(Board& board);

    [[nodiscard]] std::span<const VirtualRegister> all() const { return all_; }
    /// In any case. Null if there is none.
    [[nodiscard]] const VirtualRegister* find(std::string_view name) const;
    /// Throws InputError.
    [[nodiscard]] const VirtualRegister& at(std::string_view name) const;

    [[nodiscard]] double read(const VirtualRegister& which) const;
    /// A value as `write` takes it and the journal keeps it. Throws InputError.
    [[nodiscard]] static std::uint32_t bits_of(const VirtualRegister& which, double value);
    /// Throws InputError.
    void write(const VirtualRegister& which, std::uint32_t bits);

    /// From now on `on_change` hears of it.
    void watch(std::string_view name);
    std::function<void(const VirtualRegister&, std::uint32_t value)> on_change = [](const auto&, std::uint32_t) {};

private:
    void add(VirtualRegister which);
    void add_serial(const std::string& prefix, const std::string& terminal);
    void add_serial_lines();
    void add_converters();
    [[nodiscard]] sim::SerialLine& line_of(const VirtualRegister& which) const;

    sim::Machine& machine_;
    sim::Terminals& terminals_;
    std::vector<VirtualRegister> all_;
    std::map<std::string, std::size_t, std::less<>> by_name_;
    /// A signal function asks for the same one several times in a statement.
    mutable std::size_t last_found_ = 0;
    std::map<std::string, std::uint8_t> last_sent_;
    std::set<const VirtualRegister*> watched_;
    bool writing_ = false;
};

} // namespace everycycle::analyzer
