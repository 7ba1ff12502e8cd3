#include "mcs51/execute.hpp"

#include "mcs51/address.hpp"
#include "mcs51/encoding.hpp"

#include <algorithm>
#include <utility>

// Each handler is made from one row of the table, and ends by calling the next instruction's. An optimising compiler
// turns that call into a jump; without one, the short distance to `Cpu::stop_at` bounds the depth of the stack.

namespace everycycle::sim::mcs51 {

namespace {

using enum Operation;
using enum Operand;

void set_flags(Cpu& cpu, unsigned which, unsigned values) {
    cpu.cells[psw_cell] = (cpu.cells[psw_cell] & ~which) | values;
}

/// An operand of a decoded instruction.
template <Operand mode> struct Place {
    Cpu& cpu;
    std::uint16_t value;
    std::uint8_t bit_mask;

    [[nodiscard]] std::uint8_t& byte() const {
        if constexpr (mode == A) {
            return cpu.a();
        } else if constexpr (mode == Rn) {
            return cpu.r(value);
        } else if constexpr (mode == AtRi) {
            return cpu.cells[cpu.r(value)];
        } else if constexpr (mode == AtPageRi) {
            return cpu.xdata[cpu.xdata_page << 8 | cpu.r(value)];
        } else if constexpr (mode == AtDptr) {
            return cpu.xdata[cpu.dptr()];
        } else {
            return cpu.cells[value];
        }
    }

    [[nodiscard]] unsigned read() const {
        if constexpr (mode == Data || mode == Data16) {
            return value;
        } else if constexpr (mode == Dptr) {
            return cpu.dptr();
        } else if constexpr (mode == C) {
            return cpu.cells[psw_cell] >> 7;
        } else if constexpr (is_bit(mode)) {
            return ((byte() & bit_mask) != 0) == (mode == Bit);
        } else {
            return byte();
        }
    }

    void write(unsigned result) const {
        if constexpr (mode == Dptr) {
            cpu.set_dptr(result);
        } else if constexpr (mode == C) {
            set_flags(cpu, psw::carry, (result & 1) << 7);
        } else if constexpr (mode == Bit) {
            byte() = (byte() & ~bit_mask) | ((result & 1) * bit_mask);
        } else {
            byte() = result;
        }
    }
};

Place<C> carry(Cpu& cpu) { return {cpu, 0, 0}; }

/// Stores a sum or difference of A and `operand`. Bit n of `carries` is the carry or borrow into bit n.
void set_sum(Cpu& cpu, unsigned operand, unsigned result) {
    const unsigned carries = cpu.a() ^ operand ^ result;
    cpu.a() = result;
    set_flags(cpu, psw::carry | psw::auxiliary_carry | psw::overflow,
              (carries >> 1 & psw::carry) | (carries << 2 & psw::auxiliary_carry) |
                  ((carries ^ carries >> 1) >> 5 & psw::overflow));
}

void multiply_ab(Cpu& cpu) {
    const unsigned product = cpu.a() * cpu.cells[b_cell];
    cpu.a() = product;
    cpu.cells[b_cell] = product >> 8;
    set_flags(cpu, psw::carry | psw::overflow, product > 0xFF ? psw::overflow : 0);
}

/// The manual leaves A and B undefined after a division by zero; they stay as they are.
void divide_ab(Cpu& cpu) {
    const std::uint8_t dividend = cpu.a();
    const std::uint8_t divisor = cpu.cells[b_cell];
    if (divisor != 0) {
        cpu.a() = dividend / divisor;
        cpu.cells[b_cell] = dividend % divisor;
    }
    set_flags(cpu, psw::carry | psw::overflow, divisor == 0 ? psw::overflow : 0);
}

void decimal_adjust(Cpu& cpu) {
    unsigned value = cpu.a();
    if ((value & 0x0F) > 9 || (cpu.cells[psw_cell] & psw::auxiliary_carry) != 0) {
        value += 0x06;
    }
    if (value > 0x9F || carry(cpu).read() != 0) {
        value += 0x60;
    }
    cpu.a() = value;
    set_flags(cpu, 0, value > 0xFF ? psw::carry : 0);
}

/// The new value of the first operand, for the operations that change nothing else.
template <Operation operation, typename First, typename Second> unsigned result_of(First first, Second second) {
    switch (operation) {
    case Orl: return first.read() | second.read();
    case Anl: return first.read() & second.read();
    case Xrl: return first.read() ^ second.read();
    case Inc: return first.read() + 1;
    case Dec: return first.read() - 1;
    case Clr: return 0;
    case Setb: return 1;
    case Cpl: return ~first.read();
    case Rl: return first.read() << 1 | first.read() >> 7;
    case Rr: return first.read() >> 1 | first.read() << 7;
    case Swap: return first.read() << 4 | first.read() >> 4;
    default: return second.read();
    }
}

template <Operation operation, Operand source, typename First>
void operate(Cpu& cpu, const Slot& slot, First first, Place<source> second) {
    if constexpr (operation == Add || operation == Addc || operation == Subb) {
        const unsigned operand = second.read();
        const unsigned amount = operand + (operation == Add ? 0 : carry(cpu).read());
        set_sum(cpu, operand, operation == Subb ? cpu.a() - amount : cpu.a() + amount);
    } else if constexpr (operation == Mul) {
        multiply_ab(cpu);
    } else if constexpr (operation == Div) {
        divide_ab(cpu);
    } else if constexpr (operation == Da) {
        decimal_adjust(cpu);
    } else if constexpr (operation == Rlc || operation == Rrc) {
        const unsigned value = cpu.a();
        cpu.a() = operation == Rlc ? value << 1 | carry(cpu).read() : value >> 1 | carry(cpu).read() << 7;
        carry(cpu).write(operation == Rlc ? value >> 7 : value);
    } else if constexpr (operation == Movc) {
        cpu.a() = cpu.constants[offset_of(cpu.a() + (source == AtAPc ? slot.address + 1 : cpu.dptr()))];
    } else if constexpr (operation == Push) {
        const std::uint8_t top = ++cpu.sp();
        cpu.cells[top] = first.read();
    } else if constexpr (operation == Pop) {
        first.write(cpu.cells[cpu.sp()--]);
    } else if constexpr (operation == Xch || operation == Xchd) {
        std::uint8_t& other = second.byte();
        const unsigned difference = (cpu.a() ^ other) & (operation == Xch ? 0xFF : 0x0F);
        other ^= difference;
        cpu.a() ^= difference;
    } else if constexpr (operation != Nop) {
        first.write(result_of<operation>(first, second));
    }
}

template <Operation operation, typename First, typename Second> bool branches(Cpu& cpu, First first, Second second) {
    if constexpr (operation == Jc || operation == Jnc) {
        return (carry(cpu).read() != 0) == (operation == Jc);
    } else if constexpr (operation == Jz || operation == Jnz) {
        return (cpu.a() == 0) == (operation == Jz);
    } else if constexpr (operation == Cjne) {
        const unsigned difference = first.read() - second.read();
        carry(cpu).write(difference >> 8);
        return difference != 0;
    } else if constexpr (operation == Djnz) {
        return --first.byte() != 0;
    } else {
        const bool set = first.read() != 0;
        if constexpr (operation == Jbc) {
            first.write(0);
        }
        return set == (operation != Jnb);
    }
}

[[gnu::always_inline]] inline void proceed(Cpu& cpu, Slot* next, Cycles now) {
    if (now < cpu.stop_at) [[likely]] {
        next->handler(cpu, next, now);
        return;
    }
    leave(cpu, next, now);
}

[[gnu::always_inline]] inline void record_branch(Cpu& cpu, TraceKind kind, const Slot& to, Cycles now,
                                                 Address link = 0) {
    *cpu.trace++ = {.cycle = now, .to = to.address, .link = link, .sp = cpu.sp(), .kind = kind};
}

template <std::uint8_t row> [[gnu::always_inline]] inline Slot* branch(Cpu& cpu, const Slot* slot, Cycles now) {
    constexpr Form form = forms[row];
    Slot* to = cpu.slots + slot->target;
    if constexpr (form.is_call()) {
        const Address link = slot[form.length()].address;
        cpu.push_address(offset_of(link));
        record_branch(cpu, TraceKind::Call, *to, now, link);
    } else if constexpr (form.operation == Ret || form.operation == Reti) {
        to = cpu.slots + cpu.pop_address();
        record_branch(cpu, TraceKind::Return, *to, now);
    } else if constexpr (form.operation == Jmp) {
        to = cpu.slots + offset_of(cpu.a() + cpu.dptr());
        const Address space = slot->address - offset_of(slot->address);
        if (!AddressRange{space + slot->operands[0], space + slot->operands[1]}.contains(to->address)) {
            record_branch(cpu, TraceKind::Jump, *to, now);
        }
    } else if (slot->jump_crosses) [[unlikely]] {
        record_branch(cpu, TraceKind::Jump, *to, now);
    }
    return to;
}

template <std::uint8_t row> [[gnu::flatten]] void execute_row(Cpu& cpu, Slot* slot, Cycles now) {
    constexpr Form form = forms[row];
    ++slot->executions;
    now += slot->cycles;
    const Place<form.operands[0]> first{cpu, slot->operands[0], slot->bit_mask};
    const Place<form.operands[1]> second{cpu, slot->operands[1], slot->bit_mask};
    if constexpr (form.always_branches()) {
        proceed(cpu, branch<row>(cpu, slot, now), now);
    } else if constexpr (form.is_conditional()) {
        if (branches<form.operation>(cpu, first, second)) {
            ++slot->taken;
            now += cpu.taken_cycles;
            proceed(cpu, branch<row>(cpu, slot, now), now);
        } else {
            proceed(cpu, slot + form.length(), now);
        }
    } else {
        operate<form.operation>(cpu, *slot, first, second);
        proceed(cpu, slot + form.length(), now);
    }
}

template <std::uint8_t... rows> constexpr auto make_handlers(std::integer_sequence<std::uint8_t, rows...> /*all*/) {
    return std::array<Handler, form_count>{execute_row<rows>...};
}

} // namespace

Handler handler_for(std::uint8_t row) {
    static constexpr auto handlers = make_handlers(std::make_integer_sequence<std::uint8_t, form_count>{});
    return handlers[row];
}

void leave(Cpu& cpu, Slot* slot, Cycles now) {
    cpu.slot = slot;
    cpu.now = now;
}

void count_down(Cpu& cpu, Slot* slot, Cycles now) {
    constexpr std::uint8_t djnz_register = 0xD8;
    std::uint8_t& counter = cpu.r(slot->operands[0]);
    const Cycles pass = slot->cycles + cpu.taken_cycles;
    const Cycles skipped = std::min<Cycles>((counter - 1U) & 0xFF, (cpu.stop_at - now - 1) / pass);
    counter -= skipped;
    slot->executions += skipped;
    slot->taken += skipped;
    execute_row<*rows_by_opcode[djnz_register]>(cpu, slot, now + skipped * pass);
}

} // namespace everycycle::sim::mcs51
