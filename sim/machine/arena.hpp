#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>

namespace everycycle::sim {

/// One reservation that holds a machine's memories and hot state, so that translated code reaches all of it from
/// one base register. Pages start as zeros and cost nothing until they are written.
class Arena {
public:
    static constexpr std::size_t capacity = std::size_t{1} << 30;

    Arena();
    ~Arena();
    Arena(const Arena&) = delete;
    Arena& operator=(const Arena&) = delete;

    [[nodiscard]] std::uint8_t* base() const { return base_; }
    /// Zeroed and page-aligned. Throws InputError past the capacity.
    std::span<std::uint8_t> allocate(std::size_t bytes);

    template <typename T> T& make() {
        static_assert(std::is_trivially_destructible_v<T>);
        return *std::construct_at(reinterpret_cast<T*>(allocate(sizeof(T)).data()));
    }
    template <typename T> std::span<T> make_zeroed(std::size_t count) {
        static_assert(std::is_trivial_v<T>);
        return {reinterpret_cast<T*>(allocate(count * sizeof(T)).data()), count};
    }

private:
    std::uint8_t* base_;
    std::size_t used_ = 0;
};

} // namespace everycycle::sim
