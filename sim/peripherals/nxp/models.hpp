#pragma once

#include "peripherals/chip.hpp"

/// The peripherals of the LPC17xx, after NXP's user manual UM10360 and its SVD file.
namespace everycycle::sim::nxp {

/// FLASHCFG.
std::unique_ptr<Block> make_flash_accelerator(Site site);
std::unique_ptr<Block> make_watchdog(Site site);

/// The ports "P0" to "P4".
std::unique_ptr<Block> make_gpio(Site site);
/// PINSEL and PINMODE, for the block called "GPIO".
std::unique_ptr<Block> make_pin_connect(Site site);
std::unique_ptr<Block> make_gpio_interrupts(Site site);
/// EXTINT, EXTMODE and EXTPOLAR, for the pins that the block called "PINCONNECT" gives them.
std::unique_ptr<Block> make_external_interrupts(Site site);

/// The time base of the PWM too. It drives the nets "match0" to "match3".
std::unique_ptr<Block> make_timer(Site site);
std::unique_ptr<Block> make_repetitive_timer(Site site);
std::unique_ptr<Block> make_rtc(Site site);

std::unique_ptr<Block> make_uart(Site site);
std::unique_ptr<Block> make_spi(Site site);
std::unique_ptr<Block> make_ssp(Site site);
std::unique_ptr<Block> make_i2c(Site site);

/// `triggers` are the nets for START = 2 to 7.
std::unique_ptr<Block> make_adc(Site site, std::vector<Net*> triggers);
std::unique_ptr<Block> make_dac(Site site);
std::unique_ptr<Block> make_dma(Site site);

} // namespace everycycle::sim::nxp
