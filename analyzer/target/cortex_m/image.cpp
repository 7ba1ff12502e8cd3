#include "target/cortex_m/image.hpp"

#include "machine/error.hpp"

#include <fmt/format.h>

namespace everycycle::analyzer {

Address CortexMImage::vector_table() const {
    return program_.vector_table.value_or(program_.segments.empty() ? 0 : program_.segments.front().address);
}

bool CortexMImage::has_vector_table() const {
    const bool has_stack = initial_sp() != 0 && initial_sp() % 4 == 0;
    return has_stack && (program_.floating ? place_by_vectors().has_value() : !handlers().empty());
}

/// The roundest address at which the image holds its reset handler.
std::optional<Address> CortexMImage::place_by_vectors() const {
    const std::uint32_t reset = program_.word_at(vector_table() + 4).value_or(0);
    for (std::uint32_t alignment = 1U << 28U; (reset & 1U) != 0 && alignment >= 0x100; alignment /= 2) {
        if (reset % alignment < program_.segments.front().bytes.size()) {
            return reset - reset % alignment;
        }
    }
    return std::nullopt;
}

void CortexMImage::place(std::optional<Address> address) {
    if (!program_.floating || program_.segments.empty()) {
        return;
    }
    Segment& image = program_.segments.front();
    const Address start = address ? *address : place_by_vectors().value_or(0);
    if (image.bytes.size() > AddressRange{start, 0xFFFFFFFF}.size()) {
        throw InputError(fmt::format("{}: the image does not fit at {:#010x}", program_.path.string(), start));
    }
    program_.vector_table = image.address = start;
    program_.floating = false;
}

const CodeSurvey& CortexMImage::survey() const {
    if (!survey_) {
        survey_ = survey_code(program_, handlers());
    }
    return *survey_;
}

} // namespace everycycle::analyzer
