#pragma once

#include "profile/call_log.hpp"
#include "profile/code_map.hpp"
#include "profile/pass_watcher.hpp"
#include "profile/tally.hpp"

#include <algorithm>
#include <deque>
#include <map>
#include <memory_resource>
#include <set>
#include <unordered_map>

namespace everycycle::analyzer {

/// Bytes in use on a stack, whichever way it grows.
using StackDepth = std::int64_t;

/// The deepest stack of a path.
struct Depths {
    /// At the function's first instruction.
    StackDepth entry = 0;
    /// With the state that an exception pushed.
    StackDepth interrupted = 0;

    [[nodiscard]] Depths with(Depths other) const {
        return {std::max(entry, other.entry), std::max(interrupted, other.interrupted)};
    }
};

/// A node of the call tree.
struct alignas(64) Path {
    static constexpr StackDepth not_entered = std::numeric_limits<StackDepth>::min();

    Tally* function_tally = nullptr;
    Tally* module_tally = nullptr;
    std::uint64_t calls = 0;
    /// Of the passes that have ended.
    Cycles self = 0;
    /// Since the present slice of the timeline began, and before that.
    Depths recent{.entry = not_entered};
    Depths earlier;

    /// Null for the base of a context, which stands for no function.
    const Path* caller = nullptr;
    FunctionId function = 0;
    Context context;
    std::uint32_t index = 0;
    /// Its depths are those of some other stack, and mean nothing.
    bool borrows_stack = false;
    /// Whatever leaves it may do so on another stack.
    bool moves_stacks = false;
    /// The tree's watcher is told of the end of each pass.
    bool is_watched = false;
};

/// What a transfer from one path to one address means. It is worked out once.
struct alignas(64) Transfer {
    const Path* from = nullptr;
    /// The address, and above it a call's return address or `no_link`.
    std::uint64_t key = 0;
    /// Null until the transfer has been taken as a call.
    Path* callee = nullptr;
    /// The callee's, repeated so that a call need not wait for two loads.
    Tally* function_tally = nullptr;
    Tally* range_tally = nullptr;
    FunctionId function = 0;
    bool to_entry = false;
    /// For the frame that a call opens.
    std::uint8_t flags = 0;

    static std::uint64_t key_of(Address to, Address link) { return std::uint64_t{link} << 32 | to; }
    [[nodiscard]] Address to() const { return static_cast<Address>(key); }
    [[nodiscard]] Address link() const { return static_cast<Address>(key >> 32); }
};
inline constexpr Address no_link = ~Address{0};

/// The paths and tallies of all contexts.
class CallTree {
public:
    /// Beyond it, a call counts on the first path that has the same caller and callee.
    static constexpr std::size_t path_limit = 100'000;

    enum class Level : std::uint8_t { Function, Module, Range };
    struct TallyKey {
        Level level;
        std::uint32_t id;
        Context::Kind kind;
        std::uint32_t context;

        auto operator<=>(const TallyKey&) const = default;
    };

    explicit CallTree(const Program& program) : map_(program) {}

    [[nodiscard]] const CodeMap& map() const { return map_; }
    void set_ranges(std::vector<CodeMap::Span> ranges);

    /// For the passes that begin from now on.
    void watch_function(FunctionId function);

    Path& add_context(Context context);
    Path& callee(const Path& caller, FunctionId function);
    Tally& tally(Context context, Level level, std::uint32_t id);

    [[gnu::always_inline]] void enter(Path& path, StackDepth depth, std::uint64_t times) {
        path.calls += times;
        if (depth > path.recent.entry) [[unlikely]] {
            deepen(path, depth);
        }
    }
    /// Those that were entered since `forget_recent_paths`.
    [[nodiscard]] std::span<Path* const> recent_paths() const { return recent_paths_; }
    void forget_recent_paths();

    /// Has no `from` if the transfer is new.
    [[gnu::always_inline]] Transfer& known_transfer(const Path* from, Address to, Address link) {
        constexpr std::uint64_t golden_ratio = 0x9E37'79B9'7F4A'7C15;
        const std::uint64_t key = Transfer::key_of(to, link);
        // Each call waits for its caller's path, so that takes no part in the slow steps.
        const std::size_t stride = (key * golden_ratio >> 20) | 1;
        for (std::size_t slot = (key * golden_ratio >> 40) + reinterpret_cast<std::uintptr_t>(from) / sizeof(Path);;
             slot += stride) {
            Transfer& known = transfers_[slot & slot_mask_];
            if ((known.from == from && known.key == key) || known.from == nullptr) [[likely]] {
                return known;
            }
        }
    }
    /// Valid until the next call of this.
    [[gnu::always_inline]] Transfer& transfer(const Path& from, Address to, Address link) {
        Transfer& known = known_transfer(&from, to, link);
        return known.from != nullptr ? known : add_transfer(from, to, link);
    }

    [[nodiscard]] std::pmr::deque<Path>& paths() { return paths_; }
    [[nodiscard]] std::pmr::map<TallyKey, Tally>& tallies() { return tallies_; }
    [[nodiscard]] bool is_full() const { return paths_.size() >= path_limit; }

    /// Takes each pass of a function as it ends, unless it is null.
    CallLog* log = nullptr;
    PassWatcher* watcher = nullptr;
    /// How many ends of frames it has been told of.
    std::uint64_t watched_ends = 0;

private:
    void deepen(Path& path, StackDepth depth);
    Transfer& add_transfer(const Path& from, Address to, Address link);
    void grow_transfers();
    void forget_transfers();

    /// Open addressing.
    std::vector<Transfer> transfers_ = std::vector<Transfer>(2048);
    std::size_t slot_mask_ = transfers_.size() - 1;
    std::size_t transfer_count_ = 0;

    CodeMap map_;
    std::set<FunctionId> watched_functions_;
    /// Every call touches a path, a tally and its bins. Mixed on the heap, each kind can lie at a stride that uses only
    /// a few sets of the host's cache.
    std::pmr::monotonic_buffer_resource path_memory_;
    std::pmr::monotonic_buffer_resource tally_memory_;
    std::pmr::monotonic_buffer_resource index_memory_;
    std::pmr::deque<Path> paths_{&path_memory_};
    std::vector<Path*> recent_paths_;
    std::pmr::map<TallyKey, Tally> tallies_{&tally_memory_};
    /// By the caller's index and the function.
    std::pmr::unordered_map<std::uint64_t, Path*> callees_{&index_memory_};
    /// By the caller's tally and the function.
    std::pmr::map<std::pair<const Tally*, FunctionId>, Path*> first_callees_{&index_memory_};
};

} // namespace everycycle::analyzer
