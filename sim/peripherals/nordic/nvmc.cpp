#include "peripherals/nordic/models.hpp"

#include <array>
#include <bit>

namespace everycycle::sim::nordic {
namespace {

class Nvmc final : public Block {
public:
    explicit Nvmc(Site site)
        : Block(std::move(site), {{Ready, "READY", 1, 0},
                                  {ReadyNext, "READYNEXT", 1, 0},
                                  {Config, "CONFIG", 0, 3},
                                  {ErasePage, "ERASEPAGE"},
                                  {ErasePage0, "ERASEPCR0"},
                                  {EraseUicr, "ERASEUICR"},
                                  {CacheConfig, "ICACHECNF"}}),
          finished_(chip().microseconds(), [this](Ticks) { reg(Ready) = reg(ReadyNext) = 1; }) {
        chip().machine().bus().on_flash_write = [this](Address address, Width width, std::uint32_t word) {
            program(address, width, word);
        };
    }

private:
    enum : Address {
        Ready = 0x400,
        ReadyNext = 0x408,
        Config = 0x504,
        ErasePage = 0x508,
        ErasePage0 = 0x510,
        EraseUicr = 0x514,
        CacheConfig = 0x540
    };
    enum : std::uint8_t { Writing = 1, Erasing = 2 };
    static constexpr Address page_bytes = 4096;
    static constexpr Address uicr = 0x1000'1000;
    static constexpr Ticks write_us = 41;
    static constexpr Ticks erase_us = 85'000;
    static constexpr std::uint16_t cache_bytes = 2048;

    void on_reset() override {
        finished_.cancel();
        configure_cache();
    }

    void on_write(const Write& write) override {
        if (write.offset == CacheConfig) {
            configure_cache();
        } else if (reg(Config) == Erasing &&
                   (write.offset == ErasePage || write.offset == ErasePage0 || write.offset == EraseUicr)) {
            erase(write.offset == EraseUicr ? uicr : write.after & ~(page_bytes - 1));
        }
    }

    void configure_cache() {
        Machine& machine = chip().machine();
        FlashSpec flash = machine.spec().flash;
        flash.instruction_cache_lines = has(CacheConfig, 1) ? cache_bytes / flash.line_bytes : 0;
        machine.core().set_flash(flash);
    }

    void erase(Address page) {
        Bus& bus = chip().machine().bus();
        if (const Memory* memory = bus.memory_at(page); memory != nullptr && memory->kind == MemoryKind::Flash) {
            bus.load(page, std::vector<std::uint8_t>(page_bytes, 0xFF));
            stay_busy(erase_us);
        }
    }

    /// Writing can only clear bits.
    void program(Address address, Width width, std::uint32_t word) {
        Bus& bus = chip().machine().bus();
        if (reg(Config) == Writing && width == Width::Word) {
            bus.load(address, std::bit_cast<std::array<std::uint8_t, 4>>(word & bus.peek(address, width).value_or(0)));
            stay_busy(write_us);
        }
    }

    void stay_busy(Ticks microseconds) {
        reg(Ready) = reg(ReadyNext) = 0;
        finished_.set_in(microseconds);
    }

    Alarm finished_;
};

} // namespace

std::unique_ptr<Block> make_nvmc(Site site) { return std::make_unique<Nvmc>(std::move(site)); }

} // namespace everycycle::sim::nordic
