#include "gdb/remote.hpp"

#include "machine/error.hpp"
#include "program/text.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace everycycle::analyzer::gdb {
namespace {

/// GDB's own numbers: SIGINT, SIGTRAP, SIGSEGV and SIGSTOP.
std::string stop_reply(const Stop& stop) {
    switch (stop.reason) {
    case StopReason::Exit: return fmt::format("W{:02x}", stop.exit_code.value_or(0) & 0xFF);
    case StopReason::Interrupted: return "S02";
    case StopReason::Until:
    case StopReason::Breakpoint: return "S05";
    case StopReason::Fault: return "S0b";
    default: return "S11";
    }
}

bool take_prefix(std::string_view& text, std::string_view prefix) {
    const bool found = text.starts_with(prefix);
    text.remove_prefix(found ? prefix.size() : 0);
    return found;
}

} // namespace

Remote::Remote(Session& session, Interpreter& interpreter, Send send)
    : session_(session), interpreter_(interpreter), send_(std::move(send)) {}

bool Remote::receive(std::string_view bytes) {
    for (const char byte : bytes) {
        switch (reader_.feed(byte)) {
        case PacketReader::Found::Nothing: break;
        case PacketReader::Found::Corrupt: send_("-"); break;
        case PacketReader::Found::Repeat: send_(last_reply_); break;
        case PacketReader::Found::Noise:
            // A web page can have a browser post packets to a local port, but only after a request line.
            if (!has_had_packet_) {
                return false;
            }
            break;
        case PacketReader::Found::Packet:
            has_had_packet_ = true;
            send_("+");
            try {
                reply(answer(reader_.payload()));
            } catch (const InputError& error) {
                print(fmt::format("{}\n", error.what()));
                reply("E01");
            }
            takes_output_ = false;
        }
    }
    return true;
}

void Remote::receive_while_running(std::string_view bytes) {
    if (bytes.find(interrupt_byte) != std::string_view::npos) {
        session_.interrupt();
    }
}

bool Remote::print(std::string_view lines) {
    constexpr std::size_t piece = 1024;
    for (std::size_t start = 0; takes_output_ && start < lines.size(); start += piece) {
        reply("O" + to_hex(lines.substr(start, piece)));
    }
    return takes_output_;
}

void Remote::reply(std::string_view payload) { send_(last_reply_ = framed(payload)); }

/// An empty answer says that the packet is not supported.
std::string Remote::answer(std::string_view packet) {
    const char kind = packet.empty() ? '\0' : packet.front();
    std::string_view arguments = packet.substr(packet.empty() ? 0 : 1);
    switch (kind) {
    case '?': return "S05";
    case 'g': return registers_.read_all();
    case 'G': registers_.write_all(arguments); return "OK";
    case 'p': return registers_.read(take_number(arguments));
    case 'P': {
        const std::uint32_t number = take_number(arguments);
        registers_.write(number, arguments);
        return "OK";
    }
    case 'm': return read_memory(arguments);
    case 'M':
    case 'X': return write_memory(arguments, kind == 'X');
    case 'Z':
    case 'z': return change_breakpoint(arguments, kind == 'Z');
    // The capitals pass a signal on, which firmware has no use for.
    case 'c':
    case 'C': return resume(false);
    case 's':
    case 'S': return resume(true);
    case '!':
    case 'D':
    case 'H':
    case 'T': return "OK";
    default: return answer_named(packet);
    }
}

std::string Remote::answer_named(std::string_view packet) {
    if (packet.starts_with("qSupported")) {
        return fmt::format("PacketSize={:x};qXfer:features:read+;vContSupported+", longest_packet);
    }
    if (take_prefix(packet, "qXfer:features:read:target.xml:")) {
        const std::string xml = registers_.xml();
        const std::size_t offset = std::min<std::size_t>(take_number(packet), xml.size());
        const std::string part = xml.substr(offset, take_number(packet));
        return (offset + part.size() == xml.size() ? "l" : "m") + part;
    }
    if (take_prefix(packet, "qRcmd,")) {
        return monitor(packet);
    }
    if (packet == "vCont?") {
        return "vCont;c;C;s;S";
    }
    // There is one thread, so the first action is its own.
    if (take_prefix(packet, "vCont;")) {
        const std::string action = lower_case(packet.substr(0, 1));
        return action == "s" || action == "c" ? resume(action == "s") : "E01";
    }
    if (packet.starts_with("vRun")) {
        interpreter_.execute(std::string("RESET"));
        return "S05";
    }
    return packet.starts_with("vKill") ? "OK" : packet.starts_with("qAttached") ? "1" : "";
}

std::string Remote::read_memory(std::string_view arguments) {
    const Address address = take_number(arguments);
    std::vector<std::uint8_t> bytes(std::min<std::size_t>(take_number(arguments), longest_packet / 2));
    session_.read_memory(address, bytes);
    return to_hex(bytes);
}

std::string Remote::write_memory(std::string_view arguments, bool binary) {
    const Address address = take_number(arguments);
    const std::uint32_t size = take_number(arguments);
    const auto bytes =
        binary ? std::vector<std::uint8_t>(arguments.begin(), arguments.end()) : bytes_from_hex(arguments);
    std::vector<std::uint8_t> present(bytes.size());
    if (bytes.size() != size) {
        throw InputError("a write has the wrong size");
    }
    // Fails before anything is written if part of the range is missing.
    session_.read_memory(address, present);
    // Loading the image that is there already is no input, and need not fill the journal.
    if (bytes != present || session_.program()->bytes_at(address).empty()) {
        session_.write_memory(address, bytes);
    }
    return "OK";
}

std::string Remote::change_breakpoint(std::string_view arguments, bool insert) {
    const std::uint32_t type = take_number(arguments);
    if (type >= static_cast<std::uint32_t>(Watchpoints::Kind::Write)) {
        return change_watchpoint(type, arguments, insert);
    }
    const Address address = take_number(arguments) & ~1U;
    std::vector<Address> addresses{session_.breakpoints().begin(), session_.breakpoints().end()};
    if (insert && std::ranges::count(addresses, address) == 0) {
        session_.check_instruction_start(address);
        inserted_.insert(address);
        addresses.push_back(address);
    } else if (!insert && inserted_.erase(address) != 0) {
        std::erase(addresses, address);
    }
    session_.set_breakpoints(std::move(addresses));
    return "OK";
}

std::string Remote::change_watchpoint(std::uint32_t type, std::string_view arguments, bool insert) {
    if (type > static_cast<std::uint32_t>(Watchpoints::Kind::Access)) {
        return "";
    }
    const Address address = take_number(arguments);
    const std::uint32_t size = take_number(arguments);
    if (size == 0 || size - 1 > ~address) {
        throw InputError("a watchpoint has a bad size");
    }
    const auto kind = static_cast<Watchpoints::Kind>(type);
    const AddressRange range{address, address + (size - 1)};
    insert ? watchpoints_.insert(kind, range) : watchpoints_.remove(kind, range);
    return "OK";
}

std::string Remote::resume(bool step) {
    // GDB takes an ARM core to stop before the access. So it removes its watchpoints and steps, which is done already.
    if (std::exchange(stopped_by_watchpoint_, false) && step && watchpoints_.empty()) {
        return "S05";
    }
    takes_output_ = true;
    // One that a monitor command ran into is past.
    (void)watchpoints_.take_hit();
    const Stop stop = step ? session_.step_into(StepSize::Instruction) : interpreter_.go();
    if (stop.reason == StopReason::Limit) {
        print("the time limit was reached\n");
    } else if (!stop.message.empty()) {
        print(fmt::format("{:#010x}: {}\n", stop.address, stop.message));
    }
    const std::optional<std::string> hit = watchpoints_.take_hit();
    stopped_by_watchpoint_ = hit && stop.reason == StopReason::Breakpoint;
    return stopped_by_watchpoint_ ? "T05" + *hit : stop_reply(stop);
}

std::string Remote::monitor(std::string_view hex) {
    const std::vector<std::uint8_t> bytes = bytes_from_hex(hex);
    const std::string command{bytes.begin(), bytes.end()};
    takes_output_ = true;
    // IDEs send these to every server. The target is always halted while GDB can talk.
    if (const std::string word = lower_case(command);
        word == "reset halt" || word == "reset init" || word == "reset run") {
        interpreter_.execute(std::string("RESET"));
    } else if (word != "halt" && !word.starts_with("delay ")) {
        interpreter_.execute(command);
    }
    return "OK";
}

} // namespace everycycle::analyzer::gdb
