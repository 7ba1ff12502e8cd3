#pragma once

#include "peripherals/chip.hpp"
#include "peripherals/register_file.hpp"

namespace everycycle::sim {

/// Registers that can turn the core's deep sleep into a standby, from which the chip wakes by a reset.
class PowerControl final : public RegisterFile {
public:
    struct Config {
        RegisterFile::Config file;
        /// Not 0 for a standby.
        Field standby;
        /// Says that the chip comes from a standby, until `clear_flag` is written.
        Field flag;
        Field clear_flag;
        std::vector<Net*> wakers;
    };

    PowerControl(Site site, Config config) : RegisterFile(std::move(site), config.file), config_(std::move(config)) {
        waker_.listen(config_.wakers);
        chip().deep_sleep.connect([this](bool deep) {
            wake(!deep);
            in_standby_ = in_standby_ || (deep && get(config_.standby) != 0);
        });
    }

private:
    void wake(bool woken) {
        if (woken && in_standby_) {
            chip().request_reset(ResetCause::Standby);
        }
    }

    void on_write(const Write& write) override {
        RegisterFile::on_write(write);
        if (get(config_.clear_flag) != 0) {
            put(config_.clear_flag, 0);
            put(config_.flag, 0);
        }
    }

    void on_reset() override {
        RegisterFile::on_reset();
        put(config_.flag, in_standby_ ? 1 : 0);
        in_standby_ = false;
    }

    Config config_;
    bool in_standby_ = false;
    Input waker_{[this](bool level) { wake(level); }};
};

} // namespace everycycle::sim
