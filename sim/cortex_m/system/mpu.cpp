#include "cortex_m/system/mpu.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m {

namespace {
namespace mpu {
constexpr Address type = 0x0, ctrl = 0x4, rnr = 0x8, rbar = 0xC;
constexpr unsigned rbar_valid = 4;
constexpr bool is_base(Address offset) { return (offset - rbar) % 8 == 0; }
} // namespace mpu
} // namespace

Mpu::Mpu(Machine& machine, bool v8)
    : machine_(machine), v8_(v8), regions_(machine.spec().core == CoreModel::CortexM7 ? 16 : 8) {}

void Mpu::reset() {
    control_ = 0;
    selected_ = 0;
    std::ranges::fill(regions_, Region{});
}

unsigned Mpu::region_at(Address offset) const {
    const unsigned alias = (offset - mpu::rbar) / 8;
    return v8_ && alias != 0 ? (selected_ & ~3U) + alias : selected_;
}

std::uint32_t Mpu::word(Address offset) const {
    switch (offset) {
    case mpu::type: return regions_.size() << 8;
    case mpu::ctrl: return control_;
    case mpu::rnr: return selected_;
    default:
        const Region& region = regions_[region_at(offset)];
        return mpu::is_base(offset) ? region.base | (v8_ ? 0 : selected_) : region.attributes;
    }
}

void Mpu::write_word(Address offset, WordWrite write) {
    if (offset == mpu::ctrl) {
        control_ = write.over(control_) & 7U;
        if (write.sets(0)) {
            machine_.assume({.text = "the firmware enables the MPU; every access is taken to be permitted"});
        }
    } else if (offset == mpu::rnr) {
        selected_ = write.over(selected_) % regions_.size();
    } else if (offset >= mpu::rbar && mpu::is_base(offset)) {
        if (!v8_ && write.sets(mpu::rbar_valid)) {
            selected_ = (write.value & 0xFU) % regions_.size();
        }
        std::uint32_t& base = regions_[region_at(offset)].base;
        base = write.over(base) & (v8_ ? ~0U : ~0x1FU);
    } else if (offset >= mpu::rbar) {
        std::uint32_t& attributes = regions_[region_at(offset)].attributes;
        attributes = write.over(attributes);
    }
}

} // namespace everycycle::sim::cortex_m
