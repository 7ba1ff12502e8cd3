#pragma once

#include "program/program.hpp"

#include <memory>
#include <mutex>

namespace everycycle::analyzer {

/// Answers questions about a program, which must outlive it. Build it once and keep it.
///
/// A name is a function's or symbol's own, an alias, or a C++ function's without its parameters or its outer scopes.
/// Its case matters only where it tells two names apart. "uart.c:init" or "\\uart\init" picks one of several statics.
class Lookup {
public:
    /// A stretch of addresses, and the index in `Program::functions` of its owner.
    struct Span {
        AddressRange range;
        std::uint32_t function = 0;
    };
    /// A function or a symbol; exactly one pointer is set.
    struct Named {
        Address address = 0;
        const Function* function = nullptr;
        const Symbol* symbol = nullptr;
    };

    /// Where a line begins, in each copy that the compiler has made of it.
    struct LineCopies {
        /// In order, and never empty.
        std::vector<Address> addresses;
        /// A function begins it again elsewhere, which may be a further copy or only the rest of the first.
        bool may_lack_some = false;
        /// The line asked for has no code, and the next that has lies in this function, which begins after it.
        std::string_view moved_into;
    };

    explicit Lookup(const Program& program);

    /// The extents of all functions, in address order.
    [[nodiscard]] std::span<const Span> spans() const { return spans_; }
    [[nodiscard]] const Function* function_at(Address address) const;
    /// The variable that holds the address, or a label right at it.
    [[nodiscard]] const Symbol* symbol_at(Address address) const;
    [[nodiscard]] Location locate(Address address) const;

    /// Empty if nothing has the name. Throws InputError if several things do.
    [[nodiscard]] std::optional<Named> find(std::string_view name) const;
    /// These throw InputError for an unknown name too, with "did you mean".
    [[nodiscard]] Named resolve(std::string_view name) const;
    [[nodiscard]] const Function& function(std::string_view name) const;
    /// It must have code.
    [[nodiscard]] LineCopies copies_of(SourceLine line) const;
    /// Of that line, or the next that has code. `file` is the end of a path, with or without its extension. Throws
    /// InputError.
    [[nodiscard]] LineCopies copies_of_line(std::string_view file, std::uint32_t line) const;
    /// The same for "main.c:42" or "\\main\\42". Empty if the text names no line.
    [[nodiscard]] std::optional<LineCopies> find_line(std::string_view text) const;
    /// Takes "0x8000130", "main" or "main.c:42". Throws InputError.
    [[nodiscard]] Address address_of(std::string_view text) const;

private:
    struct Spelling {
        std::string_view text;
        Named named;
    };
    /// It is made when the first name is looked for.
    struct Index {
        std::once_flag made;
        /// In the order of their texts, and else with functions first.
        std::vector<Spelling> spellings;
    };
    [[nodiscard]] std::span<const Spelling> spellings() const;

    const Program* program_;
    std::vector<Span> spans_;
    std::shared_ptr<Index> index_ = std::make_shared<Index>();
};

} // namespace everycycle::analyzer
