// The core against SDCC's simulator, ucsim, which shares no code with it.
#include "mcs51/encoding.hpp"
#include "program/text.hpp"
#include "sim/mcs51/rig.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <numeric>
#include <random>

namespace everycycle::sim::mcs51 {
namespace {

std::string intel_hex(std::span<const analyzer::Segment> segments) {
    std::string text;
    for (const analyzer::Segment& segment : segments) {
        for (std::size_t at = 0; at < segment.bytes.size(); at += 32) {
            const auto data =
                std::span{segment.bytes}.subspan(at, std::min<std::size_t>(32, segment.bytes.size() - at));
            const unsigned address = offset_of(segment.address + at);
            const unsigned sum = std::accumulate(data.begin(), data.end(), data.size() + address + (address >> 8));
            text +=
                fmt::format(":{:02X}{:04X}00{:02X}{:02X}\n", data.size(), address, fmt::join(data, ""), -sum & 0xFF);
        }
    }
    return text + ":00000001FF\n";
}

/// Registers, machine cycles and memories as text, so that a failure shows what differs.
using Observations = std::vector<std::string>;

std::string describe_state(unsigned pc, Cycles cycles, std::span<const unsigned> a_b_psw_sp_dptr) {
    return fmt::format("pc {:04x} cycles {} a,b,psw,sp,dptr {:x}", pc, cycles, fmt::join(a_b_psw_sp_dptr, ","));
}

/// Looks at the state after each of `looks` stretches of `stride` instructions, and at the memories at the end.
Observations observe_ucsim(const analyzer::Program& program, unsigned looks, unsigned stride) {
    const ScratchFolder folder;
    folder.write("test.ihx", intel_hex(program.segments));
    std::string script = "set error stack off\nfill iram 0 0xff 0\nfill xram 0 0xffff 0\n";
    for (unsigned look = 0; look < looks; ++look) {
        script += fmt::format("step {}\n", stride);
    }
    folder.write("script", script + "dump /i iram 0 0xff\ndump /i xram 0 0xffff\nquit\n");
    const std::string output = folder.run("timeout 60 s51 -t C52 -b -c - test.ihx <script");

    Observations seen;
    std::string_view rest = output;
    const auto number_after = [&rest](std::string_view label, int base) {
        rest.remove_prefix(std::min(rest.find(label), rest.size() - label.size()) + label.size());
        return analyzer::parse_digits(rest.substr(0, rest.find_first_of(" :\n")), base).value();
    };
    Cycles clocks = 0;
    for (unsigned look = 0; look < looks; ++look) {
        const unsigned pc = number_after("Stop at 0x", 16);
        clocks += number_after("stepped ", 10);
        const std::array registers{number_after("ACC= 0x", 16), number_after("B= 0x", 16), number_after("PSW= 0x", 16),
                                   number_after("SP 0x", 16), number_after("DPTR= 0x", 16)};
        seen.push_back(describe_state(pc, clocks / 12, registers));
    }
    while (!rest.empty()) {
        if (const std::string_view line = analyzer::take_line(rest); line.starts_with(':')) {
            seen.emplace_back(line);
        }
    }
    return seen;
}

/// What `observe_ucsim` gives. The cycles of each stretch are found by stepping, and then run in bursts.
Observations observe_core(const analyzer::Program& program, unsigned looks, unsigned stride) {
    Rig stepped{program};
    Rig rig{program};
    Observations seen;
    for (unsigned look = 0; look < looks; ++look) {
        for (unsigned step = 0; step < stride; ++step) {
            stepped.machine.step(never);
        }
        rig.run(stepped.machine.now());
        const std::array registers{rig.direct(0xE0), rig.direct(0xF0), rig.direct(0xD0), rig.direct(0x81),
                                   rig.direct(0x83) << 8 | rig.direct(0x82)};
        seen.push_back(describe_state(offset_of(rig.machine.core().pc()), rig.machine.now(), registers));
    }
    const std::string dumps = intel_hex({{{0, rig.read(idata_space.first, idata_space.size())}}}) +
                              intel_hex({{{0, rig.read(xdata_space.first, xdata_space.size())}}});
    for (std::string_view rest = dumps; !rest.empty();) {
        seen.emplace_back(analyzer::take_line(rest));
    }
    return seen;
}

void expect_same_as_ucsim(const analyzer::Program& program, unsigned looks, unsigned stride) {
    const Observations theirs = observe_ucsim(program, looks, stride);
    const Observations ours = observe_core(program, looks, stride);
    ASSERT_EQ(ours.size(), theirs.size());
    for (std::size_t index = 0; index < ours.size(); ++index) {
        ASSERT_EQ(ours[index], theirs[index]) << "after " << ours[index - (index > 0 ? 1 : 0)];
    }
}

/// Every opcode in a random order, again and again, with random operands. A branch skips the next instruction.
class RandomProgram {
public:
    explicit RandomProgram(unsigned seed) : random_(seed) {
        std::vector<std::uint8_t> opcodes(256);
        std::iota(opcodes.begin(), opcodes.end(), 0);
        std::erase(opcodes, 0xA5);
        for (unsigned address = 0; address < 0x80; ++address) {
            emit({0x75, address, byte()});
        }
        while (code_.size() < 0x8000) {
            std::ranges::shuffle(opcodes, random_);
            std::ranges::for_each(opcodes, [this](std::uint8_t opcode) { add(opcode); });
        }
        // What MOVC reads.
        std::generate_n(std::back_inserter(code_), 0x10000 - code_.size(), [this] { return byte(); });
    }

    [[nodiscard]] analyzer::Program program() const { return {.segments = {{0, code_}}}; }

private:
    unsigned byte() { return random_() & 0xFF; }
    void emit(std::initializer_list<unsigned> bytes) { code_.insert(code_.end(), bytes.begin(), bytes.end()); }

    /// RAM, or an SFR that starts no timer and no interrupt. Against the manual, ucsim lets a write to PSW change
    /// the parity flag, and keeps the register bank when RS0 or RS1 is written as a bit; so those are left out.
    unsigned direct(bool only_read) {
        constexpr std::array sfrs{0x80U, 0x81U, 0x82U, 0x83U, 0x90U, 0xA0U, 0xE0U, 0xF0U, 0xD0U};
        return byte() < 0xB0 ? byte() % 0x80 : sfrs[byte() % (sfrs.size() - (only_read ? 0 : 1))];
    }
    unsigned bit() {
        constexpr std::array sfrs{0x80U, 0x90U, 0xD0U, 0xE0U, 0xF0U};
        const unsigned address = byte() < 0x80 ? byte() % 0x80 : sfrs[byte() % sfrs.size()] + byte() % 8;
        return address == 0xD0 || address == 0xD3 || address == 0xD4 ? 0xD7 : address;
    }

    void add(unsigned opcode) {
        const Form& form = forms[*rows_by_opcode[opcode]];
        if (form.operation == Operation::Ret || form.operation == Operation::Reti) {
            const unsigned target = code_.size() + 10;
            emit({0x74, target & 0xFF, 0xC0, 0xE0, 0x74, target >> 8, 0xC0, 0xE0});
        } else if (form.operation == Operation::Jmp) {
            const unsigned index = byte();
            const unsigned base = code_.size() + 7 - index;
            emit({0x74, index, 0x90, base >> 8 & 0xFF, base & 0xFF});
        } else if (byte() < 0x10) {
            // CLR A, then MOV PSW,#n with the right parity.
            emit({0xE4, 0x75, 0xD0, byte() & 0xFE});
        } else if (byte() < 0x60) {
            emit({0x74, byte()});
        }
        const unsigned skip = code_.size() + form.length() + 1;
        if (form.operands[0] == Operand::Addr11 && (skip & 0x7FF) == 0) {
            return;
        }
        emit({form.operands[0] == Operand::Addr11 ? form.opcode | (skip >> 3 & 0xE0) : opcode});
        std::ranges::for_each(form.operands, [&](Operand operand) { add_operand(form, operand, skip); });
        if (form.always_branches() || form.is_conditional()) {
            emit({0x04});
        }
    }

    void add_operand(const Form& form, Operand operand, unsigned target) {
        switch (operand) {
        case Operand::Direct: emit({direct(form.operands[0] != operand && form.operation != Operation::Xch)}); break;
        case Operand::Data: emit({byte()}); break;
        case Operand::Data16: emit({byte(), byte()}); break;
        case Operand::Bit:
        case Operand::NotBit: emit({bit()}); break;
        case Operand::Rel: emit({1}); break;
        case Operand::Addr11: emit({target & 0xFF}); break;
        case Operand::Addr16: emit({target >> 8, target & 0xFF}); break;
        default: break;
        }
    }

    std::mt19937 random_;
    std::vector<std::uint8_t> code_;
};

class UcsimRandom : public testing::TestWithParam<unsigned> {};

TEST_P(UcsimRandom, EveryInstructionLeavesTheSameStateAndCycles) {
    expect_same_as_ucsim(RandomProgram{GetParam()}.program(), 1500, 1);
}

TEST_P(UcsimRandom, SoDoLongBursts) { expect_same_as_ucsim(RandomProgram{GetParam() + 1000}.program(), 50, 300); }

INSTANTIATE_TEST_SUITE_P(Seeds, UcsimRandom, testing::Range(1U, 3U));

TEST(Ucsim, AgreesOnACompiledProgram) { expect_same_as_ucsim(load_sample("number_crunch"), 100, 4999); }

TEST(Ucsim, AgreesWhenItsVariablesAreExternalAndOnTheStack) {
    expect_same_as_ucsim(load_sample("number_crunch_large"), 100, 4999);
}

/// Only this far: ucsim takes one cycle to enter a handler, where the manual has two.
TEST(Ucsim, AgreesOnTheThermostatUntilItsFirstInterrupt) {
    Rig rig{load_sample("thermostat")};
    unsigned steps = 0;
    for (; rig.direct(0xA8) < 0x80; ++steps) {
        rig.machine.step(never);
    }
    expect_same_as_ucsim(load_sample("thermostat"), steps, 1);
}

} // namespace
} // namespace everycycle::sim::mcs51
