#pragma once

#include "analyzer/profile/traced.hpp"
#include "program/lookup.hpp"
#include "session.hpp"

namespace everycycle::analyzer {

inline ImageFile sample_image(const std::string& name) { return {EVERYCYCLE_SAMPLES_DIR "/" + name + ".elf"}; }

/// A session on firmware from the build tree.
struct Loaded : Session {
    explicit Loaded(const std::string& name, std::optional<Duration> limit = Cycles{20'000'000})
        : Session({.firmware = sample_image(name), .limit = limit}) {}

    [[nodiscard]] Address address(std::string_view name) const { return lookup.address_of(name); }
    [[nodiscard]] std::string function_here() const { return lookup.locate(pc()).function; }
    [[nodiscard]] std::string callers() {
        std::string names;
        for (const Location& location : snapshot().call_stack) {
            names += (names.empty() ? "" : " ") + location.function;
        }
        return names;
    }

    Lookup lookup{*program()};
};

} // namespace everycycle::analyzer
