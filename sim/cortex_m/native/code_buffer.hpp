#pragma once

#include <array>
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

    /// Hot code lies together, so that the host needs few pages for it, and stubs, most of which never run, lie apart.
    enum class Zone : std::uint8_t { Cold, Hot, Stubs };

    /// Starts a piece of code, which will lie at `next(zone)`.
    asmjit::x86::Assembler& begin(Zone zone);
    void end();
    /// Drops all code but so many bytes at the start.
    void truncate(std::uint32_t size) { next_ = {size, hot_start, stubs_start}; }

    /// The offset of the next byte that the assembler will write.
    [[nodiscard]] std::uint32_t here() const { return next(zone_) + static_cast<std::uint32_t>(assembler_.offset()); }
    [[nodiscard]] std::uint32_t next(Zone zone) const { return next_[static_cast<std::size_t>(zone)]; }
    /// In all zones together.
    [[nodiscard]] std::size_t size() const {
        return std::size_t{next(Zone::Cold)} + (next(Zone::Hot) - hot_start) + (next(Zone::Stubs) - stubs_start);
    }
    [[nodiscard]] const std::uint8_t* at(std::uint32_t offset) const {
        return static_cast<const std::uint8_t*>(mapping_.rx) + offset;
    }
    /// As the operand of a jump or call.
    [[nodiscard]] asmjit::Imm address(std::uint32_t offset) const { return asmjit::imm(at(offset)); }

    /// Adds code that puts `number` into eax and jumps to `target`, and returns its offset. A piece may be under way.
    std::uint32_t add_stub(std::uint32_t number, std::uint32_t target);
    /// Gives another target to the long jump, conditional or not, that ends at `jump_end`.
    void redirect(std::uint32_t jump_end, std::uint32_t target) { write_word(jump_end, target - jump_end); }

private:
    /// Any zone can take the whole capacity. Pages cost nothing until they are written.
    static constexpr std::uint32_t hot_start = capacity;
    static constexpr std::uint32_t stubs_start = 2 * capacity;
    static constexpr std::size_t reserved = 3 * capacity;

    [[nodiscard]] std::uint8_t* writable(std::uint32_t offset) const {
        return static_cast<std::uint8_t*>(mapping_.rw) + offset;
    }
    void write_word(std::uint32_t end, std::uint32_t word);

    /// An instruction that asmjit cannot encode is a fault of the translator, and must not pass unnoticed.
    struct Strict : asmjit::ErrorHandler {
        void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;
    };

    asmjit::VirtMem::DualMapping mapping_{};
    std::array<std::uint32_t, 3> next_{0, hot_start, stubs_start};
    Zone zone_ = Zone::Cold;
    Strict errors_;
    asmjit::CodeHolder holder_;
    asmjit::x86::Assembler assembler_;
};

} // namespace everycycle::sim::cortex_m::native
