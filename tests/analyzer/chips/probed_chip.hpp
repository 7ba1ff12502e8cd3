#pragma once

#include "target/board.hpp"

#include <gmock/gmock.h>

namespace everycycle::analyzer {

/// A built-in target whose core stands still, while a test works its registers and lets time pass.
class ProbedChip : public testing::Test {
protected:
    ProbedChip(const std::string& target, Address ram_start, std::optional<std::filesystem::path> svd = std::nullopt)
        : ram{ram_start}, board{program_, {.target = target, .svd = std::move(svd)}} {
        machine.console = [this](std::string_view bytes) { console += bytes; };
    }

    std::uint32_t read(Address address, sim::Width width = sim::Width::Word) {
        return machine.bus().read(address, width).value();
    }
    void write(std::initializer_list<std::pair<Address, std::uint32_t>> writes) {
        for (const auto& [address, value] : writes) {
            ASSERT_TRUE(machine.bus().write(address, sim::Width::Word, value));
        }
    }

    void pass(Cycles cycles) {
        sim::Scheduler& scheduler = machine.scheduler();
        for (const Cycles end = scheduler.now() + cycles; scheduler.now() < end || scheduler.next_event() <= end;) {
            scheduler.advance(std::clamp(scheduler.next_event(), scheduler.now(), end) - scheduler.now());
            scheduler.run_due();
        }
    }

    /// The cycles until some of the bits are set, or `never`.
    Cycles wait_for(Address address, std::uint32_t bits = 1) {
        const Cycles start = machine.now();
        for (int event = 0; (machine.bus().peek(address, sim::Width::Word).value() & bits) == 0; ++event) {
            if (machine.scheduler().next_event() == never || event == 10'000) {
                return never;
            }
            pass(machine.scheduler().next_event() - std::min(machine.now(), machine.scheduler().next_event()));
        }
        return machine.now() - start;
    }

    [[nodiscard]] bool is_pending(unsigned irq) const {
        constexpr Address nvic_ispr = 0xE000'E200;
        std::array<std::uint8_t, 8> pending{};
        EXPECT_TRUE(machine.core().peek(nvic_ispr, pending));
        return (pending[irq / 8] >> irq % 8 & 1) != 0;
    }

    const Address ram;

private:
    /// A vector table, and an endless loop.
    Program program_{.architecture = Architecture::CortexM,
                     .segments = {{0, {0, 4, 0, static_cast<std::uint8_t>(ram >> 24U), 9, 0, 0, 0, 0xFE, 0xE7}}},
                     .vector_table = 0};

protected:
    Board board;
    sim::Machine& machine = board.machine();
    std::string console;
};

} // namespace everycycle::analyzer
