#include "cortex_m/native/emitter.hpp"
#include "cortex_m/transfer.hpp"

namespace everycycle::sim::cortex_m::native {

namespace {

/// One test checks both bounds and the alignment, which SP always has. Where no mask can do it, rotating moves the low
/// bits to the top.
void emit_guard(Emitter& e, const x86::Gpd& offset) {
    const Access& access = e.step().access;
    const Instruction& i = e.step().instruction;
    const auto width = static_cast<unsigned>(transfer_width(i));
    const bool is_aligned = i.n == sp_reg && i.m == no_reg && (i.imm - access.window.first - access.below) % width == 0;
    const int alignment_bits = is_aligned ? 0 : std::countr_zero(width);
    const std::uint32_t highest =
        static_cast<std::uint32_t>(access.window.size() - access.below - access.above) >> alignment_bits;
    if (alignment_bits != 0 && std::has_single_bit(highest + 1)) {
        e.a.test(offset, imm32(~(highest << alignment_bits)));
        return e.leave_before(Exit::Kind::WrongGuess, x86::CondCode::kNZ);
    }
    if (alignment_bits != 0) {
        e.a.rorx(x86::ecx, offset, alignment_bits);
    }
    e.a.cmp(alignment_bits != 0 ? x86::ecx : offset, imm32(highest));
    e.leave_before(Exit::Kind::WrongGuess, x86::CondCode::kA);
}

/// Whether the base register can index the arena as it is: no address in the window comes from wrapping around.
bool can_index_directly(const Emitter& e) {
    constexpr Address margin = 0x10000;
    const Instruction& i = e.step().instruction;
    const AddressRange window = e.step().access.window;
    const bool base_survives = i.size <= 4 || i.writeback || (i.writes & reg_bit(i.n)) == 0;
    return i.m == no_reg && e.value(i.n).isReg() && base_survives && window.first >= margin &&
           window.last < Arena::capacity;
}

/// Checks the address, and gives the place of the transfer's first byte.
x86::Mem emit_place(Emitter& e) {
    const Instruction& i = e.step().instruction;
    const Access& access = e.step().access;
    const std::int32_t window = e.runtime.displacement(access.memory->at(access.window.first));
    const x86::Mem data_offset = e.runtime.at(e.runtime.context().data_offset);
    const bool offset_needed = access.memory->kind == MemoryKind::Flash &&
                               (e.runtime.cpu().ledger().flash_cache().active() || is_computed_branch(i));
    if (access.address) {
        return x86::ptr(host_base, window + static_cast<std::int32_t>(*access.address - access.window.first));
    }
    const std::uint32_t below = access.guarded ? access.below : 0;
    const bool direct = can_index_directly(e) && !offset_needed;
    if (access.guarded || !direct) {
        emit_address(e, x86::eax, access.window.first + below);
    }
    if (access.guarded) {
        emit_guard(e, x86::eax);
    }
    if (offset_needed) {
        e.a.lea(x86::ecx, x86::ptr(x86::rax, static_cast<std::int32_t>(below)));
        e.a.mov(data_offset, x86::ecx);
    }
    return direct ? x86::ptr(host_base, e.read(i.n, x86::eax).r64(), 0,
                             window + static_cast<std::int32_t>(i.imm - access.window.first))
                  : x86::ptr(host_base, x86::rax, 0, window + static_cast<std::int32_t>(below));
}

x86::Mem sized(x86::Mem place, unsigned bytes, unsigned offset = 0) {
    place.setSize(bytes);
    return place.cloneAdjusted(offset);
}

void emit_load(Emitter& e, Reg reg, const x86::Mem& place) {
    const bool extends_sign = e.step().instruction.op == Op::LoadSigned;
    const x86::Gpd wanted = e.result(reg);
    const x86::Gpd out = wanted == x86::eax && reg != pc_reg ? x86::ecx : wanted;
    e.a.emit(place.size() == 4 ? x86::Inst::kIdMov
             : extends_sign    ? x86::Inst::kIdMovsx
                               : x86::Inst::kIdMovzx,
             out, place);
    e.write(reg, out);
}

void emit_store(Emitter& e, Reg reg, const x86::Mem& place) {
    const x86::Gpd word = e.read(reg, x86::ecx);
    e.a.mov(place, place.size() == 1 ? x86::Gp{word.r8()} : place.size() == 2 ? x86::Gp{word.r16()} : x86::Gp{word});
}

void emit_core_word(Emitter& e, Reg reg, const x86::Mem& place) {
    e.step().instruction.stores() ? emit_store(e, reg, place) : emit_load(e, reg, place);
}

void emit_store_exclusive(Emitter& e, const x86::Mem& place) {
    const Instruction& i = e.step().instruction;
    const x86::Mem monitor = e.runtime.at(e.runtime.registers().exclusive);
    const asmjit::Label lost = e.a.newLabel();
    e.a.cmp(monitor, 0);
    e.a.short_().je(lost);
    emit_store(e, i.d, place);
    e.a.bind(lost);
    e.a.movzx(x86::eax, monitor);
    e.a.xor_(x86::eax, 1);
    e.a.mov(monitor, 0);
    e.write(i.a, x86::eax);
}

void emit_fp_words(Emitter& e, const x86::Mem& place) {
    const Instruction& i = e.step().instruction;
    // Without double arithmetic, the halves of a double register are used apart.
    const bool doubles = i.is_double && e.runtime.cpu().ledger().features().fp_double;
    const unsigned unit = doubles ? 8 : 4;
    const asmjit::InstId move = doubles ? x86::Inst::kIdVmovsd : x86::Inst::kIdVmovss;
    for (unsigned offset = 0; offset < i.size; offset += unit) {
        const auto reg = static_cast<Reg>(i.fd + offset / 4);
        if (i.stores()) {
            e.a.emit(move, sized(place, unit, offset), e.fp.read(reg, doubles));
        } else {
            e.a.emit(move, x86::xmm0, sized(place, unit, offset));
            e.fp.write(reg, doubles, x86::xmm0);
        }
    }
}

void emit_writeback(Emitter& e) {
    const Instruction& i = e.step().instruction;
    e.flags.before_write(i.n);
    e.a.emit(x86::Inst::kIdAdd, e.value(i.n), asmjit::imm(i.writeback_offset));
    if (i.n == sp_reg && i.writeback_offset % 4 != 0) {
        e.a.emit(x86::Inst::kIdAnd, e.value(i.n), asmjit::imm(-4));
    }
}

} // namespace

void emit_address(Emitter& e, const x86::Gpd& out, Address origin) {
    const Instruction& i = e.step().instruction;
    const auto constant = static_cast<std::int32_t>(i.imm - origin);
    if (i.m == no_reg) {
        e.a.lea(out, x86::ptr(e.read(i.n, out).r64(), constant));
    } else if (i.n == no_reg) {
        e.a.lea(out, x86::ptr(static_cast<std::uint64_t>(std::int64_t{constant}), e.read(i.m, out).r64(), i.amount));
    } else {
        const x86::Gpq index = e.read(i.m, x86::edx).r64();
        e.a.lea(out, x86::ptr(e.read(i.n, out).r64(), index, i.amount, constant));
    }
}

void emit_transfer(Emitter& e) {
    const Instruction& i = e.step().instruction;
    if (e.step().checks_stack_limit) {
        e.a.lea(x86::eax, x86::ptr(e.read(sp_reg, x86::eax).r64(), std::min<std::int32_t>(i.writeback_offset, 0)));
        e.a.cmp(x86::eax, e.runtime.at(e.runtime.registers().stack_limit));
        e.leave_before(Exit::Kind::HandOver, x86::CondCode::kB);
    }
    const x86::Mem place = sized(emit_place(e), static_cast<unsigned>(transfer_width(i)));
    switch (i.op) {
    case Op::LoadMultiple:
    case Op::StoreMultiple:
        for (unsigned list = i.list, offset = 0; list != 0; list &= list - 1, offset += 4) {
            emit_core_word(e, static_cast<Reg>(std::countr_zero(list)), sized(place, 4, offset));
        }
        break;
    case Op::LoadDual:
    case Op::StoreDual:
        emit_core_word(e, i.d, place);
        emit_core_word(e, i.a, sized(place, 4, 4));
        break;
    case Op::FpLoad:
    case Op::FpStore: emit_fp_words(e, place); break;
    case Op::StoreExclusive: emit_store_exclusive(e, place); break;
    case Op::TableBranch:
        e.a.movzx(x86::eax, place);
        e.a.lea(x86::eax, x86::ptr(x86::rax, x86::rax, 0, static_cast<std::int32_t>(i.end() + 1)));
        break;
    case Op::LoadExclusive: e.a.mov(e.runtime.at(e.runtime.registers().exclusive), 1); [[fallthrough]];
    default: emit_core_word(e, i.d, place);
    }
    if (i.writeback) {
        emit_writeback(e);
    }
}

} // namespace everycycle::sim::cortex_m::native
