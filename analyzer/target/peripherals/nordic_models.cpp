#include "peripherals/nordic/models.hpp"
#include "target/peripherals/models.hpp"

#include <array>

namespace everycycle::analyzer {
namespace {

std::unique_ptr<sim::Block> make_nordic_master(const Placement& placement) {
    return sim::nordic::make_serial_master(placement.site, placement.table.at("spi").text(),
                                           placement.table.text_or("twi", ""));
}

} // namespace

std::span<const Model> nordic_models() {
    namespace nordic = sim::nordic;
    static constexpr std::array models{
        Model{"nrf-clock", from_site<nordic::make_clock>},
        Model{"nrf-egu", from_site<nordic::make_event_generator>},
        Model{"nrf-gpio", from_site<nordic::make_gpio>},
        Model{"nrf-gpiote", from_site<nordic::make_gpiote>},
        Model{"nrf-nvmc", from_site<nordic::make_nvmc>},
        Model{"nrf-ppi", from_site<nordic::make_ppi>},
        Model{"nrf-rng", from_site<nordic::make_random_generator>},
        Model{"nrf-rtc", from_site<nordic::make_rtc>},
        Model{"nrf-saadc", from_site<nordic::make_saadc>},
        Model{"nrf-spi-twi", make_nordic_master},
        Model{"nrf-temp", from_site<nordic::make_thermometer>},
        Model{"nrf-timer", from_site<nordic::make_timer>},
        Model{"nrf-uart", from_site<nordic::make_uart>},
        Model{"nrf-wdt", from_site<nordic::make_watchdog>},
    };
    return models;
}

} // namespace everycycle::analyzer
