#pragma once

#include <asmjit/x86.h>
#include <cstdint>
#include <optional>

namespace everycycle::sim::cortex_m::native {

/// Host code, of bounded size. It is written through one mapping and run through another, so that no page is
/// writable and executable at once.
class CodeBuffer {
public:
    static constexpr std::size_t capacity = std::size_t{64} << 20;

    /// Throws std::bad_alloc if the host refuses.
    CodeBuffer();
    ~CodeBuffer();
    CodeBuffer(const CodeBuffer&) = delete;
    CodeBuffer& operator=(const CodeBuffer&) = delete;

    /// Starts a piece of code, which will lie at `size()`.
    asmjit::x86::Assembler& begin();
    void end();
    /// Drops all code from `size` on.
    void truncate(std::uint32_t size) { size_ = size; }

    /// The offset of the next byte that the assembler will write.
    [[nodiscard]] std::uint32_t here() const { return size_ + static_cast<std::uint32_t>(assembler_.offset()); }
    [[nodiscard]] std::uint32_t size() const { return size_; }
    [[nodiscard]] const std::uint8_t* at(std::uint32_t offset) const {
        return static_cast<const std::uint8_t*>(mapping_.rx) + offset;
    }
    /// As the operand of a jump or call.
    [[nodiscard]] asmjit::Imm address(std::uint32_t offset) const { return asmjit::imm(at(offset)); }

    /// Overwrites the five bytes before `jump_end` with a jump.
    void write_jump(std::uint32_t jump_end, std::uint32_t target);
    static constexpr std::uint32_t jump_length = 5;

private:
    /// An instruction that asmjit cannot encode is a fault of the translator, and must not pass unnoticed.
    struct Strict : asmjit::ErrorHandler {
        void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
    };

    asmjit::VirtMem::DualMapping mapping_{};
    std::uint32_t size_ = 0;
    Strict errors_;
    asmjit::CodeHolder holder_;
    asmjit::x86::Assembler assembler_;
};

} // namespace everycycle::sim::cortex_m::native
