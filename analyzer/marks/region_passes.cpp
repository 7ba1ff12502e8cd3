#include "marks/region_passes.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace everycycle::analyzer {
namespace {

/// None for the passes beyond the last lane.
std::uint64_t lane_bit(std::uint32_t lane) { return lane < 64 ? std::uint64_t{1} << lane : 0; }

} // namespace

RegionPasses::Book& RegionPasses::add_book(RegionId region) {
    books_.resize(std::max<std::size_t>(books_.size(), region + 1));
    return *(books_[region] = std::make_unique<Book>());
}

/// There must be one.
RegionPasses::Place RegionPasses::latest(const Book& book, Place before) {
    while ((--before)->book != &book) {
    }
    return before;
}

Lengths RegionPasses::lengths(const Open& pass, Cycles cycle) const {
    const Cycles elapsed = cycle - pass.start.cycle;
    return {pass.self, elapsed - (context_.moment(cycle).away - pass.start.away), elapsed};
}

void RegionPasses::charge_self(Cycles cycle) {
    const Cycles own = cycle - context_.moment(cycle).away;
    if (!open_.empty()) {
        open_.back().self += own - charged_;
    }
    charged_ = own;
}

void RegionPasses::begin(MarkSite& site, Cycles cycle) {
    charge_self(cycle);
    Book& book = book_of(site.region);
    if (book.open > 0) {
        give_up_earlier(site, book);
    }
    const std::size_t frame = context_.frames().size();
    const auto lane = static_cast<std::uint32_t>(std::countr_one(lanes_));
    lanes_ |= lane_bit(lane);
    open_.emplace_back(site, book, frame, lane, context_.moment(cycle), counters_);
    book.tally.open();
    ++book.open;
    context_.top().watch();
}

/// Tells a pass that has missed its end from one that the new pass recurses into. This is what bounds their number.
void RegionPasses::give_up_earlier(const MarkSite& site, const Book& book) {
    const std::size_t frame = context_.frames().size();
    while (book.open > 0) {
        const auto pass = latest(book, open_.end());
        if (!pass->outlived() || (pass->site->hands_over && frame > pass->first_frame)) {
            break;
        }
        give_up(pass);
    }
    // Recursion that was inlined stays in one frame, but has marks of its own.
    for (auto pass = open_.end(); pass != open_.begin() && (--pass)->frame == frame;) {
        if (pass->site == &site && !pass->outlived()) {
            give_up(pass);
            break;
        }
    }
}

bool RegionPasses::end(RegionId region, Cycles cycle) {
    Book& book = book_of(region);
    if (book.open == 0) {
        return false;
    }
    charge_self(cycle);
    auto pass = latest(book, open_.end());
    // A deeper call of the same code has returned without its end.
    for (; book.open > 1 && pass->outlived() && !pass->site->hands_over; pass = latest(book, open_.end())) {
        give_up(pass);
    }
    pass->site->has_ended_later |= pass->outlived();
    if (listener_) {
        listener_(region, {context_.frames()[0].path->context, pass->lane + 1, {pass->began, cycle}, region},
                  book.open == 1);
    }
    count(pass, cycle, true);
    remove(pass);
    return true;
}

std::optional<Cycles> RegionPasses::handed_over_at(RegionId region) const {
    const auto pass =
        std::ranges::find(open_.rbegin(), open_.rend(), region, [](const Open& each) { return each.site->region; });
    return pass != open_.rend() && pass->site->hands_over ? std::optional{pass->began} : std::nullopt;
}

/// Takes the pass off its tally, but leaves it in the list.
void RegionPasses::count(Place pass, Cycles cycle, bool finished) {
    Book& book = *pass->book;
    --book.open;
    if (!recording_) {
        book.tally.withdraw();
        return;
    }
    const Lengths length = lengths(*pass, cycle);
    if (finished && pass->whole && length.elapsed == length.inclusive) [[likely]] {
        book.tally.withdraw();
        book.tally.count(length.self, length.inclusive, pass->start.cycle);
    } else if (finished && pass->whole) {
        book.tally.finish(length, pass->start.cycle, 1);
    } else {
        book.tally.cut_short(length, pass->whole && length.elapsed > 0);
    }
    book.self_counters.add(pass->self_counters);
    book.shift.self += pass->shift.self;
    if (book.open > 0) {
        hand_outwards(pass, {length.inclusive, length.elapsed, counters_ - pass->counters});
        return;
    }
    book.counters.add(counters_ - pass->counters);
    book.shift.inclusive += pass->shift.inclusive;
    book.shift.elapsed += pass->shift.elapsed;
}

void RegionPasses::hand_outwards(Place pass, const Extent& extent) {
    const auto outer = std::ranges::find(std::reverse_iterator{pass}, open_.rend(), pass->book, &Open::book);
    if (outer == open_.rend()) {
        pass->book->tally.add_to_totals({0, extent.inclusive, extent.elapsed});
        pass->book->counters.add(extent.counters);
        return;
    }
    if (!outer->recursed) {
        outer->recursed = std::make_unique<Extent>();
    }
    outer->recursed->inclusive += extent.inclusive;
    outer->recursed->elapsed += extent.elapsed;
    outer->recursed->counters.add(extent.counters);
}

/// The figures become what they would be if it had never begun. Self has been charged.
void RegionPasses::give_up(Place pass) {
    pass->book->tally.withdraw();
    --pass->book->open;
    if (recording_) {
        ++pass->site->unmatched;
        if (pass->recursed) {
            hand_outwards(pass, *pass->recursed);
        }
    }
    if (pass != open_.begin()) {
        Open& beneath = *std::prev(pass);
        beneath.self += pass->self;
        beneath.self_counters.add(pass->self_counters);
        beneath.shift.self += pass->shift.self;
    }
    remove(pass);
}

void RegionPasses::remove(Place pass) {
    lanes_ &= ~lane_bit(pass->lane);
    open_.erase(pass);
}

void RegionPasses::end_frame(Cycles cycle, bool unwound) {
    const std::size_t frame = context_.frames().size();
    for (std::size_t index = open_.size(); index > 0 && open_[index - 1].frame >= frame; --index) {
        const auto pass = open_.begin() + static_cast<std::ptrdiff_t>(index - 1);
        if (unwound && !pass->site->hands_over) {
            charge_self(cycle);
            give_up(pass);
        } else {
            pass->frame = frame - 1;
            context_.caller().watch();
        }
    }
}

void RegionPasses::abandon(Cycles cycle) {
    cut_open_passes(cycle);
    for (const Open& pass : std::exchange(open_, {})) {
        pass.book->tally.withdraw();
        --pass.book->open;
    }
    lanes_ = 0;
}

void RegionPasses::change_clock(Cycles cycle, Hertz before, Hertz after) {
    charge_self(cycle);
    for (const auto& book : books_) {
        if (book) {
            book->tally.forget_open();
            book->tally.settle(before);
        }
    }
    const auto shift = [&](Cycles cycles) { return to_seconds(cycles, before) - to_seconds(cycles, after); };
    for (Open& pass : open_) {
        const Lengths length = lengths(pass, cycle);
        pass.shift.self += shift(length.self);
        pass.shift.inclusive += shift(length.inclusive);
        pass.shift.elapsed += shift(length.elapsed);
    }
}

void RegionPasses::cut_open_passes(Cycles cycle) {
    charge_self(cycle);
    for (auto pass = open_.end(); pass != open_.begin();) {
        count(--pass, cycle, false);
    }
    for (const Open& pass : open_) {
        pass.book->tally.open();
        ++pass.book->open;
    }
    restart(cycle, true);
}

void RegionPasses::restart(Cycles cycle, bool keep_new) {
    charge_self(cycle);
    for (Open& pass : open_) {
        pass.whole = keep_new && pass.began == cycle;
        pass.start = context_.moment(cycle);
        pass.counters = counters_;
        pass.self = 0;
        pass.self_counters = {};
        pass.shift = {};
        pass.recursed.reset();
    }
}

void RegionPasses::clear_figures() {
    for (const auto& book : books_) {
        if (book) {
            book->tally.clear();
            book->self_counters = {};
            book->counters = {};
            book->counted_at_once = {};
            book->shift = {};
        }
    }
}

void RegionPasses::forget(RegionId region, Cycles cycle) {
    charge_self(cycle);
    for (const Book& book = book_of(region); book.open > 0;) {
        give_up(latest(book, open_.end()));
    }
    books_[region].reset();
}

void RegionPasses::add_to(const std::function<Row&(RegionId)>& row_of, Cycles cycle, Hertz rate) {
    charge_self(cycle);
    const auto add_extras = [](Row& row, const auto& part, const sim::GrowthSum& counters, bool outermost) {
        row.causes.add(part.self_counters.counters().cycles);
        row.self.time += part.shift.self;
        if (outermost) {
            row.counters.add(counters.counters());
            row.inclusive.time += part.shift.inclusive;
            row.elapsed.time += part.shift.elapsed;
        }
    };
    for (const auto& book : books_) {
        if (book) {
            book->tally.forget_open();
        }
    }
    std::vector<bool> seen(books_.size());
    for (const Open& pass : recording_ ? std::span{open_} : std::span<Open>{}) {
        const RegionId region = pass.site->region;
        pass.book->tally.note_open(lengths(pass, cycle), pass.whole);
        add_extras(row_of(region), pass, counters_ - pass.counters, !seen[region]);
        seen[region] = true;
    }
    for (RegionId region = 0; region < books_.size(); ++region) {
        if (const auto& book = books_[region]) {
            book->settle();
            book->tally.add_to(row_of(region), rate);
            add_extras(row_of(region), *book, book->counters, true);
        }
    }
}

void RegionPasses::each_open(const std::function<void(const MarkSite&, bool)>& visit) const {
    for (const Open& pass : open_) {
        visit(*pass.site, pass.outlived());
    }
}

} // namespace everycycle::analyzer
