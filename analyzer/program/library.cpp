#include "program/library.hpp"

#include "program/text.hpp"

#include <array>

namespace everycycle::analyzer {

std::string module_of_object(std::string_view object) {
    static constexpr auto libraries = std::to_array<std::pair<std::string_view, std::string_view>>({
        // newlib and GCC
        {"/lib_a-", "libc"},
        {"/libc_a-", "libc"},
        {"/libm_a-", "libm"},
        {"/libgcc2.c", "libgcc"},
        {"/_aeabi_", "libgcc"},
        {"/_arm_", "libgcc"},
        {"/_thumb1_", "libgcc"},
        // Keil
        {"/clib/", "libc"},
        {"/mathlib/", "libm"},
        {"/fplib/", "fplib"},
        // IAR
        {"/arm/src/lib/", "libc"},
    });
    std::string path = normal_path(object);
    if (const std::size_t member = path.rfind(".a("); member != std::string::npos) {
        return std::string{base_name(path.substr(0, member))};
    }
    for (const auto& [mark, library] : libraries) {
        if (("/" + path).find(mark) != std::string::npos) {
            return std::string{library};
        }
    }
    return path;
}

} // namespace everycycle::analyzer
