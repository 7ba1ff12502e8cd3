#pragma once

#include "peripherals/chip.hpp"
#include "peripherals/register_file.hpp"

namespace everycycle::sim {

/// A clock controller as its target file describes it: oscillators, multiplexers, PLLs and dividers, with a gate and
/// a reset for each block. The node called "core" drives the core, and one called after a block drives that block.
class ClockTree final : public RegisterFile {
public:
    /// `values[field]`, or without them `field + offset`; only `offset` where there is no field.
    struct Factor {
        std::optional<Field> field;
        std::vector<double> values;
        double offset = 1;
    };
    struct Node {
        std::string name;
        /// An oscillator has a rate or is the crystal. Any other node has sources: positions of earlier nodes.
        Hertz rate;
        bool is_crystal = false;
        std::vector<std::optional<std::size_t>> sources;
        std::optional<Field> select;
        /// Shows the choice, once that source runs. Until then the one before stays.
        std::optional<Field> selected;
        Factor multiply;
        Factor divide;
        std::optional<Field> on;
        std::optional<Field> ready;
        Hertz least;
        Hertz most{never};
        /// Microseconds from `on` to `ready`.
        Ticks start_up = 0;
        bool stops_in_deep_sleep = false;
    };
    struct Gate {
        std::string block;
        Field enable;
        std::optional<Field> reset;
    };
    struct Config {
        RegisterFile::Config file;
        std::vector<Node> nodes;
        std::vector<Gate> gates;
        /// The flags that each kind of reset sets, and the bit that clears them all.
        std::multimap<ResetCause, Field> reset_flags;
        std::optional<Field> clear_reset_flags;
        /// Registers that only a power-up resets.
        std::vector<Address> retained;
        /// What deep sleep does to the registers.
        std::vector<std::pair<Field, std::uint32_t>> deep_sleep_settings;
    };
    /// A rate that the crystal may have. The first that keeps every node within its limits is taken.
    struct Crystal {
        Hertz rate;
        /// Listed when the core first runs from it, unless empty.
        std::string assumption;
    };

    ClockTree(Site site, Config config, std::vector<Crystal> crystals);

    void reset() override;

private:
    struct State {
        ClockDomain* domain = nullptr;
        std::size_t source = 0;
        /// In microseconds; `never` while it is switched off.
        Ticks ready_at = never;
        double rate = 0;
        bool from_crystal = false;
    };

    void on_write(const Write& write) override;
    [[nodiscard]] double factor(const Factor& factor) const;
    void evaluate(std::size_t index, Hertz crystal);
    bool evaluate_all(Hertz crystal);
    void choose_crystal();
    void on_deep_sleep(bool deep);
    void update();

    Config config_;
    std::vector<Crystal> crystals_;
    std::size_t crystal_ = 0;
    std::vector<State> states_;
    ClockDomain& microseconds_;
    Alarm started_;
    bool in_deep_sleep_ = false;
};

} // namespace everycycle::sim
