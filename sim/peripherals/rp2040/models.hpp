#pragma once

#include "peripherals/chip.hpp"

/// What the Pico SDK needs of an RP2040 to start, keep time and print. Offsets follow the chip's SVD file.
namespace everycycle::sim::rp2040 {

/// It also gives every peripheral its aliases that flip, set and clear bits.
std::unique_ptr<Block> make_resets(Site site);
/// The first core's divider and spin locks, and the port "GPIO".
std::unique_ptr<Block> make_sio(Site site);
/// The pull-ups, for the block called "SIO".
std::unique_ptr<Block> make_pads(Site site);
std::unique_ptr<Block> make_timer(Site site);
/// Arm's PL011.
std::unique_ptr<Block> make_uart(Site site);

} // namespace everycycle::sim::rp2040
