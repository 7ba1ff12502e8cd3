#include "machine/arena.hpp"

#include "machine/error.hpp"

#include <new>
#include <sys/mman.h>

namespace everycycle::sim {

Arena::Arena()
    : base_(static_cast<std::uint8_t*>(
          mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))) {
    if (base_ == MAP_FAILED) {
        throw std::bad_alloc();
    }
}

Arena::~Arena() { munmap(base_, capacity); }

std::span<std::uint8_t> Arena::allocate(std::size_t bytes) {
    constexpr std::size_t page = 4096;
    if (bytes > capacity - used_) {
        throw InputError("the target's memories add up to more than the limit of 1 GiB");
    }
    const std::span<std::uint8_t> block{base_ + used_, bytes};
    used_ += (bytes + page - 1) / page * page;
    return block;
}

} // namespace everycycle::sim
