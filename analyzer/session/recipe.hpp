#pragma once

#include "profile/timeline.hpp"
#include "target/board_options.hpp"

namespace everycycle::analyzer {

/// Something that was done to the target from outside, or a sign of how it stood.
struct JournalEntry {
    enum class Kind : std::uint8_t {
        /// `bytes` were typed while it rested.
        Typed,
        /// `bytes` answered its asking for input, in the midst of an instruction.
        Answered,
        /// `value` went into the register whose name is in `bytes`.
        Register,
        /// `bytes` went into memory at `value`.
        Memory,
        Reset,
        /// `value` is a digest of the registers, by which a replay knows that it is going the same way.
        Check,
    };

    Cycles cycle = 0;
    Kind kind = Kind::Typed;
    std::uint32_t value = 0;
    std::vector<std::uint8_t> bytes;

    bool operator==(const JournalEntry&) const = default;
};

/// With the program, all that is needed to run it again in just the same way.
struct Recipe {
    BoardOptions board;
    /// In the order of time.
    std::vector<JournalEntry> journal;
    /// The cycles that the run's figures cover.
    CycleSpan span;
};

} // namespace everycycle::analyzer
