#include "program/demangle.hpp"

// Keeps libiberty from declaring a basename() that conflicts with the C library's.
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

#include <array>
#include <stdexcept>

namespace everycycle::analyzer {
namespace {

/// A mangled name refers back to its own parts, so a short one can stand for an endless text.
constexpr std::size_t longest_demangled_name = 4096;

void append_demangled(const char* text, std::size_t length, void* name) {
    if (static_cast<std::string*>(name)->append(text, length).size() > longest_demangled_name) {
        throw std::length_error{"demangled name"};
    }
}

} // namespace

LinkerName::LinkerName(std::string_view name) : stem{name} {
    // Rust's older mangling has dots of its own, and ends in a hash of sixteen digits.
    const std::size_t hash = name.starts_with("_ZN") ? name.rfind("17h") : std::string_view::npos;
    const std::size_t dot = name.find('.', hash != std::string_view::npos ? hash : 1);
    if (dot != std::string_view::npos && !name.substr(dot).starts_with("...")) {
        stem = name.substr(0, dot);
        suffix = name.substr(dot);
    }
}

std::string LinkerName::demangled() const {
    std::string mangled{stem};
    if (!stem.starts_with("_Z") && !stem.starts_with("_R")) {
        return mangled;
    }
    for (const auto demangle : std::array{rust_demangle_callback, cplus_demangle_v3_callback}) {
        std::string name;
        try {
            if (demangle(mangled.c_str(), DMGL_PARAMS | DMGL_ANSI | DMGL_RET_DROP, append_demangled, &name) != 0) {
                return name;
            }
        } catch (const std::length_error&) {
            return name + "...";
        }
    }
    return mangled;
}

} // namespace everycycle::analyzer
