#include "peripherals/nxp/models.hpp"
#include "target/peripherals/models.hpp"

#include <array>

namespace everycycle::analyzer {
namespace {

std::unique_ptr<sim::Block> make_lpc_adc(const Placement& placement) {
    return sim::nxp::make_adc(placement.site, placement.nets(placement.table.items("triggers")));
}

} // namespace

std::span<const Model> nxp_models() {
    namespace nxp = sim::nxp;
    static constexpr std::array models{
        Model{"lpc-adc", make_lpc_adc},
        Model{"lpc-dac", from_site<nxp::make_dac>},
        Model{"lpc-extint", from_site<nxp::make_external_interrupts>},
        Model{"lpc-flash", from_site<nxp::make_flash_accelerator>},
        Model{"lpc-gpdma", from_site<nxp::make_dma>},
        Model{"lpc-gpio", from_site<nxp::make_gpio>},
        Model{"lpc-gpioint", from_site<nxp::make_gpio_interrupts>},
        Model{"lpc-i2c", from_site<nxp::make_i2c>},
        Model{"lpc-pinconnect", from_site<nxp::make_pin_connect>},
        Model{"lpc-rit", from_site<nxp::make_repetitive_timer>},
        Model{"lpc-rtc", from_site<nxp::make_rtc>},
        Model{"lpc-spi", from_site<nxp::make_spi>},
        Model{"lpc-ssp", from_site<nxp::make_ssp>},
        Model{"lpc-timer", from_site<nxp::make_timer>},
        Model{"lpc-uart", from_site<nxp::make_uart>},
        Model{"lpc-wdt", from_site<nxp::make_watchdog>},
    };
    return models;
}

} // namespace everycycle::analyzer
