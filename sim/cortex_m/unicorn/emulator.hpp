#pragma once

#include "cortex_m/registers.hpp"
#include "machine/bus.hpp"

struct uc_struct;

namespace everycycle::sim::cortex_m {

/// One instance of Unicorn over a machine's memories: a Cortex-M7, whose instructions include those of the smaller
/// cores, in privileged thread mode with its FPU on.
class Emulator {
public:
    class Listener {
    public:
        virtual ~Listener() = default;
        /// Returns false to end `run` before the instruction executes.
        virtual bool before_instruction(Address address) = 0;
    };

    /// Throws InputError if the library is missing or cannot map the memories.
    Emulator(std::span<const Memory> memories, Listener& listener);
    ~Emulator();
    Emulator(const Emulator&) = delete;
    Emulator& operator=(const Emulator&) = delete;

    /// Also ends on a branch to where Unicorn cannot fetch. Returns false if it took an instruction for undefined.
    bool run(Address start);
    /// Drops the translations of these bytes. Not for use within `run`.
    void forget_code(AddressRange range);

    [[nodiscard]] std::uint32_t get(Reg reg) const;
    void set(Reg reg, std::uint32_t value);
    /// N, Z, C, V, Q and GE.
    void get_flags(Registers& regs) const;
    void set_flags(const Registers& regs);
    /// The FP registers and FPSCR.
    void get_fp(Registers& regs) const;
    void set_fp(const Registers& regs);

private:
    [[nodiscard]] std::uint32_t read(int id) const;
    void write(int id, std::uint32_t value);

    uc_struct* uc_ = nullptr;
};

} // namespace everycycle::sim::cortex_m
