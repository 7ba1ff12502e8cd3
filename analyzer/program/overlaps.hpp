#pragma once

#include "machine/units.hpp"

#include <algorithm>
#include <vector>

namespace everycycle::analyzer {

/// Cuts items that have a `range` into pieces without overlaps, in address order. An address goes to the item that
/// starts last, and among those to the one that is listed last.
template <typename Item> std::vector<Item> without_overlaps(std::vector<Item> items) {
    if (std::ranges::adjacent_find(items, [](const Item& a, const Item& b) { return a.range.last >= b.range.first; }) ==
        items.end()) {
        return items;
    }
    std::ranges::stable_sort(items, {}, [](const Item& item) { return item.range.first; });
    std::vector<Item> pieces;
    pieces.reserve(items.size());
    std::vector<const Item*> open;
    std::uint64_t next = 0;
    const auto fill_up_to = [&](std::uint64_t end) {
        while (!open.empty() && next < end) {
            if (open.back()->range.last < next) {
                open.pop_back();
                continue;
            }
            AddressRange& range = pieces.emplace_back(*open.back()).range;
            range = {static_cast<Address>(next), static_cast<Address>(std::min<std::uint64_t>(range.last, end - 1))};
            next = std::uint64_t{range.last} + 1;
        }
        next = end;
    };
    for (const Item& item : items) {
        fill_up_to(item.range.first);
        open.push_back(&item);
    }
    fill_up_to(std::uint64_t{1} << 32);
    return pieces;
}

/// The item whose `range` holds the address, among items in address order without overlaps; or null.
template <typename Item> const Item* item_at(const std::vector<Item>& items, Address address) {
    const auto item = std::ranges::lower_bound(items, address, {}, [](const Item& each) { return each.range.last; });
    return item != items.end() && item->range.contains(address) ? &*item : nullptr;
}

} // namespace everycycle::analyzer
