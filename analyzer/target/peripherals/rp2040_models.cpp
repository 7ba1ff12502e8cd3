#include "peripherals/rp2040/models.hpp"
#include "target/peripherals/models.hpp"

#include <array>

namespace everycycle::analyzer {

std::span<const Model> rp2040_models() {
    namespace rp2040 = sim::rp2040;
    static constexpr std::array models{
        Model{"pl011", from_site<rp2040::make_uart>},       Model{"rp-pads", from_site<rp2040::make_pads>},
        Model{"rp-resets", from_site<rp2040::make_resets>}, Model{"rp-sio", from_site<rp2040::make_sio>},
        Model{"rp-timer", from_site<rp2040::make_timer>},
    };
    return models;
}

} // namespace everycycle::analyzer
