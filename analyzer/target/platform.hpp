#pragma once

#include "target/board.hpp"
#include "target/target.hpp"

namespace everycycle::analyzer {

struct TargetChoice {
    std::string name;
    /// For the report: "the file's attributes name this core".
    std::string reason;
};

/// The steps of building a board that depend on the architecture, in the order in which they are taken. One object
/// serves one program, and lives as long as its machine.
class Platform {
public:
    virtual ~Platform() = default;

    /// Only if the user has named no target. Empty if the program is not for this architecture.
    virtual std::optional<TargetChoice> recognise() = 0;
    /// Reads the architecture's own tables, places a floating image and completes `target.spec`, in which the
    /// options already stand.
    virtual void prepare(Target& target, const BoardOptions& options) = 0;
    virtual std::unique_ptr<sim::Core> make_core(sim::Machine& machine, sim::Terminals& terminals) = 0;
    /// Adds the devices and loads the image. The reset follows.
    virtual void populate(const Target& target, sim::Machine& machine, sim::Terminals& terminals) = 0;

    /// As those of `Board`; empty where there is nothing to say.
    [[nodiscard]] virtual std::string register_name(Address address) const = 0;
    [[nodiscard]] virtual std::string exception_name(unsigned number) const = 0;
    [[nodiscard]] virtual std::optional<Address> handler_of(unsigned number) const = 0;
    [[nodiscard]] virtual std::string input_hint() const = 0;
};

std::unique_ptr<Platform> make_c166_platform(Program& program);
std::unique_ptr<Platform> make_cortex_m_platform(Program& program);
std::unique_ptr<Platform> make_arm7_platform(Program& program);
std::unique_ptr<Platform> make_mcs51_platform(Program& program);

} // namespace everycycle::analyzer
