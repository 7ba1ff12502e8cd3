#include "cortex_m/encoding.hpp"
#include "cortex_m/encoding_forms.hpp"

namespace everycycle::sim::cortex_m {

namespace {

bool provides(const Features& features, Needs needs) {
    switch (needs) {
    case Needs::Base: return true;
    case Needs::Main: return features.main;
    case Needs::MainOrV8: return features.main || features.v8;
    case Needs::V8: return features.v8;
    case Needs::Dsp: return features.dsp;
    case Needs::Fp: return features.fp;
    case Needs::FpV5: return features.fp_v5;
    }
    return false;
}

void read_common_letters(Instruction& i, const Fields& f) {
    const auto core = [&](char letter) { return f.has(letter) ? static_cast<Reg>(f[letter]) : no_reg; };
    const auto fp = [&](char four_bits, char one_bit) {
        return !f.has(four_bits) ? no_reg
               : i.is_double     ? form::double_register(f, four_bits, one_bit)
                                 : form::single_register(f, four_bits, one_bit);
    };
    i.d = core(f.has('x') ? 'x' : 'd');
    i.n = core(f.has('x') ? 'x' : 'n');
    i.m = core('m');
    i.a = core('a');
    i.imm = f['i'];
    i.sets_flags = f['S'] != 0;
    i.is_double = f['z'] != 0;
    i.fd = fp('u', 'D');
    i.fn = fp('v', 'N');
    i.fm = fp('w', 'M');
}

void note_core_registers(Instruction& i) {
    const RegSet d = reg_bit(i.d);
    const RegSet a = reg_bit(i.a);
    i.reads = reg_bit(i.n) | reg_bit(i.m);
    i.address_reads = i.transfers() ? i.reads : 0;
    switch (i.op) {
    case Op::Store:
    case Op::StoreDual:
    case Op::StoreMultiple: i.reads |= d | a | i.list; break;
    case Op::StoreExclusive:
        i.reads |= d;
        i.writes = a;
        break;
    case Op::Umlal:
    case Op::Smlal:
    case Op::Umaal:
    case Op::Smlalxy:
    case Op::Smlald:
    case Op::Smlsld:
    case Op::Movt:
    case Op::Bfi: i.reads |= d | a; [[fallthrough]];
    case Op::Umull:
    case Op::Smull:
    case Op::LoadDual:
    case Op::LoadMultiple:
    case Op::VmovToCore: i.writes = d | a | i.list; break;
    case Op::Bl:
    case Op::Blx: i.writes = reg_bit(lr_reg) | reg_bit(pc_reg); break;
    case Op::B:
    case Op::Bx:
    case Op::Cbz:
    case Op::Cbnz:
    case Op::TableBranch: i.writes = reg_bit(pc_reg); break;
    default: i.reads |= a; i.writes = d;
    }
    i.writes |= i.writeback ? reg_bit(i.n) : 0;
}

void note_fp_registers(Instruction& i) {
    const auto run = [](Reg first, unsigned words) {
        return first == no_reg ? 0U : static_cast<std::uint32_t>(((std::uint64_t{1} << words) - 1) << first);
    };
    const bool fixed_point = (i.bits & 0x10020000U) == 0x00020000U;
    unsigned source = i.is_double ? 2 : 1;
    unsigned result = source;
    switch (i.op) {
    case Op::FpLoad:
    case Op::FpStore: result = i.size / 4U; break;
    case Op::VmovFromCore: result = i.m == no_reg ? 1 : 2; break;
    case Op::VmovToCore: source = i.a == no_reg ? 1 : 2; break;
    case Op::VcvtPrecision: result = 3 - source; break;
    case Op::VcvtFromHalf:
    case Op::VcvtFromSigned:
    case Op::VcvtFromUnsigned: source = 1; break;
    case Op::VcvtToHalf: result = 1; break;
    case Op::VcvtToSigned:
    case Op::VcvtToUnsigned: result = fixed_point ? result : 1; break;
    default: break;
    }
    const bool accumulates = i.timing == TimingClass::FpMultiplyAccumulate ||
                             i.timing == TimingClass::FpFusedMultiplyAccumulate || i.op == Op::VcvtToHalf;
    i.fp_reads = run(i.fn, source) | run(i.fm, source) | (accumulates || i.stores() ? run(i.fd, result) : 0);
    i.fp_writes = i.stores() ? 0 : run(i.fd, result);
}

Flow flow_of(const Instruction& i) {
    if ((i.writes & reg_bit(pc_reg)) == 0) {
        return Flow::Straight;
    }
    if (i.op == Op::Bl || i.op == Op::Blx) {
        return Flow::Call;
    }
    const bool returns = i.op == Op::Bx || i.op == Op::LoadMultiple || (i.op == Op::Load && i.n == sp_reg) ||
                         (i.op == Op::Mov && i.m == lr_reg);
    return returns ? Flow::Return : Flow::Jump;
}

/// These FPUs have sixteen double registers, and the single-precision ones can only move them.
bool fpu_allows(const Instruction& i, const Features& features) {
    const auto exists = [](Reg reg) { return reg == no_reg || reg < 32; };
    const bool computes_double = (i.is_double && !i.transfers()) || i.op == Op::VcvtPrecision;
    return exists(i.fd) && exists(i.fn) && exists(i.fm) && (features.fp_double || !computes_double);
}

} // namespace

Features features_of(const MachineSpec& spec) {
    const CoreModel core = spec.core;
    const bool newer = core == CoreModel::CortexM7 || core == CoreModel::CortexM33;
    const bool dsp = newer || core == CoreModel::CortexM4;
    const bool fp = dsp && spec.cortex_m.fpu != CortexMSpec::Fpu::None;
    return {.main = dsp || core == CoreModel::CortexM3,
            .dsp = dsp,
            .v8 = core == CoreModel::CortexM23 || core == CoreModel::CortexM33,
            .fp = fp,
            .fp_v5 = fp && newer,
            .fp_double = core == CoreModel::CortexM7 && spec.cortex_m.fpu == CortexMSpec::Fpu::Double};
}

Instruction decode(Address address, std::uint32_t bits, ItState it, const Features& features) {
    Instruction refused{.address = address, .bits = bits, .condition = it.condition(), .it = it};
    refused.length = bits > 0xFFFF ? 4 : 2;

    const Encoding* row = find_encoding(bits);
    if (row == nullptr) {
        return refused;
    }
    if (!provides(features, row->needs)) {
        const bool lacks_fpu = row->needs >= Needs::Fp && features.main && !features.fp;
        refused.op = lacks_fpu ? Op::NoCoprocessor : Op::Undefined;
        return refused;
    }

    Instruction i = refused;
    i.op = row->op;
    i.timing = row->timing;
    const Fields fields(row->pattern, bits);
    read_common_letters(i, fields);
    if (!row->form(i, fields) || !fpu_allows(i, features)) {
        return refused;
    }
    note_core_registers(i);
    if (i.uses_fpu()) {
        note_fp_registers(i);
    }
    i.flow = flow_of(i);
    i.needs_alignment |= i.transfers() && !features.main;
    // A branch must be the last instruction of an IT block.
    return i.flow != Flow::Straight && it.advanced().active() ? refused : i;
}

} // namespace everycycle::sim::cortex_m
