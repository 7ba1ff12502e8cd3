#pragma once

#include "peripherals/block.hpp"

namespace everycycle::sim {

/// Registers that only hold values, some of which echo others, as a ready flag echoes its enable bit.
class RegisterFile : public Block {
public:
    struct Echo {
        Field status;
        Field control;
    };
    struct Config {
        std::vector<Register> registers;
        std::vector<Echo> echoes;
    };

    RegisterFile(Site site, Config config)
        : Block(std::move(site), std::move(config.registers)), echoes_(std::move(config.echoes)) {}

protected:
    void on_write(const Write& /*write*/) override { echo(); }
    void on_reset() override { echo(); }

private:
    void echo() {
        for (const auto& [status, control] : echoes_) {
            put(status, get(control));
        }
    }

    std::vector<Echo> echoes_;
};

} // namespace everycycle::sim
