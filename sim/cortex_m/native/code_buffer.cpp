#include "cortex_m/native/code_buffer.hpp"

#include <cstring>
#include <new>
#include <stdexcept>

namespace everycycle::sim::cortex_m::native {

void CodeBuffer::Strict::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
    throw std::logic_error(message);
}

CodeBuffer::CodeBuffer() {
    if (asmjit::VirtMem::allocDualMapping(&mapping_, reserved, asmjit::VirtMem::MemoryFlags::kAccessRWX) !=
        asmjit::kErrorOk) {
        throw std::bad_alloc();
    }
}

CodeBuffer::~CodeBuffer() { asmjit::VirtMem::releaseDualMapping(&mapping_, reserved); }

asmjit::x86::Assembler& CodeBuffer::begin(Zone zone) {
    zone_ = zone;
    holder_.reset();
    holder_.init(asmjit::Environment::host(), reinterpret_cast<std::uintptr_t>(at(next(zone))));
    holder_.setErrorHandler(&errors_);
    holder_.attach(&assembler_);
    return assembler_;
}

void CodeBuffer::end() {
    constexpr std::uint32_t alignment = 32;
    holder_.relocateToBase(holder_.baseAddress());
    const asmjit::CodeBuffer& text = holder_.textSection()->buffer();
    if (text.size() > capacity - size()) {
        throw std::logic_error("a block outgrew the code buffer");
    }
    std::memcpy(static_cast<std::uint8_t*>(mapping_.rw) + next(zone_), text.data(), text.size());
    next_[static_cast<std::size_t>(zone_)] +=
        (static_cast<std::uint32_t>(text.size()) + alignment - 1) / alignment * alignment;
}

void CodeBuffer::write_jump(std::uint32_t jump_end, std::uint32_t target) {
    constexpr std::uint8_t jmp_rel32 = 0xE9;
    const std::uint32_t distance = target - jump_end;
    std::uint8_t* jump = static_cast<std::uint8_t*>(mapping_.rw) + jump_end - jump_length;
    *jump = jmp_rel32;
    std::memcpy(jump + 1, &distance, sizeof distance);
}

} // namespace everycycle::sim::cortex_m::native
