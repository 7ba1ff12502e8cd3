#include "c166/exceptions.hpp"

#include "c166/processor.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace everycycle::sim::c166 {

namespace {
namespace exception {

struct TrapKind {
    std::string_view name;
    unsigned number;
    /// Its bits of TFR.
    unsigned flags;
    unsigned rank;
};
constexpr unsigned class_b = 0x0A;
constexpr TrapKind nmi{"NMI", 2, 0x8000, 5};
constexpr std::array traps{nmi, TrapKind{"Stack overflow", 4, 0x4000, 4}, TrapKind{"Stack underflow", 6, 0x2000, 3},
                           TrapKind{"Software break", 8, 0x1000, 2}, TrapKind{"Class B trap", class_b, 0x009F, 1}};

const TrapKind* trap_for(unsigned flags) {
    const auto* const found =
        std::ranges::find_if(traps, [flags](const TrapKind& trap) { return (trap.flags & flags) != 0; });
    return found != traps.end() ? found : nullptr;
}

constexpr unsigned pec_channels = 8;
constexpr Sfr pec_control = 0xFEC0;
/// Each channel's source, then its destination.
constexpr Sfr pec_pointers(bool v2) { return v2 ? 0xEC40 : 0xFCE0; }
/// The rest are the C166S V2's.
constexpr Sfr pec_segments = 0xEC80;
constexpr Sfr pec_ends = 0xFFA8;
constexpr Sfr pec_end_request = 0xF180;
/// FINT0CSP, FINT0ADDR, FINT1CSP and FINT1ADDR.
constexpr Sfr fast_vectors = 0xEC00;
constexpr Sfr bank_selections = 0xEC20;

} // namespace exception
} // namespace

void model_exception_registers(Sfrs& sfrs, Interrupts& interrupts, bool v2) {
    const auto model_all = [&sfrs](Sfr first, unsigned count) {
        for (unsigned index = 0; index < count; ++index) {
            sfrs.model(nth(first, index));
        }
    };
    sfrs.model(sfr::tfr);
    model_all(exception::pec_control, exception::pec_channels);
    if (v2) {
        sfrs.model(sfr::cpucon1).reset_value = 0x0007;
        sfrs.model(exception::pec_ends);
        interrupts.claim(exception::pec_end_request);
        model_all(exception::pec_pointers(true), 2 * exception::pec_channels);
        model_all(exception::pec_segments, exception::pec_channels);
        model_all(exception::fast_vectors, 4);
        model_all(exception::bank_selections, 4);
    }
}

Exceptions::Exceptions(Processor& processor)
    : processor_(processor), cpu_(processor.cpu), sfrs_(processor.chip.sfrs), interrupts_(processor.chip.interrupts),
      v2_(processor.spec.v2) {}

unsigned Exceptions::due_trap() const {
    const exception::TrapKind* trap = sfrs_[sfr::tfr] != 0 ? exception::trap_for(sfrs_[sfr::tfr]) : nullptr;
    const auto is_outranked = [trap](const Handling& each) { return each.rank < trap->rank; };
    return trap != nullptr && std::ranges::all_of(nest_, is_outranked) ? trap->number : 0;
}

const Interrupts::Node* Exceptions::due_request() const {
    const Interrupts::Node* request = interrupts_.winner();
    const bool enabled = (cpu_.status & psw::interrupts_enabled) != 0;
    return request != nullptr && enabled && request->level > field(cpu_.status, 12, 4) ? request : nullptr;
}

bool Exceptions::is_segmented() const {
    return (v2_ ? field(sfrs_[sfr::cpucon1], 3) : field(sfrs_[sfr::syscon], 11)) == 0;
}

Address Exceptions::vector(unsigned number) const {
    const Address table = processor_.spec.vectors;
    return v2_ ? in_segment_of(Address{sfrs_[sfr::vecseg]} << 16,
                               table + (4 * number << field(sfrs_[sfr::cpucon1], 5, 2)))
               : in_segment_of(table, table + 4 * number);
}

bool Exceptions::serve() {
    const unsigned trap = due_trap();
    if (cpu_.slot->context.sequence.remaining != 0 && trap != exception::class_b) {
        return false;
    }
    const Timing& timing = processor_.spec.timing;
    if (trap != 0) {
        const unsigned rank = exception::trap_for(sfrs_[sfr::tfr])->rank;
        enter({trap, rank}, vector(trap), (cpu_.psw() & ~psw::bank) | psw::level, sfrs_.now(), timing.interrupt_entry);
    } else if (const std::optional<unsigned> channel = pec_channel(*due_request())) {
        transfer(*due_request(), *channel);
        processor_.spend(Cause::Exception, timing.pec_transfer);
    } else {
        accept(*due_request());
    }
    return true;
}

bool Exceptions::transfer_asleep() {
    const Interrupts::Node* request = due_request();
    const std::optional<unsigned> channel = request != nullptr ? pec_channel(*request) : std::nullopt;
    if (channel) {
        transfer(*request, *channel);
        processor_.machine.scheduler().advance(processor_.spec.timing.pec_transfer);
    }
    return channel.has_value();
}

/// A channel serves one group of one level. On the C166S V2, PLEV chooses the pair of levels.
std::optional<unsigned> Exceptions::pec_channel(const Interrupts::Node& request) const {
    const unsigned channel = request.level % 2 * 4 + request.group % 4;
    const unsigned control = sfrs_[nth(exception::pec_control, channel)];
    const unsigned pair = 7 - (v2_ ? field(control, 12, 2) : 0);
    return request.level / 2 == pair && request.group < 4 && field(control, 0, 8) != 0 ? std::optional{channel}
                                                                                       : std::nullopt;
}

void Exceptions::transfer(const Interrupts::Node& request, unsigned channel) {
    const Sfr control = nth(exception::pec_control, channel);
    const Sfr source = nth(exception::pec_pointers(v2_), 2 * channel);
    const Sfr destination = nth(source, 1);
    const unsigned orders = sfrs_[control];
    const unsigned segments = v2_ ? sfrs_[nth(exception::pec_segments, channel)] : 0;
    const unsigned size = 2 - field(orders, 8);
    const auto pointed_at = [&](Sfr pointer, unsigned segment, Use use) {
        return Access{segment << 16 | (sfrs_[pointer] & ~(size - 1)), size == 2, use};
    };

    // The last transfer leaves the request standing, unless a node of its own is to tell of the end.
    const unsigned count = field(orders, 0, 8);
    const bool has_end_node = v2_ && field(orders, 14) != 0;
    if (count != 1 || has_end_node) {
        interrupts_.clear(request.spec->control);
    }
    if (count == 1 && has_end_node) {
        sfrs_.set(exception::pec_ends, sfrs_[exception::pec_ends] | 2U << 2 * channel);
        if (field(sfrs_[exception::pec_ends], 2 * channel) != 0) {
            interrupts_.raise(exception::pec_end_request);
        }
    }
    sfrs_.set(control, count == 0xFF ? orders : orders - 1);
    processor_.write(pointed_at(destination, field(segments, 0, 8), {.written = true}),
                     processor_.read(pointed_at(source, field(segments, 8, 8), {.read = true})));
    sfrs_.set_quietly(destination, sfrs_[destination] + field(orders, 9) * size);
    sfrs_.set_quietly(source, sfrs_[source] + field(orders, 10) * size);
    sfrs_.note_effect();
}

/// On the C166S V2, each request of the top four levels can have a local register bank, and two a handler of their own.
void Exceptions::accept(const Interrupts::Node& request) {
    const Interrupts::Node taken = request;
    interrupts_.clear(taken.spec->control);
    Address handler = vector(taken.spec->number);
    unsigned bank = 0;
    if (v2_ && taken.level >= 12) {
        const Sfr selection = nth(exception::bank_selections, taken.group / 4 * 2 + field(taken.level, 1));
        bank = field(sfrs_[selection], taken.level % 2 * 8 + taken.group % 4 * 2, 2);
        const unsigned wanted = 0x80 | taken.group / 4 << 4 | taken.level % 4 << 2 | taken.group % 4;
        for (const Sfr fast : {exception::fast_vectors, nth(exception::fast_vectors, 2)}) {
            if (field(sfrs_[fast], 8, 8) == wanted) {
                handler = field(sfrs_[fast], 0, 8) << 16 | sfrs_[nth(fast, 1)];
            }
        }
    }
    enter({taken.spec->number}, handler, (cpu_.psw() & ~(psw::level | psw::bank)) | taken.level << 12 | bank << 8,
          taken.since, processor_.spec.timing.interrupt_entry);
}

void Exceptions::enter_software_trap(unsigned number) { enter({number}, vector(number), cpu_.psw(), sfrs_.now(), 0); }

void Exceptions::enter(Handling handling, Address handler, unsigned status, Cycles requested_at, Cycles cost) {
    Machine& machine = processor_.machine;
    // A handler that is entered again has been left by other means than RETI.
    nest_.erase(std::ranges::find(nest_, handling.number, &Handling::number), nest_.end());
    if (nest_.empty()) {
        interrupted_sp_ = cpu_.sp();
    }
    handling.since = machine.now();
    nest_.push_back(handling);

    const Address interrupted = processor_.pc();
    const auto number = static_cast<std::uint16_t>(handling.number);
    processor_.jump(handler);
    machine.record_counters();
    machine.note_entry(number);
    processor_.record(TraceKind::ExceptionEntry, interrupted, number);
    cpu_.push(cpu_.psw());
    if (is_segmented()) {
        cpu_.push(interrupted >> 16);
    }
    cpu_.push(interrupted);
    set_psw(cpu_, status, v2_);
    cpu_.cached_jump = Cpu::no_jump;
    sfrs_.note_effect();

    const auto latency = static_cast<Address>(std::min<Cycles>(machine.now() + cost - requested_at, 0xFFFF'FFFF));
    machine.trace().record({.cycle = machine.now(),
                            .to = cpu_.sp(),
                            .link = latency,
                            .sp = cpu_.sp(),
                            .kind = TraceKind::ExceptionLatency,
                            .number = number});
    processor_.spend(Cause::Exception, cost);
    if (handling.rank == 0) {
        check_stack(1, interrupted);
    }
}

void Exceptions::check_stack(int growth, Address at) {
    const unsigned sp = cpu_.word(sfr::sp);
    if (growth > 0 && sp < cpu_.word(sfr::stkov)) {
        raise(TrapFlag::StackOverflow, at, fmt::format("the system stack overflowed: SP is 0x{:04X}, below STKOV", sp));
    } else if (growth < 0 && sp > cpu_.word(sfr::stkun)) {
        raise(TrapFlag::StackUnderflow, at,
              fmt::format("the system stack underflowed: SP is 0x{:04X}, above STKUN", sp));
    }
}

Address Exceptions::return_address() const {
    const Address segment = is_segmented() ? Address{cpu_.word(cpu_.stack_address(2))} << 16 : processor_.pc();
    return in_segment_of(segment, cpu_.word(cpu_.stack_address(0)));
}

void Exceptions::return_from_handler() {
    processor_.jump(return_address());
    cpu_.set_word(sfr::sp, cpu_.word(sfr::sp) + (is_segmented() ? 4 : 2));
    set_psw(cpu_, cpu_.pop(), v2_);
    cpu_.cached_jump = Cpu::no_jump;
    sfrs_.note_effect();
    if (nest_.empty()) {
        processor_.record(TraceKind::Return);
        return;
    }
    nest_.pop_back();
    const bool on_another_stack = nest_.empty() && cpu_.sp() != interrupted_sp_;
    processor_.machine.record_counters();
    processor_.record(TraceKind::ExceptionExit, on_another_stack ? processor_.machine.task_probe(cpu_.sp()) : 0);
}

std::optional<bool> Exceptions::is_pending(unsigned number) const {
    if (const std::optional<Sfr> control = interrupts_.control_of(number)) {
        return interrupts_.is_raised(*control);
    }
    return number == exception::nmi.number ? std::optional{due_trap() == number} : std::nullopt;
}

void Exceptions::set_pending(unsigned number) {
    if (const std::optional<Sfr> control = interrupts_.control_of(number)) {
        interrupts_.raise(*control);
    } else if (number == exception::nmi.number) {
        sfrs_.set(sfr::tfr, sfrs_[sfr::tfr] | exception::nmi.flags);
    }
}

bool Exceptions::raise(TrapFlag flag, Address at, const std::string& cause) {
    const unsigned bit = 1U << static_cast<unsigned>(flag);
    const exception::TrapKind& trap = *exception::trap_for(bit);
    const bool is_handling = std::ranges::count(nest_, trap.rank, &Handling::rank) > 0;
    if (!is_handling) {
        fault_ = {.reason = StopReason::Fault, .address = at, .message = cause};
    }
    // A linker puts other things where a vector is not needed.
    const std::optional<Instruction> first = processor_.code.instruction_at(vector(trap.number));
    const bool has_vector = first && is_among(first->form().operation, Operation::Jmpr, Operation::Jmps);
    if (!has_vector || (is_handling && flag == TrapFlag::IllegalInstructionAccess)) {
        processor_.machine.stop({.reason = StopReason::Fault, .address = at, .message = cause});
        return false;
    }
    sfrs_.set(sfr::tfr, sfrs_[sfr::tfr] | bit);
    return true;
}

std::optional<Stop> Exceptions::open_fault(Cycles entered_by) const {
    const bool is_open = std::ranges::any_of(
        nest_, [entered_by](const Handling& each) { return each.rank != 0 && each.since <= entered_by; });
    if (!is_open || fault_.message.empty()) {
        return std::nullopt;
    }
    Stop fault = fault_;
    fault.message += ", and the trap's handler has not returned";
    return fault;
}

std::string Exceptions::name(unsigned number) const {
    const std::vector<InterruptSpec>& sources = processor_.spec.interrupts;
    if (const auto source = std::ranges::find(sources, number, &InterruptSpec::number); source != sources.end()) {
        return source->name;
    }
    const auto* const trap = std::ranges::find(exception::traps, number, &exception::TrapKind::number);
    return trap != exception::traps.end() ? std::string{trap->name} : fmt::format("Trap {}", number);
}

} // namespace everycycle::sim::c166
