#pragma once

#include "program/lookup.hpp"

#include <functional>
#include <unordered_map>

namespace everycycle::analyzer {

/// Whether a known kernel gives this name to its idle task, or to that task's function.
bool is_idle_task(std::string_view name);

/// Reads the name of the running task from the data of FreeRTOS, Zephyr or RTX5.
class TaskNames {
public:
    /// Reads the target's memory, and says whether there is any.
    using Peek = std::function<bool(Address, std::span<std::uint8_t>)>;

    /// The program and its lookup must outlive it.
    TaskNames(const Program& program, const Lookup& lookup, Peek peek);

    /// A position in `names`, counted from 1; 0 if the task has no name.
    std::uint32_t probe();
    [[nodiscard]] std::span<const std::string> names() const { return names_; }

private:
    /// How to get from a kernel's variable to the name.
    struct Kernel {
        /// Holds the address of the running task's control block.
        Address current_task = 0;
        /// Within the control block.
        std::optional<std::uint32_t> name_offset;
        bool name_is_pointer = false;
        /// A task without a name is known by the variable that is its control block.
        bool names_blocks = false;
    };

    static std::optional<Kernel> find_kernel(const Program& program);
    [[nodiscard]] Address word_at(Address address) const;
    [[nodiscard]] std::string text_at(Address address) const;
    [[nodiscard]] std::string name_of(Address block) const;

    const Lookup& lookup_;
    Peek peek_;
    std::optional<Kernel> kernel_;
    std::vector<std::string> names_;
    std::unordered_map<std::string, std::uint32_t> positions_;
};

} // namespace everycycle::analyzer
