#pragma once

#include "machine/error.hpp"

#include <string>

namespace everycycle::test {

/// The message of the InputError that `work` throws.
std::string refusal(const auto& work) {
    try {
        work();
    } catch (const InputError& error) {
        return error.what();
    }
    return "(accepted)";
}

} // namespace everycycle::test
