#pragma once

#include <stdexcept>

namespace everycycle {

/// A file, option or command that cannot be used. The message names the cause and is shown as it is.
class InputError : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

} // namespace everycycle
