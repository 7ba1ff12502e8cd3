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
    std::memcpy(writable(next(zone_)), text.data(), text.size());
    next_[static_cast<std::size_t>(zone_)] +=
        (static_cast<std::uint32_t>(text.size()) + alignment - 1) / alignment * alignment;
}

std::uint32_t CodeBuffer::add_stub(std::uint32_t number, std::uint32_t target) {
    constexpr std::uint8_t mov_eax = 0xB8;
    constexpr std::uint8_t jmp = 0xE9;
    constexpr std::uint32_t length = 5;
    const std::uint32_t start = next(Zone::Stubs);
    next_[static_cast<std::size_t>(Zone::Stubs)] += 2 * length;
    *writable(start) = mov_eax;
    write_word(start + length, number);
    *writable(start + length) = jmp;
    redirect(start + 2 * length, target);
    return start;
}

void CodeBuffer::write_word(std::uint32_t end, std::uint32_t word) {
    std::memcpy(writable(end - sizeof word), &word, sizeof word);
}

} // namespace everycycle::sim::cortex_m::native
