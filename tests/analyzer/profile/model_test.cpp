// Random programs run on a model that knows what each of its steps means, and books every cycle on every open pass.
#include "analyzer/profile/traced.hpp"
#include "profile/background_sink.hpp"

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <utility>

namespace everycycle::analyzer {
namespace {

using sim::TraceKind;

constexpr unsigned model_functions = 6;
/// Each function has two cells. Two functions make a module.
constexpr Address model_cell = Traced::function_size / 2;

class Model {
public:
    enum Level { Functions, Modules, Ranges };

    Model(unsigned seed, StackLayout layout, std::span<const NamedRange> ranges)
        : random_(seed), layout_(layout), ranges_(ranges) {
        begin(threads_[0], 0, layout.grows_up ? 7 : 1000);
        for (int step = 0; step < 300; ++step) {
            act();
        }
        spend();
    }

    Cycles now = 0;
    std::vector<sim::TraceEvent> unrolled;
    std::vector<sim::TraceEvent> folded;
    std::map<std::pair<Level, unsigned>, Row> rows;

private:
    struct Open {
        std::pair<Level, unsigned> row;
        Lengths lengths;
    };
    struct Call {
        Address pc, link, entry_sp;
        bool tail;
        std::array<std::optional<Open>, 3> passes;
        /// A tail call that has not yet left the range in which it was made.
        bool shares_range = false;
    };
    using Thread = std::vector<Call>;

    unsigned pick(unsigned count) { return random_() % count; }
    static unsigned function_of(Address pc) { return (pc - Traced::first_function) / Traced::function_size; }
    static Address entry_of(unsigned function) { return Traced::first_function + function * Traced::function_size; }
    Address deeper(Address sp, StackDepth bytes) const { return sp + (layout_.grows_up ? bytes : -bytes); }
    Thread& thread() { return threads_[nest_.back()]; }
    Address body_sp() { return deeper(thread().back().entry_sp, 8); }
    unsigned range_of(Address pc) const {
        return std::ranges::find_if(ranges_, [&](auto& each) { return each.addresses.contains(pc); }) - ranges_.begin();
    }

    void emit(TraceKind kind, Address to = 0, Address sp = 0, Address link = 0, std::uint16_t number = 0) {
        unrolled.push_back({now, to, link, sp, kind, number});
        folded.push_back(unrolled.back());
    }

    void spend(bool asleep = false) {
        const Cycles cycles = 1 + pick(pick(8) == 0 ? 300 : 5);
        now += cycles;
        for (Thread& each : threads_) {
            const Cycles running = &each == &thread() && !asleep ? cycles : 0;
            std::set<std::pair<Level, unsigned>> counted;
            std::array<Open*, 3> innermost{};
            for (Call& call : each) {
                for (auto& pass : call.passes) {
                    if (pass) {
                        innermost[pass->row.first] = &*pass;
                        pass->lengths.elapsed += cycles;
                        pass->lengths.inclusive += running;
                        const bool is_outermost = counted.insert(pass->row).second;
                        rows[pass->row].elapsed.total += is_outermost ? cycles : 0;
                        rows[pass->row].inclusive.total += is_outermost ? running : 0;
                    }
                }
            }
            for (Open* pass : running > 0 ? std::span{innermost} : std::span<Open*>{}) {
                pass->lengths.self += running;
                rows[pass->row].self.total += running;
            }
        }
    }

    void open(Call& call, Level level, unsigned index) {
        call.passes[level] = Open{{level, index}};
        ++rows[{level, index}].calls;
    }
    void close(std::optional<Open>& pass) {
        if (pass) {
            const auto finish = [](Figures& figures, Cycles cycles) {
                merge(figures, {0, {}, 1, cycles, cycles, cycles});
            };
            finish(rows[pass->row].self, pass->lengths.self);
            finish(rows[pass->row].inclusive, pass->lengths.inclusive);
            finish(rows[pass->row].elapsed, pass->lengths.elapsed);
        }
        pass.reset();
    }

    void push(Thread& on, Call call) {
        const Address from = on.empty() ? 0 : on.back().pc;
        const unsigned function = function_of(call.pc);
        open(call, Functions, function);
        if (on.empty() || function_of(from) / 2 != function / 2) {
            open(call, Modules, function / 2);
        }
        if (on.empty() || range_of(from) != range_of(call.pc) || function_of(from) == function) {
            open(call, Ranges, range_of(call.pc));
        }
        call.shares_range = call.tail && !call.passes[Ranges];
        on.push_back(call);
    }
    void begin(Thread& on, unsigned function, Address sp) { push(on, {entry_of(function), 0, sp, false}); }
    void unwind(std::size_t size) {
        for (; thread().size() > size; thread().pop_back()) {
            std::ranges::for_each(thread().back().passes, [&](auto& pass) { close(pass); });
        }
    }

    static std::optional<unsigned> innermost_range(const Thread& calls) {
        std::optional<unsigned> range;
        for (const Call& each : calls) {
            if (const std::optional<Open>& pass = each.passes[Ranges]) {
                range = pass->row.second;
            }
        }
        return range;
    }
    void move_to(Address pc) {
        Thread& calls = thread();
        if (range_of(pc) != innermost_range(calls)) {
            auto holder = calls.rbegin();
            while (std::exchange(holder->shares_range, false)) {
                ++holder;
            }
            close(holder->passes[Ranges]);
            if (range_of(pc) != innermost_range(calls)) {
                open(calls.back(), Ranges, range_of(pc));
            }
        }
        calls.back().pc = pc;
    }
    void jump_to_other_cell() {
        spend();
        move_to((thread().back().pc ^ model_cell) | 2);
        emit(TraceKind::Jump, thread().back().pc, body_sp());
    }
    void call() {
        spend();
        const Address link = (thread().back().pc & ~(model_cell - 1)) + 8 + 4 * pick(3);
        push(thread(), {entry_of(pick(model_functions)), link, deeper(body_sp(), layout_.call_bytes), false});
        emit(TraceKind::Call, thread().back().pc, thread().back().entry_sp, link);
    }
    std::size_t chain_start() {
        return std::ranges::find(thread().rbegin(), thread().rend(), false, &Call::tail).base() - thread().begin() - 1;
    }
    void tail_call() {
        const unsigned function = pick(model_functions);
        if (std::none_of(thread().begin() + chain_start(), thread().end(),
                         [&](const Call& each) { return function_of(each.pc) == function; })) {
            spend();
            push(thread(), {entry_of(function), 0, thread().back().entry_sp, true});
            emit(pick(2) == 0 ? TraceKind::Jump : TraceKind::Return, entry_of(function), thread().back().entry_sp);
        }
    }
    /// Returns from the call that made frame `index`: to its link, or elsewhere as `longjmp` does.
    void leave(std::size_t index, bool to_link) {
        // A branch within the running function, with no frame given up, is a computed goto.
        const bool is_goto =
            !to_link && index == chain_start() && function_of(thread()[index].link) == function_of(thread().back().pc);
        if (index > 0 && !thread()[index].tail && !is_goto) {
            spend();
            const Address to = to_link ? thread()[index].link : entry_of(function_of(thread()[index].link)) + 0xF2;
            unwind(index);
            move_to(to);
            emit(TraceKind::Return, to, body_sp());
        }
    }

    void interrupt() {
        const unsigned number = 3 + pick(2);
        if (threads_[number].empty()) {
            spend();
            const Address sp = body_sp();
            emit(TraceKind::ExceptionEntry, entry_of(number), sp, thread().back().pc | 2, number);
            emit(TraceKind::ExceptionLatency, deeper(sp, 32), deeper(sp, 32), 12);
            nest_.push_back(number);
            begin(thread(), number, deeper(sp, 32));
        }
    }
    void end_interrupt() {
        if (nest_.size() > 1) {
            spend();
            unwind(0);
            nest_.pop_back();
            nest_.front() = nest_.size() == 1 ? pick(3) : nest_.front();
            if (thread().empty()) {
                begin(thread(), nest_.front(), 100'000 * nest_.front());
                emit(TraceKind::ExceptionExit, thread().back().pc, thread().back().entry_sp);
            } else {
                emit(TraceKind::ExceptionExit, thread().back().pc | 2, body_sp());
            }
        }
    }

    void balanced_call(int depth) {
        call();
        for (unsigned action = pick(4); action > 0; --action) {
            const unsigned choice = pick(depth > 0 ? 3 : 2);
            choice == 0 ? jump_to_other_cell() : choice == 1 ? tail_call() : balanced_call(depth - 1);
        }
        leave(chain_start(), true);
    }
    /// The pass that the folded trace repeats starts anywhere within the loop's body.
    void loop() {
        const std::size_t start = folded.size();
        const unsigned rounds = 2 + pick(8);
        const Cycles began = now;
        const std::minstd_rand same_choices = random_;
        for (unsigned round = 0; round < rounds; ++round) {
            random_ = same_choices;
            balanced_call(2);
        }
        const std::uint16_t length = (folded.size() - start) / rounds;
        const auto after_first = folded.begin() + start + pick(length) + length;
        const Cycles end = std::prev(after_first + (rounds - 2) * length)->cycle;
        folded.insert(folded.erase(after_first, after_first + (rounds - 2) * length),
                      {end, static_cast<Address>((now - began) / rounds), rounds - 2, 0, TraceKind::Repeat, length});
    }

    void act() {
        switch (pick(14)) {
        case 0:
        case 1:
        case 2:
        case 3: call(); break;
        case 4:
        case 5: leave(chain_start(), true); break;
        case 6: leave(pick(thread().size()), false); break;
        case 7: tail_call(); break;
        case 8: jump_to_other_cell(); break;
        case 9: interrupt(); break;
        case 10:
        case 11: end_interrupt(); break;
        case 12: loop(); break;
        default:
            emit(TraceKind::Sleep);
            spend(true);
            emit(TraceKind::Wake);
        }
    }

    std::minstd_rand random_;
    StackLayout layout_;
    std::span<const NamedRange> ranges_;
    /// Three tasks, then two handlers.
    std::array<Thread, 5> threads_;
    std::vector<unsigned> nest_{0};
};

class RandomProgram : public testing::TestWithParam<unsigned> {
protected:
    RandomProgram() {
        std::minstd_rand random{GetParam()};
        for (Address cell = 0; cell < 2 * model_functions;) {
            const Address next = cell + 1 + random() % 3;
            if (random() % 2 == 0) {
                const Address first = Traced::first_function + cell * model_cell;
                ranges.push_back({"range", {first, first + (next - cell) * model_cell - 1}});
            }
            cell = next;
        }
    }

    std::unique_ptr<Traced> fresh_run() const {
        auto run =
            std::make_unique<Traced>("a@x b@x c@y d@y e@z f@z", is_8051 ? Architecture::Mcs51 : Architecture::CortexM);
        for (const NamedRange& range : ranges) {
            run->profiler.add_range(range);
        }
        run->profiler.apply_ranges(0, Traced::first_function, {});
        return run;
    }

    bool is_8051 = GetParam() % 2 == 0;
    std::vector<NamedRange> ranges;
};

TEST_P(RandomProgram, HasTheModelsFiguresHoweverItsTraceIsFoldedOrCut) {
    Model model{GetParam(), is_8051 ? StackLayout{true, 2} : StackLayout{}, ranges};
    const auto folded = fresh_run();
    folded->profiler.consume(model.folded);
    const Profile& profile = folded->stop(model.now);

    const auto describe = [](const Row& row) {
        std::string text = std::to_string(row.calls);
        for (const Figures& figures : {row.self, row.inclusive, row.elapsed}) {
            text += " | " + text_of(figures) + " " + std::to_string(figures.passes) + " " +
                    std::to_string(figures.finished_total);
        }
        return text;
    };
    for (const auto& [key, expected] : model.rows) {
        const Row& row = std::array{&profile.functions, &profile.modules, &profile.ranges}[key.first]->at(key.second);
        if (row.kind == RowKind::Code) {
            EXPECT_EQ(describe(row), describe(expected)) << "level " << key.first << ", row " << key.second;
        }
    }

    const auto cut = fresh_run();
    for (std::size_t index = 0; index < model.unrolled.size(); ++index) {
        cut->profiler.consume({&model.unrolled[index], 1});
        if (index % 97 == 0) {
            cut->stop(model.unrolled[index].cycle);
        }
    }
    EXPECT_TRUE(cut->stop(model.now) == profile);
}

INSTANTIATE_TEST_SUITE_P(Seeds, RandomProgram, testing::Range(1U, 25U));

/// Firmware can make any sequence of transfers. The totals must hold all the same.
TEST(SenselessTrace, StillPutsEveryCycleInTheRowOfItsAddress) {
    for (unsigned seed = 1; seed <= 40; ++seed) {
        SCOPED_TRACE(seed);
        std::minstd_rand random{seed};
        const auto address = [&]() -> Address { return 0xF00 + random() % 5 * 0x100 + random() % 3 * 0x40; };
        Traced run{"a@x b@x c@y d@z", seed % 2 == 0 ? Architecture::Mcs51 : Architecture::CortexM};
        run.add_range(0, "a", "range", "b+64", "c+63");
        const CodeMap map{run.program};
        std::vector<Cycles> self(5);
        Cycles in_range = 0;
        Address pc = run.address("a");
        for (Cycles cycle = 1; cycle <= 1500; ++cycle) {
            ++self[map.function_at(pc)];
            in_range += run.profiler.ranges()[0].addresses.contains(pc) ? 1 : 0;
            using enum TraceKind;
            const auto kinds =
                std::to_array({Call, Call, Return, Return, Jump, ExceptionEntry, ExceptionExit, StackLoad});
            sim::TraceEvent event{cycle,
                                  address(),
                                  0,
                                  static_cast<Address>(1000 - random() % 12 * (random() % 4 == 0 ? 40 : 2)),
                                  random() % 300 == 0 ? Reset : kinds[random() % kinds.size()],
                                  static_cast<std::uint16_t>(random() % 2)};
            // A call's return address goes with its place, and an exception keeps the address that it interrupts.
            event.link = event.kind == Call ? pc + (pc % 0x80 == 0 ? 0x40 : 4) : event.kind == ExceptionEntry ? pc : 0;
            run.profiler.consume({&event, 1});
            pc = event.kind == StackLoad ? pc : event.to;
        }
        run.stop(1500);
        for (std::size_t function = 0; function < self.size(); ++function) {
            EXPECT_EQ(run.profile.functions[function].self.total, self[function]);
        }
        EXPECT_EQ(run.profile.ranges[0].self.total, in_range);
    }
}

TEST(BackgroundSink, DeliversEveryEventInOrderAndMovesToASecondThread) {
    Cycles expected = 0;
    std::set<std::thread::id> threads;
    sim::Arena arena;
    sim::Trace trace(arena);
    BackgroundSink sink{[&](std::span<const sim::TraceEvent> events) {
        threads.insert(std::this_thread::get_id());
        EXPECT_EQ(events.front().cycle, expected);
        expected = events.back().cycle + 1;
    }};
    trace.connect(&sink);
    for (Cycles cycle = 0; cycle < 2'000'000; ++cycle) {
        trace.record({cycle});
        if (cycle % 400'000 < 2) {
            trace.flush();
            sink.drain();
            ASSERT_EQ(expected, cycle + 1);
        }
    }
    EXPECT_EQ(threads.size(), 2U);
}

} // namespace
} // namespace everycycle::analyzer
