#include "cortex_m/native/fp_cache.hpp"

#include <algorithm>

namespace everycycle::sim::cortex_m::native {

namespace {
std::uint32_t singles_of(Reg reg, bool is_double) { return reg == no_reg ? 0U : (is_double ? 3U : 1U) << reg; }
} // namespace

x86::Mem FpCache::home(Reg reg, bool is_double) const {
    x86::Mem place = runtime_->at(runtime_->registers().s[reg]);
    place.setSize(is_double ? 8 : 4);
    return place;
}

x86::Xmm FpCache::host(const Entry& entry) const {
    return x86::xmm(6 + static_cast<std::uint32_t>(&entry - entries_.data()));
}

FpCache::Entry& FpCache::claim(Reg reg, bool is_double) {
    return *std::ranges::min_element(entries_, {}, &Entry::last_use) = {reg, is_double, ++uses_};
}

void FpCache::load(const Entry& entry) const {
    a_->emit(entry.is_double ? x86::Inst::kIdVmovsd : x86::Inst::kIdVmovss, host(entry),
             home(entry.reg, entry.is_double));
}

x86::Xmm FpCache::read(Reg reg, bool is_double) {
    for (Entry& entry : entries_) {
        if (entry.reg == reg && entry.is_double == is_double) {
            entry.last_use = ++uses_;
            return host(entry);
        }
    }
    const Entry& entry = claim(reg, is_double);
    load(entry);
    return host(entry);
}

void FpCache::write(Reg reg, bool is_double, const x86::Xmm& value) {
    forget(singles_of(reg, is_double));
    a_->vmovaps(host(claim(reg, is_double)), value);
    a_->emit(is_double ? x86::Inst::kIdVmovsd : x86::Inst::kIdVmovss, home(reg, is_double), value);
}

void FpCache::forget(std::uint32_t singles) {
    std::ranges::replace_if(
        entries_, [singles](const Entry& entry) { return (singles_of(entry.reg, entry.is_double) & singles) != 0; },
        Entry{});
}

void FpCache::reload() const {
    for (const Entry& entry : entries_) {
        if (entry.reg != no_reg) {
            load(entry);
        }
    }
}

} // namespace everycycle::sim::cortex_m::native
