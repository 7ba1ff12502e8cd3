#pragma once

#include "machine/sample.hpp"
#include "profile/open_passes.hpp"

#include <functional>
#include <memory>
#include <utility>

namespace everycycle::analyzer {

using RegionId = std::uint32_t;

/// One place at which a region begins or ends, and what has gone wrong there.
struct MarkSite {
    RegionId region = 0;
    Address address = 0;
    bool begins = false;
    /// A beginning whose function holds no end of the region, so its pass is meant to outlast the frame.
    bool hands_over = false;
    /// A pass has ended after its function returned, as in a state machine.
    bool has_ended_later = false;
    std::uint64_t unmatched = 0;
};

/// The passes of regions that are open in one context, in the order in which they began, and the figures of those that
/// are over. Each cycle is self to the pass that began last.
class RegionPasses {
public:
    /// Told of a pass that has ended. `lane` tells it from the others that were open meanwhile.
    using Listener = std::function<void(RegionId, CallBox pass, bool outermost)>;

    /// All must outlive it. Nothing counts while `recording` is false.
    RegionPasses(OpenPasses& context, const bool& recording, const Listener& listener)
        : context_(context), recording_(recording), listener_(listener) {}

    [[nodiscard]] bool has_open_pass() const { return !open_.empty(); }
    /// The context has done this much more. It need be told only while it has an open pass.
    void advance(const sim::Growth& done) {
        counters_.add(done);
        open_.back().self_counters.add(done);
    }
    /// As `begin`, `advance` and `end`. It is allowed only now and then.
    [[nodiscard]] bool can_count_at_once(RegionId region) const {
        return region < books_.size() && books_[region] && !books_[region]->tally.is_open() && recording_ && !listener_;
    }
    void count_at_once(RegionId region, Cycles start, const sim::Growth& pass) {
        Book& book = *books_[region];
        book.tally.count(pass.elapsed, pass.elapsed, start);
        book.counted_at_once.add(pass);
        // Long before a narrow count can wrap.
        if (book.counted_at_once.elapsed >= sim::Sample::longest_gap / 4) [[unlikely]] {
            book.settle();
        }
        if (has_open_pass()) {
            counters_.add(pass);
            charged_ += pass.elapsed;
        }
    }
    void begin(MarkSite& site, Cycles cycle);
    /// False if no pass of the region is open.
    bool end(RegionId region, Cycles cycle);
    /// An open pass must be told of the top frame's end.
    [[nodiscard]] bool holds_top_frame() const {
        return has_open_pass() && open_.back().frame >= context_.frames().size();
    }
    /// When the latest pass of the region began, if it was handed over.
    [[nodiscard]] std::optional<Cycles> handed_over_at(RegionId region) const;

    /// These mean what they do to a `PassWatcher`.
    void end_frame(Cycles cycle, bool unwound);
    void abandon(Cycles cycle);
    void change_clock(Cycles cycle, Hertz before, Hertz after);

    /// The open passes add to the totals what they have cost so far, and go on as if they had begun elsewhere.
    void cut_open_passes(Cycles cycle);
    /// The open passes forget what they have cost. With `keep_new`, those that begin at this very cycle stay whole.
    void restart(Cycles cycle, bool keep_new);
    void clear_figures();
    /// As if it had never been marked.
    void forget(RegionId region, Cycles cycle);

    /// Adds the figures, with those of the open passes, to the row that `row_of` gives for each region.
    void add_to(const std::function<Row&(RegionId)>& row_of, Cycles cycle, Hertz rate);
    /// Calls `visit(site, outlived)` for each open pass. It has `outlived` the frame in which it began, or not.
    void each_open(const std::function<void(const MarkSite&, bool outlived)>& visit) const;

private:
    /// A tally takes a whole pass at the rate in force at its end. This is what earlier rates make of the difference.
    struct TimeShift {
        Seconds self{0};
        Seconds inclusive{0};
        Seconds elapsed{0};
    };
    /// What a pass adds to its region only if it is the outermost.
    struct Extent {
        Cycles inclusive = 0;
        Cycles elapsed = 0;
        sim::GrowthSum counters;
    };
    struct Book {
        Tally tally;
        /// It has yet to be added to both the sums below.
        sim::Growth counted_at_once;
        std::size_t open = 0;
        sim::GrowthSum self_counters;
        sim::GrowthSum counters;
        TimeShift shift;

        void settle() {
            self_counters.add(counted_at_once);
            counters.add(std::exchange(counted_at_once, {}));
        }
    };
    struct Open {
        Open(MarkSite& mark, Book& its_book, std::size_t its_frame, std::uint32_t its_lane, Moment now,
             const sim::GrowthSum& so_far)
            : site(&mark), book(&its_book), first_frame(its_frame), frame(its_frame), lane(its_lane), began(now.cycle),
              start(now), counters(so_far) {}

        MarkSite* site;
        Book* book;
        /// The frame in which it began, and the innermost of that one and its callers which is still there.
        std::size_t first_frame;
        std::size_t frame;
        std::uint32_t lane;
        bool whole = true;
        Cycles began;
        /// From when it counts, and the context's counters then.
        Moment start;
        sim::GrowthSum counters;
        Cycles self = 0;
        sim::GrowthSum self_counters;
        TimeShift shift;
        /// Of the passes of its own region that have ended directly inside it. They must count if it does not.
        std::unique_ptr<Extent> recursed;

        [[nodiscard]] bool outlived() const { return frame != first_frame; }
    };
    using Place = std::vector<Open>::iterator;

    Book& book_of(RegionId region) {
        return region < books_.size() && books_[region] ? *books_[region] : add_book(region);
    }
    Book& add_book(RegionId region);
    [[nodiscard]] Place latest(const Book& book, Place before);
    [[nodiscard]] Lengths lengths(const Open& pass, Cycles cycle) const;
    void charge_self(Cycles cycle);
    void give_up_earlier(const MarkSite& site, const Book& book);
    void count(Place pass, Cycles cycle, bool finished);
    void hand_outwards(Place pass, const Extent& extent);
    void give_up(Place pass);
    void remove(Place pass);

    OpenPasses& context_;
    const bool& recording_;
    const Listener& listener_;
    std::vector<Open> open_;
    /// By region. Null until it has begun here.
    std::vector<std::unique_ptr<Book>> books_;
    sim::GrowthSum counters_;
    /// The context's own cycles when self was last charged.
    Cycles charged_ = 0;
    /// A bit for each that an open pass has.
    std::uint64_t lanes_ = 0;
};

} // namespace everycycle::analyzer
