#pragma once

#include "peripherals/chip.hpp"

/// The peripherals of the nRF52 series. Offsets and fields follow Nordic's SVD files, and durations are the typical
/// ones of the product specifications.
namespace everycycle::sim::nordic {

/// CLOCK and POWER, which share a block. It drives the clock "lfclk".
std::unique_ptr<Block> make_clock(Site site);
std::unique_ptr<Block> make_nvmc(Site site);
std::unique_ptr<Block> make_watchdog(Site site);
std::unique_ptr<Block> make_event_generator(Site site);
std::unique_ptr<Block> make_random_generator(Site site);
std::unique_ptr<Block> make_thermometer(Site site);
std::unique_ptr<Block> make_ppi(Site site);

/// Its base is 0x500 past the manual's, where its registers begin, because the manual's ports overlap.
std::unique_ptr<Block> make_gpio(Site site);
std::unique_ptr<Block> make_gpiote(Site site);

std::unique_ptr<Block> make_timer(Site site);
std::unique_ptr<Block> make_rtc(Site site);

/// UART or UARTE, as the firmware enables it.
std::unique_ptr<Block> make_uart(Site site);
/// SPI, SPIM, TWI or TWIM, as the firmware enables it, on the part buses of these names. `twi` may be empty.
std::unique_ptr<Block> make_serial_master(Site site, const std::string& spi, const std::string& twi);
std::unique_ptr<Block> make_saadc(Site site);

} // namespace everycycle::sim::nordic
