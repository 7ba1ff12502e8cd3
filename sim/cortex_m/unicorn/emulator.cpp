#include "cortex_m/unicorn/emulator.hpp"

#include "cortex_m/apsr.hpp"
#include "machine/error.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <unicorn/unicorn.h>

namespace everycycle::sim::cortex_m {

namespace {

/// Linking the library would add 5 ms to the start of every run, also of those on the native engine.
struct UnicornLibrary {
    template <typename Function> Function* find(const char* name) const {
        if (handle == nullptr) {
            throw InputError(fmt::format("the Unicorn engine needs libunicorn 2: {}", dlerror()));
        }
        return reinterpret_cast<Function*>(dlsym(handle, name));
    }

    void* handle = dlopen("libunicorn.so.2", RTLD_LAZY);
    decltype(uc_open)* open = find<decltype(uc_open)>("uc_open");
    decltype(uc_close)* close = find<decltype(uc_close)>("uc_close");
    decltype(uc_ctl)* ctl = find<decltype(uc_ctl)>("uc_ctl");
    decltype(uc_mem_map_ptr)* mem_map_ptr = find<decltype(uc_mem_map_ptr)>("uc_mem_map_ptr");
    decltype(uc_hook_add)* hook_add = find<decltype(uc_hook_add)>("uc_hook_add");
    decltype(uc_emu_start)* emu_start = find<decltype(uc_emu_start)>("uc_emu_start");
    decltype(uc_emu_stop)* emu_stop = find<decltype(uc_emu_stop)>("uc_emu_stop");
    decltype(uc_reg_read)* reg_read = find<decltype(uc_reg_read)>("uc_reg_read");
    decltype(uc_reg_write)* reg_write = find<decltype(uc_reg_write)>("uc_reg_write");
};

const UnicornLibrary& unicorn() {
    static const UnicornLibrary library;
    return library;
}

int unicorn_id(Reg reg) {
    switch (reg) {
    case sp_reg: return UC_ARM_REG_SP;
    case lr_reg: return UC_ARM_REG_LR;
    case pc_reg: return UC_ARM_REG_PC;
    default: return UC_ARM_REG_R0 + reg;
    }
}

void on_code(uc_engine* uc, std::uint64_t address, std::uint32_t /*size*/, void* listener) {
    if (!static_cast<Emulator::Listener*>(listener)->before_instruction(static_cast<Address>(address))) {
        unicorn().emu_stop(uc);
    }
}

} // namespace

Emulator::Emulator(std::span<const Memory> memories, Listener& listener) {
    // UC_MODE_MCLASS would override the model.
    if (unicorn().open(UC_ARCH_ARM, UC_MODE_THUMB, &uc_) != UC_ERR_OK) {
        throw std::bad_alloc();
    }
    unicorn().ctl(uc_, static_cast<uc_control_type>(UC_CTL_WRITE(UC_CTL_CPU_MODEL, 1)), UC_CPU_ARM_CORTEX_M7);
    // With a list of exits that is empty, no address ends a run.
    unicorn().ctl(uc_, static_cast<uc_control_type>(UC_CTL_WRITE(UC_CTL_UC_USE_EXITS, 1)), 1);

    constexpr std::size_t page = 1024;
    for (const Memory& memory : memories) {
        const std::size_t size = (memory.bytes.size() + page - 1) / page * page;
        if (unicorn().mem_map_ptr(uc_, memory.range.first, size, UC_PROT_ALL, memory.bytes.data()) != UC_ERR_OK) {
            unicorn().close(uc_);
            throw InputError(fmt::format("the Unicorn engine needs the memory at {:#010x} to start on a 1 KiB boundary",
                                         memory.range.first));
        }
    }
    uc_hook hook = 0;
    unicorn().hook_add(uc_, &hook, UC_HOOK_CODE, reinterpret_cast<void*>(&on_code), &listener, 1, 0);

    // Without CONTROL.FPCA, the first FP instruction would reset FPSCR. Writing the flags makes the change count.
    write(UC_ARM_REG_CONTROL, 4);
    write(UC_ARM_REG_APSR_NZCV, 0);
    set_flags({});
}

Emulator::~Emulator() { unicorn().close(uc_); }

bool Emulator::run(Address start) { return unicorn().emu_start(uc_, start | 1U, 0, 0, 0) != UC_ERR_INSN_INVALID; }

void Emulator::forget_code(AddressRange range) {
    unicorn().ctl(uc_, static_cast<uc_control_type>(UC_CTL_WRITE(UC_CTL_TB_REMOVE_CACHE, 2)),
                  std::uint64_t{range.first}, std::uint64_t{range.last} + 1);
}

std::uint32_t Emulator::read(int id) const {
    std::uint32_t value = 0;
    unicorn().reg_read(uc_, id, &value);
    return value;
}

void Emulator::write(int id, std::uint32_t value) { unicorn().reg_write(uc_, id, &value); }

std::uint32_t Emulator::get(Reg reg) const { return read(unicorn_id(reg)); }

void Emulator::set(Reg reg, std::uint32_t value) { write(unicorn_id(reg), value); }

void Emulator::get_flags(Registers& regs) const {
    const std::uint32_t xpsr = read(UC_ARM_REG_XPSR);
    set_nzcvq(regs, xpsr);
    set_ge(regs, xpsr);
}

void Emulator::set_flags(const Registers& regs) { write(UC_ARM_REG_APSR_NZCVQG, apsr_of(regs)); }

void Emulator::get_fp(Registers& regs) const {
    for (int index = 0; index < 16; ++index) {
        unicorn().reg_read(uc_, UC_ARM_REG_D0 + index, &regs.s[2 * index]);
    }
    regs.fpscr = read(UC_ARM_REG_FPSCR);
}

void Emulator::set_fp(const Registers& regs) {
    for (int index = 0; index < 16; ++index) {
        unicorn().reg_write(uc_, UC_ARM_REG_D0 + index, &regs.s[2 * index]);
    }
    write(UC_ARM_REG_FPSCR, regs.fpscr);
}

} // namespace everycycle::sim::cortex_m
