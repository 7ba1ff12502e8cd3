#include "views/carry_over.hpp"

#include "machine/error.hpp"
#include "views/line_costs.hpp"

namespace everycycle::analyzer {
namespace {

AddressRange whole_function(const Function& function) { return {function.entry, function.extents.back().last}; }

} // namespace

AddressRange CarryOver::range(AddressRange old) const {
    const AddressRange moved{place(old.first, &AddressRange::first), place(old.last, &AddressRange::last)};
    if (moved.last < moved.first) {
        throw InputError("its end now comes before its start");
    }
    return moved;
}

std::vector<Address> CarryOver::addresses(std::span<const Address> old) const {
    std::vector<Address> found;
    for (const Address address : old) {
        try {
            found.push_back(place(address, &AddressRange::first));
        } catch (const InputError&) {
            continue;
        }
    }
    return found;
}

Address CarryOver::place(Address old, Address AddressRange::*end) const {
    const Function* was = lookup_.function_at(old);
    if (was == nullptr) {
        return old;
    }
    const Function& now = successor(*was);
    if (whole_function(*was).size() == whole_function(now).size()) {
        return now.entry + (old - was->entry);
    }
    if (old == whole_function(*was).*end) {
        return whole_function(now).*end;
    }
    if (const auto line = before_->line_at(old); line && was->source && now.source && line->file == was->source->file) {
        const SourceLine moved{now.source->file, now.source->line + line->line - was->source->line};
        if (const auto span = span_of_lines(*after_, now, moved, moved.line)) {
            return (*span).*end;
        }
    }
    throw InputError(was->name + " has changed");
}

const Function& CarryOver::successor(const Function& old) const {
    const Function* found = nullptr;
    for (const Function& function : after_->functions) {
        const auto same_module = [&] {
            return after_->modules[function.module].name == before_->modules[old.module].name;
        };
        if (function.name == old.name && (found == nullptr || same_module())) {
            found = &function;
        }
    }
    if (found == nullptr) {
        throw InputError(old.name + " is gone");
    }
    return *found;
}

} // namespace everycycle::analyzer
