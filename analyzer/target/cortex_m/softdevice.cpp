#include "target/cortex_m/softdevice.hpp"

#include <array>

namespace everycycle::analyzer {
namespace {

constexpr Address softdevice_start = 0x1000;

constexpr std::uint16_t return_to_caller = 0x4770; // bx lr
constexpr std::uint16_t give_success = 0x2000;     // movs r0, #0
constexpr std::uint16_t give_not_found = 0x2005;   // movs r0, #5

constexpr std::array<std::uint16_t, 3> sleep_until_event{0xBF20 /* wfe */, give_success, return_to_caller};
/// The SoftDevice owns the clock that the application's timers run on, and sets the priority of its events.
constexpr std::array<std::uint16_t, 11> enable_softdevice{0x2001, // movs r0, #1
                                                          0x0781, // lsls r1, r0, #30
                                                          0x6088, // str r0, [r1, #8], which is CLOCK.TASKS_LFCLKSTART
                                                          0xF24E,       0x4116, // movw r1, #0xE416
                                                          0xF2CE,       0x0100, // movt r1, #0xE000
                                                          0x20C0,               // movs r0, #6 << 5
                                                          0x7008, // strb r0, [r1], which is the priority of SWI2
                                                          give_success, return_to_caller};

/// Each call is a function of its own: "svc N; bx lr".
bool is_softdevice_call(const Program& program, const Function& function) {
    const std::uint32_t code = program.word_at(function.entry).value_or(0);
    return function.name.starts_with("sd_") && (code & 0xFFFF'FF00) == (return_to_caller << 16U | 0xDF00U);
}

/// B.W, backwards by less than 4 MB.
std::array<std::uint16_t, 2> branch_back(Address from, Address to) {
    const std::uint32_t halfwords = (to - from - 4) / 2;
    return {static_cast<std::uint16_t>(0xF400 | (halfwords >> 11U & 0x3FF)),
            static_cast<std::uint16_t>(0xB800 | (halfwords & 0x7FF))};
}

void place_code(sim::Bus& bus, Address address, std::span<const std::uint16_t> code) {
    bus.load(address, {reinterpret_cast<const std::uint8_t*>(code.data()), code.size_bytes()});
}

} // namespace

void stand_in_for_softdevice(const Program& program, sim::Machine& machine) {
    if (!program.bytes_at(softdevice_start).empty() || machine.spec().unmodelled.strict) {
        return;
    }
    sim::Bus& bus = machine.bus();
    for (const Function& function : program.functions) {
        if (!is_softdevice_call(program, function)) {
            continue;
        }
        const auto redirect = [&](Address routine, std::span<const std::uint16_t> code) {
            place_code(bus, routine, code);
            place_code(bus, function.entry, branch_back(function.entry, routine));
        };
        if (function.name.starts_with("sd_app_evt_wait")) {
            redirect(softdevice_start, sleep_until_event);
        } else if (function.name.starts_with("sd_softdevice_enable")) {
            redirect(softdevice_start + sizeof sleep_until_event, enable_softdevice);
        } else {
            const bool asks_for_event = function.name.find("_evt_get") != std::string::npos;
            place_code(bus, function.entry, std::array{asks_for_event ? give_not_found : give_success});
        }
        machine.assume(
            {.text = "Nordic's SoftDevice is not loaded: each sd_ call succeeds at once, no event comes, and the "
                     "time that the Bluetooth stack would take is missing"});
    }
}

} // namespace everycycle::analyzer
